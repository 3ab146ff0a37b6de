"""The base class of the spider middlewares that apply a page's directives."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import FrontierEntry, entry_of
from sitesearch.crawl.items import PageItem
from sitesearch.model.fetch import FetchResult


class PageMiddleware(Component):
    """Calls `process_page` once for each response, before its item goes on.

    It is called also for a response that gives no item, such as that of an unchanged page.
    """

    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        entry, is_done = entry_of(response), False
        async for output in result:
            if isinstance(output, PageItem) and entry and entry.result:
                if not is_done:
                    self.process_page(response, entry, entry.result)
                is_done = True
                if not entry.result.is_indexable:
                    continue
            yield output
        if entry and entry.result and not is_done:
            self.process_page(response, entry, entry.result)

    def process_page(self, response: Response, entry: FrontierEntry, page: FetchResult) -> None:
        raise NotImplementedError
