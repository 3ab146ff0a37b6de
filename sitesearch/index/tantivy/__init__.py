"""The embedded index, which runs in process on Tantivy."""
