"""The owner's use cases, which the console and the command line share.

Each is a plain function that takes a Catalog and values, and does the whole job. It returns a
result, or raises a SitesearchError. Nothing here knows of HTTP, forms or the terminal.
"""
