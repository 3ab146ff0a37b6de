"""Scrapy's scheduler, fed by the frontier."""

import asyncio
import time
from collections import deque

from scrapy import Request
from scrapy.crawler import Crawler

from sitesearch.crawl.session import Component

# Scrapy bounds only the bytes of the responses that wait, and a small one costs many times those.
MAX_UNREAD = 500


class FrontierScheduler(Component):
    """Builds each request only when the downloader has room for it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._requests: deque[Request] = deque()  # retries, and what other components schedule
        self._drained = asyncio.Event()

    def has_pending_requests(self) -> bool:
        return bool(self._requests) or self.session.frontier.has_work

    def enqueue_request(self, request: Request) -> bool:
        self._requests.append(request)
        return True

    def next_request(self) -> Request | None:
        request = self._requests.popleft() if self._requests else self._from_frontier()
        if request is None and self._is_idle():
            self._drained.set()
        return request

    def wake(self) -> None:
        """Have the engine look at the frontier, which it does unasked only after a response."""
        if request := self._from_frontier():
            self.crawler.engine.crawl(request)

    async def drained(self) -> None:
        """Return once every page has been fetched and has passed the pipelines."""
        self.wake()
        if self.has_pending_requests() or not self._is_idle():
            self._drained.clear()
            await self._drained.wait()

    def _from_frontier(self) -> Request | None:
        if self._unread() >= MAX_UNREAD or (lead := self.session.frontier.take()) is None:
            return None
        spider, lead.asked_at = self.crawler.spider, time.time()
        return Request(
            lead.location or lead.url,
            errback=spider.on_failure,  # type: ignore[union-attr]
            meta={"lead": lead, "verbatim_url": True},
        )

    def _is_idle(self) -> bool:
        return not self.crawler.engine.downloader.active and not self._unread()

    def _unread(self) -> int:
        slot = self.crawler.engine.scraper.slot
        return len(slot.active) if slot else 0
