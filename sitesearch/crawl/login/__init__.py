"""Logging in to a site: by its form, through the browser, or as an OAuth 2 client."""
