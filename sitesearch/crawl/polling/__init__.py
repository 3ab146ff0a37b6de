"""Polling a site's sitemaps and feeds from the scheduler's own process, with no run."""
