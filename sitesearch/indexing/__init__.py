"""From the catalog to the index: holds, postprocessing, flushes, rebuilds and imports."""
