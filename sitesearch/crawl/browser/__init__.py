"""Rendering pages in a Chromium that has no network: the crawl answers its every request."""
