"""Scrapy's downloader, with fewer steps for each request, and a place kept for its replacement."""

import time
from collections.abc import Awaitable, Callable, Coroutine
from functools import cached_property, lru_cache, partial, update_wrapper
from types import CoroutineType
from typing import Any
from urllib.parse import urlsplit

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.core.downloader.handlers import DownloadHandlers
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.exceptions import _InvalidOutput
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro, ensure_awaitable
from twisted.internet.defer import Deferred

from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import ENTRY_KEY, entry_of
from sitesearch.model import address
from sitesearch.policy import responses

_INHERITED = (ENTRY_KEY, "fetch_purpose", "identity", "browser_headers", "tab_closed", "depth")
_DIVERTED = responses.failure("A downloader middleware sent another request in its place.")


class SiteDownloader(Downloader):
    """Downloads a request in the task that asks for it. Scrapy's own starts two more."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.handlers = _Handlers(crawler)
        self.middleware = _MiddlewareManager(*self.middleware.middlewares, crawler=crawler)

    def fetch(self, request: Request, spider: Any = None) -> "Deferred[Response | Request]":
        return deferred_from_coro(self.admit(request))

    def admit(self, request: Request) -> Coroutine[Any, Any, Response | Request]:
        """Count the request against the concurrency at once, and return its download."""
        self.active.add(request)
        return self._fetch(request)

    def get_slot_key(self, request: Request) -> str:
        """Parse each origin once, and not each URL."""
        if self.ip_concurrency or self.DOWNLOAD_SLOT in request.meta:
            return super().get_slot_key(request)
        return _host_of(address.split(request.url)[0])

    async def _fetch(self, request: Request) -> Response | Request:
        try:
            outcome = await self.middleware.download_async(self._send, request)
        finally:
            self.active.remove(request)
        return self._carry_over(outcome, request) if isinstance(outcome, Request) else outcome

    async def _send(self, request: Request) -> Response:
        """Use the host's queue only if the request has to wait in it."""
        key, slot = self._get_slot(request)
        if slot.delay or slot.queue or slot.free_transfer_slots() <= 0:
            return await self._enqueue_request(request)
        request.meta[self.DOWNLOAD_SLOT], slot.lastseen = key, time.monotonic()
        slot.active.add(request)
        try:
            self.signals.send_catch_log(
                signals.request_reached_downloader, request=request, spider=self.crawler.spider
            )
            return await self._download(slot, request)
        finally:
            slot.active.remove(request)

    def _carry_over(self, replacement: Request, request: Request) -> Request:
        """Put back the meta that a middleware's new request lacks.

        No middleware is called between that one and the scheduler, so none can do it.
        """
        is_same_page = replacement.method == request.method and replacement.callback in (
            None,
            request.callback,
        )
        if entry_of(request) and not is_same_page:  # such as a login, whose answer is not the page
            replacement.meta.pop(ENTRY_KEY, None)
            self.crawler.engine.crawl(replacement)
            raise RequestRejected(_DIVERTED)
        inherited = {key: request.meta[key] for key in _INHERITED if key in request.meta}
        replacement.meta.update(inherited)
        replacement.callback, replacement.errback = request.callback, request.errback
        return replacement


class _Handlers(DownloadHandlers):
    """Finds a handler that is loaded without parsing the whole URL."""

    async def download_request_async(self, request: Request) -> Response:
        if handler := self._handlers.get(request.url.partition(":")[0]):
            return await handler.download_request(request)
        return await super().download_request_async(request)


class _MiddlewareManager(DownloaderMiddlewareManager):
    """Goes straight on after a middleware that passes its request or response on unchanged.

    Scrapy's own wraps each such result in a coroutine, which costs more than most middlewares do.
    """

    @cached_property
    def _request_methods(self) -> list[Callable[..., Any]]:
        return self._bound("process_request")

    @cached_property
    def _response_methods(self) -> list[Callable[..., Any]]:
        return self._bound("process_response")

    def _bound(self, name: str) -> list[Callable[..., Any]]:
        """The middlewares' methods of this name. Those of the older style are given the spider."""
        return [
            update_wrapper(partial(method, spider=self._spider), method)
            if method in self._mw_methods_requiring_spider
            else method
            for method in filter(None, self.methods[name])
        ]

    async def _process_request(
        self, request: Request, download_func: Callable[[Request], Awaitable[Response]]
    ) -> Response | Request:
        for method in self._request_methods:
            outcome = method(request=request)
            if outcome is not None and (outcome := await _awaited(outcome)) is not None:
                return _checked(outcome, method)
        return await download_func(request)

    async def _process_response(
        self, response: Response | Request, request: Request
    ) -> Response | Request:
        for method in self._response_methods:
            if isinstance(response, Request):
                break
            outcome = method(request=request, response=response)
            if outcome is not response:
                response = _checked(await _awaited(outcome), method)
        return response


@lru_cache(maxsize=100)
def _host_of(origin: str) -> str:
    return urlsplit(origin).hostname or ""


def _awaited(outcome: Any) -> Awaitable[Any]:
    return outcome if isinstance(outcome, CoroutineType) else ensure_awaitable(outcome)


def _checked(outcome: object, method: Callable[..., Any]) -> Response | Request:
    if not isinstance(outcome, Response | Request):
        raise _InvalidOutput(
            f"Middleware {method.__qualname__} must return a Response or a Request, "
            f"got {type(outcome).__name__}"
        )
    return outcome
