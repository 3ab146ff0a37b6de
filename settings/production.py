"""The profile for servers, with JSON logs. Choose it with SCRAPY_PROJECT=production."""

from sitesearch.crawl.settings import *  # noqa: F403

LOG_LEVEL = "INFO"
LOG_JSON = True
