"""The spiders, one for each way of choosing which pages to fetch."""
