"""The profile for servers. Choose it with SCRAPY_PROJECT=production."""

from sitesearch.crawl.settings import *  # noqa: F403

LOG_LEVEL = "INFO"
