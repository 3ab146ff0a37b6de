"""All use of undocumented parts of Scrapy, scrapy-playwright and aiohttp. Check it at upgrades."""
