"""Scrapy's crawler and engine, with one task for each request.

Scrapy's engine passes a request through five tasks and as many Deferreds, which takes about as
long as downloading a page from a fast server. These subclasses call the same components, and send
the same signals, in the same order.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable
from typing import TYPE_CHECKING, Any, cast

from scrapy import Request, signals
from scrapy.core.engine import ExecutionEngine, _Slot
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.utils.defer import aiter_errback
from scrapy.utils.log import logformatter_adapter
from twisted.python.failure import Failure

from sitesearch.crawl.internals.downloader import SiteDownloader
from sitesearch.crawl.internals.signal_manager import FastSignalManager

if TYPE_CHECKING:
    from scrapy.core.scraper import Slot as ScraperSlot

    from sitesearch.crawl.spiders.base import BaseSpider

logger = logging.getLogger(ExecutionEngine.__module__)


class SiteCrawler(Crawler):
    """The crawler of sitesearch's spiders. They also run on Scrapy's own, more slowly."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.signals = FastSignalManager(self)

    def _create_engine(self) -> ExecutionEngine:
        return _Engine(self, lambda _: self.stop_async())


class _Engine(ExecutionEngine):
    """Takes each request from the scheduler to the item pipelines in a single task."""

    downloader: SiteDownloader
    _slot: _Slot

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._tasks: set[asyncio.Task[None]] = set()  # the event loop keeps only weak references
        self._spider = cast("BaseSpider", self.crawler.spider)
        if not self._spider.crawl_context.has_user_output:
            vars(self.scraper)["handle_spider_output_async"] = self._handle_own_output

    def _start_scheduled_request(self) -> bool:
        if (request := self._slot.scheduler.next_request()) is None:
            self.signals.send_catch_log(signals.scheduler_empty)
            return False
        self._slot.add_request(request)
        self._tasks.add(asyncio.create_task(self._process(request, self.downloader.admit(request))))
        return True

    async def _process(self, request: Request, download: Awaitable[Response | Request]) -> None:
        slot = self._slot
        try:
            outcome = await self._receive(request, download)
            slot.nextcall.schedule()
            if isinstance(outcome, Request):
                self.crawl(outcome)
            elif not self._take_unchanged(outcome, request):
                await self._scrape(outcome, request)
        except Exception:
            logger.exception("Error while processing %s", request, extra={"spider": self._spider})
        finally:
            self._tasks.discard(cast("asyncio.Task[None]", asyncio.current_task()))
            slot.nextcall.schedule()
            slot.remove_request(request)

    async def _receive(
        self, request: Request, download: Awaitable[Response | Request]
    ) -> Response | Request | Failure:
        try:
            outcome = await download
        # A middleware may await something that is cancelled, and its page still needs a verdict.
        except (Exception, asyncio.CancelledError):
            return Failure()  # type: ignore[no-untyped-call]
        if isinstance(outcome, Response):
            outcome.request = request = outcome.request or request
            if (line := self.logformatter.crawled(request, outcome, self._spider)) is not None:
                logger.log(*logformatter_adapter(line), extra={"spider": self._spider})
            self.signals.send_catch_log(
                signals.response_received, response=outcome, request=request, spider=self._spider
            )
        return outcome

    def _take_unchanged(self, outcome: Response | Failure, request: Request) -> bool:
        """Store a 304 without the spider, if that is possible. Returns whether it is dealt with."""
        try:
            return isinstance(outcome, Response) and self._spider.unchanged_pages.take(outcome)
        except Exception:
            self.scraper.handle_spider_error(Failure(), request, outcome)  # type: ignore[no-untyped-call]
            return True

    async def _scrape(self, outcome: Response | Failure, request: Request) -> None:
        """Take a response through the spider and the pipelines, or a failure to its errback."""
        slot = cast("ScraperSlot", self.scraper.slot)
        slot.add_response_request(outcome, request)
        slot.next_response_request_deferred()
        try:
            await self.scraper._scrape(outcome, request)
        finally:
            slot.finish_response(outcome, request)
            self.scraper._check_if_closing()

    async def _handle_own_output(
        self, output: Any, request: Request, response: Response | Failure
    ) -> None:
        """Our own spiders give at most one item for a response, which needs no queue or task.

        The callback of a request that a user's component has scheduled may also give requests.
        """
        if isinstance(output, AsyncIterator):
            checked = aiter_errback(output, self.scraper.handle_spider_error, request, response)
            output = [each async for each in checked]
        for each in output:
            await self.scraper._process_spidermw_output_async(each, response)
