"""Spider middlewares, which apply a page's robots tags, canonical link and links."""
