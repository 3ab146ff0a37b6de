"""The base class of sitesearch's middlewares, item pipelines and extensions."""

from typing import TYPE_CHECKING, Self, cast

from scrapy.crawler import Crawler

if TYPE_CHECKING:
    from sitesearch.crawl.spiders.base import BaseSpider


class Component:
    """A Scrapy component with the run's fixed `context`, and the `result` that the run fills in."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.spider = cast("BaseSpider", crawler.spider)
        self.context = self.spider.crawl_context
        self.result = self.spider.run_result

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
