"""Keeps the site's delay, Crawl-delay and Retry-After, and backs off when it is overloaded."""

import asyncio
import time

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.context import retry_after_message
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.frontier.entry import entry_of, is_tab_closed
from sitesearch.crawl.http.headers import header
from sitesearch.crawl.http.redaction import without_secrets
from sitesearch.crawl.waiting import is_set_within
from sitesearch.model.errors import ErrorCode
from sitesearch.policy import responses
from sitesearch.policy.throttle import Throttle

LONGEST_WAIT = 300.0  # asked to wait longer, the run ends, and a later one goes on
LONGEST_RETRY_AFTER = 86400.0


class ThrottleMiddleware(Component):
    """A 429 or a 503 slows every request to the site, and not only the one that got it."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._throttle = Throttle()
        self._queue = asyncio.Lock()

    def process_request(self, request: Request) -> None:
        # The download handler waits, just before it sends. DOWNLOAD_DELAY and AutoThrottle queue
        # requests after this point, and could let go of several that had waited here at once.
        request.meta["wait_for_throttle"] = self._wait

    def process_response(self, request: Request, response: Response) -> Response:
        sent_at = request.meta.get("sent_at")
        if sent_at is not None and self.context.url_filter.scope.on_host(request.url):
            if response.status not in responses.OVERLOADED:
                self._throttle.note_success()
            elif not self._back_off(request, response, sent_at):
                request.meta["dont_retry"] = True
        return response

    async def wait_for_turn(self) -> None:
        """Return when the site may get its next request, which another process is to send."""
        await self._wait(Request(self.context.settings.url))

    async def _wait(self, request: Request) -> None:
        if self.context.url_filter.scope.on_host(request.url):
            async with self._queue:
                while not is_tab_closed(request) and (
                    seconds := self._throttle.wait(time.monotonic(), self._delay())
                ):
                    if await is_set_within(self.result.halted, seconds):
                        raise RequestCancelled
        if is_tab_closed(request):
            raise RequestCancelled
        request.meta["sent_at"] = time.monotonic()

    def _delay(self) -> float:
        asked = (robots.crawl_delay for robots in self.context.url_filter.robots.values())
        return max(self.context.settings.delay, *asked, 0)

    def _back_off(self, request: Request, response: Response, sent_at: float) -> bool:
        """Slow down, or end the run. Returns whether the request is worth a retry in this run."""
        entry = entry_of(request)
        self.crawler.stats.inc_value("throttle/overloaded")
        asked = responses.retry_after(header(response, "Retry-After"), time.time())
        if asked and self.context.dry_run:
            return False
        # One page that is closed for long does not close its site: the start page is asked next.
        if asked > LONGEST_WAIT and response.status == 503 and entry and not entry.is_start:
            return False
        self._throttle.note_overload(time.monotonic(), sent_at, response.status, asked)
        if asked > LONGEST_WAIT:
            until = self.result.not_before = time.time() + min(asked, LONGEST_RETRY_AFTER)
            url = without_secrets(request.url)  # the service logs this, and a feed may have a key
            answer = f"{url} answered {responses.describe(response.status)}."
            self.result.fail(ErrorCode.RETRY_AFTER, f"{answer} {retry_after_message(until)}")
        return asked <= LONGEST_WAIT
