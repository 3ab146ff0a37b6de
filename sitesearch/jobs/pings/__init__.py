"""Pings and IndexNow: queueing the pages that they name."""
