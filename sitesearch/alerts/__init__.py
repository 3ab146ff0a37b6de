"""Alerts: one message when a trouble begins, and one when it is over.

`review` opens and ends alerts by what the catalog shows, so it does not matter where a crawl ran.
`delivery` then sends them, always in a process of its own, which `launcher` starts.
"""
