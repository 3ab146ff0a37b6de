"""Renders a few pages at a time, in a browser that is started on demand and replaced when lost."""

import asyncio

from playwright.async_api import Error
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from w3lib.encoding import html_to_unicode

from sitesearch.crawl.browser.chromium import Chromium, NoBrowser
from sitesearch.crawl.browser.render import Render
from sitesearch.crawl.browser.resources import ResourceLoader
from sitesearch.crawl.browser.tab import Tab
from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled, RequestRejected
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.http.headers import header
from sitesearch.policy import responses

MAX_TABS = 4


class Renderer(Component):
    """Runs the scripts of the pages that need them."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._resources = ResourceLoader(crawler)
        self._tabs = asyncio.Semaphore(min(MAX_TABS, self.context.settings.concurrency))
        self._chromium: Chromium | None = None
        self._replacing = asyncio.Lock()
        self._renders: set[asyncio.Future[Render]] = set()
        self._watch = asyncio.ensure_future(self._cancel_all_when_halted())
        crawler.signals.connect(self._close, signals.spider_closed)

    async def render(self, response: Response, entry: FrontierEntry) -> Render:
        """Raises RequestRejected, with a verdict that keeps the page, or RequestCancelled."""
        if not self.result.halted.is_set():
            render = asyncio.ensure_future(self._render(response, entry))
            self._renders.add(render)
            await asyncio.gather(render, return_exceptions=True)
            self._renders.discard(render)
            # Halting drops the page's requests, so whatever it shows by then is not to be trusted.
            if not self.result.halted.is_set():
                return render.result()
        raise RequestCancelled

    async def _render(self, response: Response, entry: FrontierEntry) -> Render:
        async with self._tabs:
            document, may_retry = self._document(response, entry), True
            while True:
                chromium = await self._browser()
                self.crawler.stats.inc_value("browser/renders")
                try:
                    resources = self._resources.acting_as(entry.identity)
                    return await Tab(resources, document, entry.url).render(chromium)
                except (TimeoutError, Error) as error:
                    # Another page may have been the browser's undoing.
                    if not (chromium.is_lost and may_retry):
                        raise RequestRejected(
                            responses.needs_javascript(self._explain(error))
                        ) from None
                    may_retry = False

    async def _browser(self) -> Chromium:
        async with self._replacing:
            if self._chromium and self._chromium.is_lost:
                await self._chromium.close()
                self._chromium = None
            if self._chromium is None:
                self._chromium = Chromium(self.crawler, self.context.catalog.environment.browser)
            try:
                await self._chromium.ready()
            except NoBrowser as error:
                evidence = f"It needs a browser to run its scripts. {error}"
                raise RequestRejected(responses.needs_javascript(evidence)) from None
            return self._chromium

    def _document(self, response: Response, entry: FrontierEntry) -> Response:
        """The response in hand, in the encoding that the crawl read it in, and with its cookies."""
        content_type, headers = header(response, "Content-Type"), response.headers.copy()
        kind = "application/xhtml+xml" if "xhtml" in content_type.lower() else "text/html"
        headers["Content-Type"] = f"{kind}; charset=utf-8"
        if entry.cookies and self.context.url_filter.scope.trusts(response.url):
            earlier = [
                f"{cookie.name}={cookie.value}; Path={cookie.path}" for cookie in entry.cookies
            ]
            headers.setlist("Set-Cookie", [*earlier, *headers.getlist("Set-Cookie")])
        text = html_to_unicode(content_type, response.body, url=response.url)[1]
        return Response(response.url, headers=headers, body=text.encode())

    def _explain(self, error: Exception) -> str:
        if isinstance(error, TimeoutError):
            seconds = self.context.settings.render_timeout
            return f"It kept the browser busy for longer than render_timeout, {seconds:g} s."
        cause = str(error).partition("\n")[0].rpartition(": ")[2][:200].rstrip(".")
        return f"The browser failed on it: {cause}."

    async def _cancel_all_when_halted(self) -> None:
        await self.result.halted.wait()
        for render in self._renders:
            render.cancel()

    async def _close(self) -> None:
        self._watch.cancel()
        if self._chromium:
            await self._chromium.close()
