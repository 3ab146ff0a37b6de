"""The public API: our own routes, and those of Swiftype."""
