"""The console: everything that an owner does, from a browser."""
