"""Swiftype's public API, so that a front end moves over by changing its host and key."""
