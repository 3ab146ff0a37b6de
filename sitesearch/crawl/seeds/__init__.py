"""Where a crawl begins: the start page, sitemaps and feeds."""
