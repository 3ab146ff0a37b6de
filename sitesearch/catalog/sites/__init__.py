"""Sites and collections, and each site's sitemaps and feeds."""
