"""The profile that `scrapy` uses in the checkout. Add `-L INFO` to see more of a crawl."""

from sitesearch.crawl.settings import *  # noqa: F403
