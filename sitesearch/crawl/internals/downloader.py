"""Scrapy's downloader, changed so that a request that replaces another keeps its place."""

from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.http import Response
from twisted.internet.defer import Deferred

from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import ENTRY_KEY, entry_of
from sitesearch.policy import responses

_INHERITED = (ENTRY_KEY, "fetch_purpose", "identity", "browser_headers", "tab_closed", "depth")
_DIVERTED = responses.failure("A downloader middleware sent another request in its place.")


class SiteDownloader(Downloader):
    """A middleware may return a new `Request` that lacks the meta of the one that it was given.

    No middleware is called between that and the scheduler, so the meta is put back here.
    """

    def fetch(self, request: Request, spider: Any = None) -> "Deferred[Response | Request]":
        return super().fetch(request).addCallback(self._carry_over, request)

    def _carry_over(self, outcome: Response | Request, request: Request) -> Response | Request:
        if not isinstance(outcome, Request):
            return outcome
        is_same_page = outcome.method == request.method and outcome.callback in (
            None,
            request.callback,
        )
        if entry_of(request) and not is_same_page:  # such as a login, whose answer is not the page
            outcome.meta.pop(ENTRY_KEY, None)
            self.crawler.engine.crawl(outcome)
            raise RequestRejected(_DIVERTED)
        outcome.meta.update({key: request.meta[key] for key in _INHERITED if key in request.meta})
        outcome.callback, outcome.errback = request.callback, request.errback
        return outcome
