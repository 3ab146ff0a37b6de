"""Scrapy's feed exports, such as `-O pages.jsonl`."""

from typing import Any, Self, cast

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.extensions.feedexport import FeedExporter

from sitesearch.catalog.urls import documents
from sitesearch.crawl import signals
from sitesearch.crawl.items import PageItem
from sitesearch.crawl.pipelines.manager import current_page
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.model.document import Document


class DocumentExporter(FeedExporter):
    """Exports each page that the run checked as the index has it, when the run ends.

    An item would still hold the site's template and might prove to be a duplicate, and an
    unchanged page gives none. Other items, from a user's spider, are exported as they come.
    """

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        exporter = super().from_crawler(crawler)
        for item_filter in exporter.filters.values():
            if PageItem in getattr(item_filter, "item_classes", ()):
                item_filter.item_classes += (Document,)
        crawler.signals.connect(exporter._export_documents, signals.index_updated)
        return exporter

    def item_scraped(self, item: Any, spider: Spider) -> None:
        if current_page.get() is None:
            super().item_scraped(item, spider)

    def _export_documents(self) -> None:
        spider = cast("BaseSpider", self.crawler.spider)
        context, run = spider.crawl_context, spider.crawl_context.run
        for document in documents.in_collection(
            context.catalog, context.settings.collection, context.site.id, run.since if run else 0
        ):
            super().item_scraped(document, spider)
