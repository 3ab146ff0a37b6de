"""Worker processes for parsing and indexing, so that neither stalls a download."""
