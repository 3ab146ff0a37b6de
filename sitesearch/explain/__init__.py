"""Explanations for a site's owner: why a page is missing, and how healthy a site is."""
