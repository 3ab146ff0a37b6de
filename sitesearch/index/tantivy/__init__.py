"""The index in process, on Tantivy."""
