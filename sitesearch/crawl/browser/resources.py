"""Fetches what pages ask for through the crawl's downloader, where the crawl's rules hold."""

import asyncio
from weakref import WeakValueDictionary

from playwright.async_api import Page
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.browser.request_filter import BrowserRequest
from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled, RequestRejected
from sitesearch.crawl.frontier.entry import Identity, Purpose, is_tab_closed
from sitesearch.crawl.http.downloads import download
from sitesearch.model.site import MEGABYTE

CACHE_SIZE = 64 * MEGABYTE
_ENTRY_SIZE = 2000  # what a cached response costs beside its body
NOT_PASSED_ON = frozenset({"accept-encoding", "connection", "content-length", "host"})

_Key = tuple[str, str]


class ResourceLoader(Component):
    """Scripts and styles are fetched once in a run. Data is fetched for each page."""

    def __init__(self, crawler: Crawler, identity: Identity = Identity.MEMBER) -> None:
        super().__init__(crawler)
        self._identity, self._others = identity, {identity: self}
        self._cache: dict[_Key, Response] = {}  # the least recently used comes first
        self._size = 0
        self._locks: WeakValueDictionary[_Key, asyncio.Lock] = WeakValueDictionary()

    def acting_as(self, identity: Identity) -> "ResourceLoader":
        """The loader for the pages of this identity. It has a cache of its own."""
        if identity not in self._others:
            self._others[identity] = ResourceLoader(self.crawler, identity)
        return self._others[identity]

    async def prepare(self, page: Page) -> None:
        """Give a member's page what its scripts would find in the browser after logging in."""
        if self._identity is Identity.MEMBER and (session := self.context.credentials.session):
            from sitesearch.crawl.login.browser_state import restore_state

            await restore_state(page, session.state, self.context.url_filter.scope)

    def request_for(self, wanted: BrowserRequest, tab_closed: "asyncio.Future[None]") -> Request:
        """The downloader drops the request once `tab_closed` is done."""
        headers = {k: v for k, v in wanted.headers.items() if k not in NOT_PASSED_ON}
        return Request(
            wanted.url,
            method=wanted.method,
            headers=headers,
            body=wanted.body,
            meta={
                "fetch_purpose": Purpose.RESOURCE,
                "identity": self._identity,
                "browser_headers": headers,
                "verbatim_url": True,
                "tab_closed": tab_closed,
            },
        )

    async def fetch(self, wanted: BrowserRequest, request: Request) -> Response:
        """One hop: the browser asks anew after a redirect. Raises as `download` does."""
        url_filter = self.context.url_filter
        # An allow list names pages, and would shut out the scripts that those pages need.
        if url_filter.scope.on_host(wanted.url) and (
            verdict := url_filter.rules.before_fetch(wanted.url, is_start=True)
            or (url_filter.actions and url_filter.actions.check(wanted.url))
        ):
            raise RequestRejected(verdict)
        if not wanted.is_code or wanted.method != "GET":
            return await self._download(request)
        key = wanted.url, wanted.headers.get("origin", "")
        async with self._locks.setdefault(key, asyncio.Lock()):
            if key in self._cache:
                self._cache[key] = response = self._cache.pop(key)
                return response
            response = await self._download(request)
            if response.status < 400 or response.status == 404:
                self._keep(key, response)
            return response

    async def _download(self, request: Request) -> Response:
        if is_tab_closed(request):
            raise RequestCancelled
        self.crawler.stats.inc_value("browser/resources")
        request.meta["queued"] = True
        return await download(self, request)

    def _keep(self, key: _Key, response: Response) -> None:
        self._cache[key] = response
        self._size += len(response.body) + _ENTRY_SIZE
        while self._size > CACHE_SIZE:
            self._size -= len(self._cache.pop(next(iter(self._cache))).body) + _ENTRY_SIZE


def is_throttled(request: Request) -> bool:
    """Whether the site's throttle is holding the request back."""
    return "queued" in request.meta and "sent_at" not in request.meta
