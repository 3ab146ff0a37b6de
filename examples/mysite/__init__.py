"""A Scrapy project that extends sitesearch. docs/extending.md explains it."""
