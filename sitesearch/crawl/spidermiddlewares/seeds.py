"""Starts the crawl from its seeds."""

from collections.abc import AsyncIterator
from typing import Any

from sitesearch.crawl.component import Component


class SeedsMiddleware(Component):
    """Runs the spider's `crawl_seeds` after its `start`.

    A subclass can therefore write `start` or `start_urls` as in any spider, and add to the seeds.
    """

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        async for output in start:
            yield output
        await self.spider.crawl_seeds()
