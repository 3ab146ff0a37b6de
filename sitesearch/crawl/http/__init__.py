"""HTTP downloads: the download handler, its connections, and the site's credentials."""
