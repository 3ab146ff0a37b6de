"""A user's Scrapy project: its settings module, its components and Scrapy's own settings."""
