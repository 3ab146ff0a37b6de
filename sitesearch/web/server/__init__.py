"""The HTTP server, and the middleware and limits that stand before the routes."""
