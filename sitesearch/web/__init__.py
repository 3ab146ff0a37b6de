"""The HTTP service: the search API, pings, the console and the search box."""
