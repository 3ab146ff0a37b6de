"""Downloader middlewares. Every request passes them, at every redirect hop."""
