"""From a visit to the catalog and the index."""
