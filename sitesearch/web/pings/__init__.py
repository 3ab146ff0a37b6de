"""Instant indexing: pings from visitors' browsers, and IndexNow submissions from sites."""
