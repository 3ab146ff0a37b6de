"""Extraction: turning the bytes of pages, files, sitemaps and feeds into text, links and fields.

Nothing in this package uses the network, the disk or the clock.
"""
