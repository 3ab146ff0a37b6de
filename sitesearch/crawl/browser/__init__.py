"""Rendering pages in Chromium. The browser has no network: the crawl makes its requests."""
