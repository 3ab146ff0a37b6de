"""Why a page is missing, and how a site is doing."""
