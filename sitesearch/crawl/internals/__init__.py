"""All use of undocumented parts of Scrapy and scrapy-playwright. Check it at each upgrade."""
