"""Custom fields, from the site's selectors and from markup in the page."""
