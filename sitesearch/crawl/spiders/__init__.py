"""One spider for each way of choosing pages."""
