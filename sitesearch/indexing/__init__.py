"""From the catalog to the index: settling a site, delivery and rebuilds."""
