"""One page in the browser: loading it, waiting for its content, and reading it."""

import asyncio
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Page
from scrapy.http import Response

from sitesearch.crawl.browser.chromium import Chromium
from sitesearch.crawl.browser.interception import Interceptor
from sitesearch.crawl.browser.render import Render, ScriptRedirect, Snapshot
from sitesearch.crawl.browser.resources import ResourceLoader
from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.extract.sniff import ContentKind
from sitesearch.model import address
from sitesearch.policy import responses

PROBE_INTERVAL = 0.1
# Seconds in which nothing that the page waited for has happened, before it is taken as it is:
QUIET = 0.3  # with its content
QUIET_WHEN_IDLE = 1.5  # with no timer or request left that could bring any
QUIET_WHEN_UNFINISHED = 5.0  # with some text, though it looks as if more were to come
GRACE = 5.0  # beyond the deadline, for a busy browser to open the page and to hand it over


class Tab:
    """Loads one page, and reads it once its text has stopped changing."""

    def __init__(self, resources: ResourceLoader, document: Response, url: str) -> None:
        """`document` is served as the page, which is indexed under `url`."""
        self._crawl_context, self._document, self._url = resources.context, document, url
        self._location = url  # the address that the browser shows
        self._halted = resources.result.halted
        self._timeout = self._crawl_context.settings.render_timeout
        self._interceptor = Interceptor(resources, document)
        self._clock = asyncio.get_running_loop().time

    async def render(self, chromium: Chromium) -> Render:
        """Raises TimeoutError if the page or the browser hangs, and Error if either crashes."""
        context, interceptor = chromium.new_context(), self._interceptor
        work = asyncio.ensure_future(self._load(chromium, context))
        try:
            either: list[asyncio.Future[Any]] = [work, interceptor.redirect]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            result = interceptor.redirect.result() if interceptor.redirect.done() else work.result()
            if isinstance(result, Snapshot) and self._has_left_route():
                result = ScriptRedirect(self._location, "")
            return Render(result, interceptor.problems)
        finally:
            interceptor.end()
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
            if not self._halted.is_set():
                await chromium.discard(context)

    def _has_left_route(self) -> bool:
        """Whether a router has moved from the route that was asked for to another page."""
        now = address.normalise_page(self._location)
        return bool(address.route_of(self._url) and now) and now != self._url

    async def _load(self, chromium: Chromium, context: str) -> Snapshot:
        async with asyncio.timeout(self._timeout + GRACE) as self._limit:
            throttling = asyncio.ensure_future(self._allow_for_throttle())
            try:
                await chromium.open(context, self._document.url, self._prepare)
                return await self._wait_until_stable()
            finally:
                throttling.cancel()

    async def _allow_for_throttle(self) -> None:
        """The time that politeness takes is not the page's."""
        while True:
            before = self._clock()
            await asyncio.sleep(PROBE_INTERVAL)
            if self._interceptor.is_throttled:
                self._set_deadline(self._deadline + self._clock() - before)

    async def _prepare(self, page: Page) -> None:
        self._page = page
        await page.add_init_script(_watch())
        await self._interceptor.intercept(page)
        self._set_deadline(self._clock() + self._timeout)

    def _set_deadline(self, when: float) -> None:
        self._deadline = when
        if not self._limit.expired():
            self._limit.reschedule(when + GRACE)

    async def _wait_until_stable(self) -> Snapshot:
        interceptor, snapshot, active_at = self._interceptor, None, self._clock()
        while self._clock() < self._deadline:
            await asyncio.sleep(PROBE_INTERVAL)
            state = await self._ask("probe", self._deadline - self._clock())
            self._location = state["location"]
            if state["changed"]:
                snapshot = None
                interceptor.note_progress()
            if state["changed"] or state["busy"] or interceptor.awaited:
                active_at = self._clock()
            quiet = self._clock() - max(active_at, interceptor.active_at)
            if quiet < QUIET:
                continue
            if snapshot is None:
                snapshot = await self._read()
                has_text = snapshot.has_text
                if has_text and not snapshot.looks_unfinished:
                    return snapshot
            elif (has_text and quiet >= QUIET_WHEN_UNFINISHED) or (
                quiet >= QUIET_WHEN_IDLE and not (state["alive"] or interceptor.under_way)
            ):
                return await self._read()
        interceptor.problems.incomplete.append(
            f"It had not settled by render_timeout, {self._timeout:g} s."
        )
        interceptor.note_unanswered()
        return await self._read()

    async def _read(self) -> Snapshot:
        context, limit = self._crawl_context, self._crawl_context.settings.max_page_size
        markup = await self._ask("markup", limit)
        if markup is None or len(body := str(markup).encode(errors="replace")) > limit:
            raise RequestRejected(responses.too_large("max_page_size", limit))
        return Snapshot(
            *await context.parsers.parse(
                body, self._url, "text/html; charset=utf-8", ContentKind.HTML
            )
        )

    async def _ask(self, question: str, argument: float) -> Any:
        while True:
            try:
                return await self._page.evaluate(f"__sitesearch.{question}({argument})")
            except Error as error:
                if "context was destroyed" not in error.message:  # as it is by a reload
                    raise


@cache
def _watch() -> str:
    return files(__package__).joinpath("watch.js").read_text(encoding="utf-8")
