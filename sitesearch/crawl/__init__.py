"""All Scrapy code, wired by one add-on."""
