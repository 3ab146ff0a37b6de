"""Item pipelines, which take a page from its extracted regions to the catalog and the index."""
