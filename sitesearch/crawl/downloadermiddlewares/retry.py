"""Tries a request again after a timeout, a lost connection or a temporary error status."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled, RequestRejected
from sitesearch.crawl.waiting import is_set_within
from sitesearch.policy import responses

FIRST_PAUSE = 0.2  # seconds before the first retry; it doubles for each further one
EXTRA_TRIES_WHEN_LIMITED = 3  # a 429 is about the crawler's speed, and says nothing of the page


class RetryMiddleware(Component):
    """Retries up to the site's `retries` times, on the statuses in RETRY_HTTP_CODES.

    It keeps Scrapy's meta keys `dont_retry` and `max_retry_times`.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._statuses = set(map(int, crawler.settings.getlist("RETRY_HTTP_CODES")))

    async def process_request(self, request: Request) -> None:
        tries = request.meta.get("retry_times", 0)
        if tries and await is_set_within(self.result.halted, FIRST_PAUSE * 2 ** (tries - 1)):
            raise RequestCancelled

    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status not in self._statuses:
            return response
        extra = EXTRA_TRIES_WHEN_LIMITED if response.status == 429 else 0
        return self._retry(request, responses.describe(response.status), extra) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        if isinstance(exception, RequestRejected) and exception.transient:
            return self._retry(request, "download failed")
        return None

    def _retry(self, request: Request, reason: str, extra: int = 0) -> Request | None:
        meta, stats = request.meta, self.crawler.stats
        allowed = meta.get("max_retry_times", self.context.settings.retries)
        if not allowed or meta.get("dont_retry"):
            return None
        if (tries := meta.get("retry_times", 0)) >= allowed + extra:
            stats.inc_value("retry/max_reached")
            return None
        stats.inc_value("retry/count")
        stats.inc_value(f"retry/reason_count/{reason}")
        return request.replace(meta={**meta, "retry_times": tries + 1})
