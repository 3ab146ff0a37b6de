"""Fetches what pages ask for through the crawl's downloader, where the crawl's rules hold."""

import asyncio
from weakref import WeakValueDictionary

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.browser.admission import Wish
from sitesearch.crawl.session import Component
from sitesearch.crawl.visit import Abandoned, Purpose, Refused
from sitesearch.model.site import MEGABYTE

CACHE_SIZE = 64 * MEGABYTE
_ENTRY_SIZE = 2000  # what a cached response costs beside its body
_NOT_PASSED_ON = frozenset({"accept-encoding", "connection", "content-length", "cookie", "host"})

_Key = tuple[str, str]


class Resources(Component):
    """Scripts and styles are fetched once in a run. Data is fetched for each page."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._cache: dict[_Key, Response] = {}  # the least recently used comes first
        self._size = 0
        self._turns: WeakValueDictionary[_Key, asyncio.Lock] = WeakValueDictionary()

    def request_for(self, wish: Wish, unwanted: "asyncio.Future[None]") -> Request:
        """The downloader drops the request once `unwanted` is done."""
        return Request(
            wish.url,
            method=wish.method,
            headers={k: v for k, v in wish.headers.items() if k not in _NOT_PASSED_ON},
            body=wish.body,
            meta={
                "purpose": Purpose.RESOURCE,
                "verbatim_url": True,
                "browser_cookies": wish.headers.get("cookie"),
                "unwanted": unwanted,
            },
        )

    async def fetch(self, wish: Wish, request: Request) -> Response:
        """One hop: the browser asks anew after a redirect. Raises Refused or Abandoned."""
        gate = self.session.gate
        # An allow list names pages, and would shut out the scripts that those pages need.
        if gate.scope.on_host(wish.url) and (
            verdict := gate.rules.before_fetch(wish.url, is_start=True)
        ):
            raise Refused(verdict)
        if not wish.is_code or wish.method != "GET":
            return await self._download(request)
        key = wish.url, wish.headers.get("origin", "")
        async with self._turns.setdefault(key, asyncio.Lock()):
            if key in self._cache:
                self._cache[key] = response = self._cache.pop(key)
                return response
            response = await self._download(request)
            if response.status < 400 or response.status == 404:
                self._keep(key, response)
            return response

    async def _download(self, request: Request) -> Response:
        if request.meta["unwanted"].done():
            raise Abandoned
        self.crawler.stats.inc_value("browser/resources")
        request.meta["queued"] = True
        return await self.crawler.engine.download_async(request)

    def _keep(self, key: _Key, response: Response) -> None:
        self._cache[key] = response
        self._size += len(response.body) + _ENTRY_SIZE
        while self._size > CACHE_SIZE:
            self._size -= len(self._cache.pop(next(iter(self._cache))).body) + _ENTRY_SIZE


def waits_its_turn(request: Request) -> bool:
    """Whether the site's pace is holding the request back."""
    return "queued" in request.meta and "sent_at" not in request.meta
