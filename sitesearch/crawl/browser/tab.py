"""One page in the browser: loading it, waiting for its content, and reading it."""

import asyncio
from functools import cache
from importlib.resources import files
from typing import Any

from playwright.async_api import Error, Page
from scrapy.http import Response

from sitesearch.crawl.browser.chromium import Chromium
from sitesearch.crawl.browser.outcome import Reading, Render
from sitesearch.crawl.browser.resources import Resources
from sitesearch.crawl.browser.traffic import Traffic
from sitesearch.crawl.visit import Refused
from sitesearch.extract.sniff import ContentKind
from sitesearch.policy import responses

PROBE_INTERVAL = 0.1
# Seconds in which nothing that the page waited for has happened, before it is taken as it is:
QUIET = 0.3  # with its content
QUIET_WHEN_IDLE = 1.5  # with no timer or request left that could bring any
QUIET_WHEN_UNFINISHED = 5.0  # with some text, though it looks as if more were to come
GRACE = 5.0  # beyond the deadline, for a busy browser to open the page and to hand it over


class Tab:
    def __init__(self, resources: Resources, document: Response, url: str) -> None:
        """`document` is served as the page, which is indexed under `url`."""
        self._session, self._document, self._url = resources.session, document, url
        self._timeout = self._session.settings.render_timeout
        self._traffic = Traffic(resources, document)
        self._clock = asyncio.get_running_loop().time

    async def render(self, chromium: Chromium) -> Render:
        """Raises TimeoutError if the page or the browser hangs, and Error if either crashes."""
        context, traffic = chromium.new_context(), self._traffic
        work = asyncio.ensure_future(self._load(chromium, context))
        try:
            either: list[asyncio.Future[Any]] = [work, traffic.departure]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            result = traffic.departure.result() if traffic.departure.done() else work.result()
            return Render(result, traffic.troubles)
        finally:
            traffic.end()
            work.cancel()
            await asyncio.gather(work, return_exceptions=True)
            if not self._session.halted.is_set():
                await chromium.discard(context)

    async def _load(self, chromium: Chromium, context: str) -> Reading:
        async with asyncio.timeout(self._timeout + GRACE) as self._limit:
            pacing = asyncio.ensure_future(self._allow_for_pace())
            try:
                await chromium.open(context, self._document.url, self._prepare)
                return await self._settle()
            finally:
                pacing.cancel()

    async def _allow_for_pace(self) -> None:
        """The time that politeness takes is not the page's."""
        while True:
            before = self._clock()
            await asyncio.sleep(PROBE_INTERVAL)
            if self._traffic.is_held_back:
                self._set_deadline(self._deadline + self._clock() - before)

    async def _prepare(self, page: Page) -> None:
        self._page = page
        await page.add_init_script(_watch())
        await self._traffic.intercept(page)
        self._set_deadline(self._clock() + self._timeout)

    def _set_deadline(self, when: float) -> None:
        self._deadline = when
        if not self._limit.expired():
            self._limit.reschedule(when + GRACE)

    async def _settle(self) -> Reading:
        traffic, reading, active_at = self._traffic, None, self._clock()
        while self._clock() < self._deadline:
            await asyncio.sleep(PROBE_INTERVAL)
            state = await self._ask("probe", self._deadline - self._clock())
            if state["changed"]:
                reading = None
                traffic.note_progress()
            if state["changed"] or state["busy"] or traffic.awaited:
                active_at = self._clock()
            quiet = self._clock() - max(active_at, traffic.active_at)
            if quiet < QUIET:
                continue
            if reading is None:
                reading = await self._read()
                has_text = reading.has_text
                if has_text and not reading.looks_unfinished:
                    return reading
            elif (has_text and quiet >= QUIET_WHEN_UNFINISHED) or (
                quiet >= QUIET_WHEN_IDLE and not (state["alive"] or traffic.under_way)
            ):
                return await self._read()
        traffic.troubles.doubts.append(
            f"It had not settled by render_timeout, {self._timeout:g} s."
        )
        traffic.note_unanswered()
        return await self._read()

    async def _read(self) -> Reading:
        session, limit = self._session, self._session.settings.max_page_size
        markup = await self._ask("markup", limit)
        if markup is None or len(body := str(markup).encode(errors="replace")) > limit:
            raise Refused(responses.too_large("max_page_size", limit))
        return Reading(
            *await session.readers.read(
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
