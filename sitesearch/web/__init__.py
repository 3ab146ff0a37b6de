"""The HTTP service: API, console and search box."""
