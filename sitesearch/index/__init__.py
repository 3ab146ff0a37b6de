"""One small interface, with Elasticsearch and Tantivy behind it."""
