"""The Model Context Protocol server, by which AI agents search and read the index.

Only `server` imports the SDK, which takes most of a second. Import it when it is first needed.
"""
