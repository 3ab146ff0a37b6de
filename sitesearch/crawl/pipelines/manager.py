"""Runs the item pipelines, and gives a page its verdict when one of them drops it or fails."""

import logging
from collections.abc import Awaitable
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, cast

from scrapy.pipelines import ItemPipelineManager

from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.items import PageItem
from sitesearch.model.run import RunStatus

if TYPE_CHECKING:
    from sitesearch.crawl.spiders.base import BaseSpider

logger = logging.getLogger(__name__)

# The page whose item is in the pipelines, which may pass on a copy or a dict in the item's place.
# It is None for the other items that a user's spider yields.
current_page: ContextVar[FrontierEntry | None] = ContextVar("current_page", default=None)


class PagePipelineManager(ItemPipelineManager):
    """Scrapy's ITEM_PROCESSOR. With the stock one, a pipeline's failure would only be logged."""

    async def process_item_async(self, item: Any) -> Any:
        entry = item.entry if isinstance(item, PageItem) else None
        current_page.set(entry)
        try:
            return await super().process_item_async(item)
        except Exception as error:
            verdict = self._sitesearch_spider.run_result.verdict_for(
                error, entry.url if entry else ""
            )
            if entry:
                self._sitesearch_spider.crawl_context.drop(entry, verdict)
            raise

    async def open_spider_async(self) -> None:
        if not await self._succeeds(super().open_spider_async()):
            self._sitesearch_spider.run_result.halt(RunStatus.FAILED)

    async def close_spider_async(self) -> None:
        await self._succeeds(super().close_spider_async())

    @property
    def _sitesearch_spider(self) -> "BaseSpider":
        return cast("BaseSpider", self.crawler and self.crawler.spider)

    async def _succeeds(self, step: Awaitable[None]) -> bool:
        try:
            await step
        except Exception as error:
            logger.exception("An item pipeline failed")
            self._sitesearch_spider.run_result.note_error(error)
            return False
        return True
