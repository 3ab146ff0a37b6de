"""The console's request handlers. Those that change something call `sitesearch.admin`."""
