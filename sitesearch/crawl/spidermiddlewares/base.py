"""The frame of our spider middlewares."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy.http import Response

from sitesearch.crawl.session import Component
from sitesearch.crawl.visit import Visit


class VisitMiddleware(Component):
    async def process_spider_output(
        self, response: Response, result: AsyncIterator[Any]
    ) -> AsyncIterator[Any]:
        async for output in result:
            if isinstance(output, Visit):
                self.process_visit(output, response)
            yield output

    def process_visit(self, visit: Visit, response: Response) -> None:
        raise NotImplementedError
