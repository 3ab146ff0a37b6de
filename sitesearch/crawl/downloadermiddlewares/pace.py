"""Keeps the site's delay, Crawl-delay and Retry-After, and tries failed requests again."""

import asyncio
import time
from contextlib import suppress

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.fetching import header
from sitesearch.crawl.session import Component
from sitesearch.crawl.summary import asked_to_wait
from sitesearch.crawl.visit import Abandoned, Refused, is_unwanted_now, lead_of
from sitesearch.model.run import RunStatus
from sitesearch.policy import responses
from sitesearch.policy.throttle import Throttle

FIRST_RETRY_PAUSE = 0.2
EXTRA_TRIES_WHEN_LIMITED = 3  # a 429 is about us and not about the page, so the page is worth more
LONGEST_WAIT = 300.0  # asked to wait longer, the run ends, and a later one goes on
LONGEST_RETRY_AFTER = 86400.0


class PaceMiddleware(Component):
    """A 429 or a 503 slows every request to the site, and not only the one that got it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._pace = Throttle()
        self._queue = asyncio.Lock()

    async def process_request(self, request: Request) -> None:
        session = self.session
        if tries := request.meta.get("retry_times", 0):
            await self._sleep(FIRST_RETRY_PAUSE * 2 ** (tries - 1))
        if session.gate.scope.on_host(request.url):
            async with self._queue:
                while not is_unwanted_now(request) and (
                    wait := self._pace.wait(time.monotonic(), self._delay())
                ):
                    await self._sleep(wait)
        if is_unwanted_now(request):
            raise Abandoned
        request.meta["sent_at"] = time.monotonic()

    def process_response(self, request: Request, response: Response) -> Request | Response:
        sent_at, status = request.meta.get("sent_at"), response.status
        if sent_at is not None and self.session.gate.scope.on_host(request.url):
            if status not in responses.OVERLOADED:
                self._pace.answered()
            elif not self._slow_down(request, response, sent_at):
                return response
        if status not in responses.TRANSIENT:
            return response
        return self._retry(request, EXTRA_TRIES_WHEN_LIMITED if status == 429 else 0) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, Refused) and exception.transient:
            return self._retry(request)
        return None

    def _delay(self) -> float:
        asked = (robots.crawl_delay for robots in self.session.gate.robots.values())
        return max(self.session.settings.delay, *asked, 0)

    def _slow_down(self, request: Request, response: Response, sent_at: float) -> bool:
        """Returns whether the request is worth making again in this run."""
        session, lead = self.session, lead_of(request)
        self.crawler.stats.inc_value("pace/overloaded")
        asked = responses.retry_after(header(response, "Retry-After"), time.time())
        if asked and session.rehearsal:
            return False
        # One page that is closed for long does not close its site: the start page is asked next.
        if asked > LONGEST_WAIT and response.status == 503 and lead and not lead.start:
            return False
        self._pace.overloaded(time.monotonic(), sent_at, response.status, asked)
        if asked > LONGEST_WAIT:
            session.not_before = time.time() + min(asked, LONGEST_RETRY_AFTER)
            answer = f"{request.url} answered {responses.describe(response.status)}."
            session.halt(RunStatus.FAILED, f"{answer} {asked_to_wait(session.not_before)}")
        return asked <= LONGEST_WAIT

    def _retry(self, request: Request, extra: int = 0) -> Request | None:
        tries, allowed = request.meta.get("retry_times", 0), self.session.settings.retries
        if not allowed or tries >= allowed + extra:
            return None
        self.crawler.stats.inc_value("pace/retried")
        return request.replace(meta={**request.meta, "retry_times": tries + 1})

    async def _sleep(self, seconds: float) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self.session.halted.wait(), seconds)
            raise Abandoned
