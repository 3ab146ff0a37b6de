"""The public API: search and its analytics, and the crawler's public key."""
