"""Scrapy's scheduler, fed by the frontier."""

import asyncio
import time
from collections import deque

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro
from twisted.internet.defer import Deferred

from sitesearch.crawl import signals
from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import ENTRY_KEY, FrontierEntry, entry_of
from sitesearch.crawl.frontier.resume import Resumer
from sitesearch.crawl.internals import engine
from sitesearch.crawl.internals.headers import FastHeaders
from sitesearch.model import address
from sitesearch.policy import responses

# Scrapy bounds only the bytes of the responses that wait, and a small one costs many times those.
MAX_WAITING_RESPONSES = 500
MAX_WITHOUT_REQUEST = 500  # entries that one turn of the event loop deals with
_IGNORED = responses.dropped("A handler of the request_scheduled signal", "")


class FrontierScheduler(Component):
    """Builds each request only when the downloader has room for it.

    A `Request` for every link on a page would cost more than parsing the page.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._requests: deque[Request] = deque()  # built from the frontier, or to be tried again
        self._alone: deque[FrontierEntry] = deque()
        self._fingerprints: set[bytes] = set()
        self._drained = asyncio.Event()
        self._resumer = Resumer(crawler)
        self._later: asyncio.Future[None] | None = None

    def has_pending_requests(self) -> bool:
        return bool(self._requests) or self.context.frontier.has_work

    def enqueue_request(self, request: Request) -> bool:
        """A request from a user's spider or component goes through the frontier, like a link."""
        if entry_of(request) is None:
            return self._add_to_frontier(request)
        self.crawler.stats.inc_value("scheduler/enqueued")
        self._requests.append(request)
        return True

    def add_alone(self, entry: FrontierEntry) -> None:
        """Fetch this page once the frontier is empty, with no other under way, newest first."""
        self._alone.append(entry)

    def next_request(self) -> Request | None:
        self.wake()
        if not self._requests:
            return None
        self.crawler.stats.inc_value("scheduler/dequeued")
        return self._requests.popleft()

    def close(self, reason: str) -> "Deferred[object]":
        """Scrapy calls this after the item pipelines have closed, and before `spider_closed`."""
        for name, count in self.context.frontier.stats.items():
            if count:
                self.crawler.stats.inc_value(name, count)
        self.context.frontier.close()
        ended = self.crawler.signals.send_catch_log_async(signals.fetching_ended, reason=reason)
        return deferred_from_coro(ended)

    def wake(self) -> None:
        """Schedule the frontier's next URL. The engine asks for one only after a response."""
        for _ in range(MAX_WITHOUT_REQUEST):
            if self._requests or engine.waiting_responses(self.crawler) >= MAX_WAITING_RESPONSES:
                return
            if (entry := self.context.frontier.pop()) is None:
                if not engine.is_idle(self.crawler):
                    return
                if not self._alone or self.result.halted.is_set():
                    self._drained.set()
                    return
                entry = self._alone.pop()
            if not self._resumer.replay(entry):
                self.crawler.engine.crawl(self._build_request(entry))
                if not self._requests:
                    self.context.drop(entry, _IGNORED)
        if self._later is None:
            self._later = asyncio.ensure_future(self._wake_later())

    async def _wake_later(self) -> None:
        """Let the event loop and the catalog catch up with a long stretch of resumed pages."""
        await self.context.buffer.commit()
        self._later = None
        self.wake()

    async def drained(self) -> None:
        """Return once every page has been fetched and has passed the item pipelines."""
        self._drained.clear()
        self.wake()
        await self._drained.wait()

    def _build_request(self, entry: FrontierEntry) -> Request:
        entry.requested_at = time.time()
        self.crawler.stats.max_value("request_depth_max", entry.depth)
        url, spider = entry.location or entry.url, self.spider
        meta = {ENTRY_KEY: entry, "depth": entry.depth, "verbatim_url": True}
        if entry.request is None:
            request = Request(url, spider.on_response, meta=meta, errback=spider.on_failure)
            request.headers = FastHeaders()
            return request
        return entry.request.replace(
            url=url,
            callback=spider.on_response,
            errback=spider.on_failure,
            meta=entry.request.meta | meta,
            cb_kwargs={},
        )

    def _add_to_frontier(self, request: Request) -> bool:
        context, meta = self.context, request.meta
        # A run of some pages follows no links.
        if not context.full or (url := address.normalise(request.url)) is None:
            return False
        # A copy of `response.request` has the spider's inner callbacks, which stand for `parse`.
        if request.callback in (self.spider.parse, self.spider.on_response):
            request.callback = None
        if request.errback == self.spider.on_failure:
            request.errback = None
        entry = FrontierEntry(
            url,
            found_on=meta.get("found_on", ""),
            depth=meta.get("depth", 0),
            store=request.method == "GET",
            request=request,
            location=address.as_given(request.url) or "",
        )
        # Scrapy sets `dont_filter` on each of `start_urls`, where it asks for no second fetch.
        is_repeat = request.dont_filter and not meta.get("is_start_request")
        if entry.store and not (request.callback or is_repeat):
            is_start = (
                url in context.url_filter.scope.starts and "links" in context.settings.sources
            )
            if not is_start:  # which the spider fetches in any case
                context.frontier.add_link(entry)
            return not is_start
        # The user's callback must be called, even if a plain link has led to the same page.
        fingerprint = self.crawler.request_fingerprinter.fingerprint(request)
        if fingerprint in self._fingerprints and not request.dont_filter:
            self.crawler.stats.inc_value("dupefilter/filtered")
            return False
        self._fingerprints.add(fingerprint)
        context.frontier.add_again(entry)
        return True
