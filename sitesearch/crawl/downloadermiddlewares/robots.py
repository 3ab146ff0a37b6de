"""Obeys robots.txt."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from w3lib.encoding import html_to_unicode

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled, RequestRejected
from sitesearch.crawl.frontier.entry import Purpose, entry_of, purpose_of
from sitesearch.crawl.http.downloads import download_following_redirects
from sitesearch.model import address
from sitesearch.model.errors import ErrorCode
from sitesearch.model.verdict import Reason, Verdict
from sitesearch.policy import responses
from sitesearch.policy.robots import Robots

_BEFORE_RULES = (Purpose.ROBOTS, Purpose.LOGIN)  # robots.txt may itself be behind the login


class RobotsMiddleware(Component):
    """Every request to an origin of the site waits for that origin's robots.txt.

    A 4xx other than 429 means no rules. After a 5xx, a 429 or no answer nothing is fetched there,
    and if that is the site's own origin the run ends.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._loads: dict[str, asyncio.Future[Verdict | None]] = {}

    async def process_request(self, request: Request) -> None:
        purpose, url_filter = purpose_of(request), self.context.url_filter
        if purpose in _BEFORE_RULES or not url_filter.scope.on_host(request.url):
            return
        if (entry := entry_of(request)) and entry.is_exempt:
            return
        origin = address.split(request.url)[0]
        if origin not in url_filter.robots and (failure := await self.load(origin)):
            raise RequestRejected(failure)
        if purpose is not Purpose.NAMED_SEED and (verdict := url_filter.check_robots(request.url)):
            self.crawler.stats.inc_value("robotstxt/forbidden")
            raise RequestRejected(verdict)

    async def load(self, origin: str) -> Verdict | None:
        """Read the origin's rules into the URL filter, once. Returns the failure, if it failed."""
        if origin not in self._loads:
            self._loads[origin] = asyncio.ensure_future(self._read(origin))
        return await asyncio.shield(self._loads[origin])

    async def _read(self, origin: str) -> Verdict | None:
        url, text, stats = f"{origin}/robots.txt", "", self.crawler.stats
        stats.inc_value("robotstxt/request_count")
        try:
            response = await download_following_redirects(self, url, Purpose.ROBOTS)
        except RequestCancelled:
            return responses.failure("The crawl was stopping.")
        except RequestRejected as rejection:
            if rejection.verdict.reason is not Reason.REDIRECT:  # a loop counts as no file
                return self._fail(origin, rejection.verdict.evidence)
        else:
            self.result.site_answered = True
            stats.inc_value("robotstxt/response_count")
            stats.inc_value(f"robotstxt/response_status_count/{response.status}")
            if response.status >= 500 or response.status == 429:
                answer = responses.describe(response.status)
                return self._fail(origin, f"The server answered {answer}.")
            if response.status < 300:
                text = html_to_unicode("text/plain; charset=utf-8", response.body)[1]
        self.context.url_filter.robots[origin] = Robots(text, self.context.settings.robots_agent)
        return None

    def _fail(self, origin: str, cause: str) -> Verdict:
        evidence = f"{origin}/robots.txt could not be read. {cause}"
        if origin == self.context.url_filter.scope.origin and not self.context.dry_run:
            self.result.fail(
                ErrorCode.ROBOTS_TXT_FAILED,
                f"{evidence} Nothing may be fetched until that file is read, and nothing was "
                f"removed. {responses.when_to_crawl_again(cause)}",
            )
        return responses.failure(evidence)
