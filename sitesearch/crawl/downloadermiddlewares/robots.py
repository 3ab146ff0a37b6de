"""Obeys robots.txt."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from w3lib.encoding import html_to_unicode

from sitesearch.crawl.fetching import fetch
from sitesearch.crawl.session import Component
from sitesearch.crawl.visit import Abandoned, Purpose, Refused, purpose_of
from sitesearch.model import address
from sitesearch.model.run import RunStatus
from sitesearch.model.verdict import Reason, Verdict
from sitesearch.policy import responses
from sitesearch.policy.robots import Robots


class RobotsMiddleware(Component):
    """Every request to an origin of the site waits for that origin's robots.txt.

    A 4xx other than 429 means no rules. After a 5xx, a 429 or no answer nothing is fetched there,
    and if that is the site's own origin the run ends.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._loads: dict[str, asyncio.Future[Verdict | None]] = {}

    async def process_request(self, request: Request) -> None:
        purpose, gate = purpose_of(request), self.session.gate
        if purpose is Purpose.ROBOTS or not gate.scope.on_host(request.url):
            return
        origin = address.split(request.url)[0]
        if origin not in gate.robots and (failure := await self.load(origin)):
            raise Refused(failure)
        if purpose is not Purpose.NAMED_LISTING and (verdict := gate.check_robots(request.url)):
            raise Refused(verdict)

    async def load(self, origin: str) -> Verdict | None:
        """Read the origin's rules into the gate, once. Returns the failure, if that failed."""
        if origin not in self._loads:
            self._loads[origin] = asyncio.ensure_future(self._read(origin))
        return await asyncio.shield(self._loads[origin])

    async def _read(self, origin: str) -> Verdict | None:
        url, text = f"{origin}/robots.txt", ""
        try:
            response = await fetch(self.crawler, url, Purpose.ROBOTS)
        except Abandoned:
            return responses.failure("The crawl was stopping.")
        except Refused as refusal:
            if refusal.verdict.reason is not Reason.REDIRECT:  # a loop counts as no file
                return self._fail(origin, refusal.verdict.evidence)
        else:
            self.session.reached = True
            if response.status >= 500 or response.status == 429:
                return self._fail(
                    origin, f"The server answered {responses.describe(response.status)}."
                )
            text = html_to_unicode("text/plain; charset=utf-8", response.body)[1]
        self.session.gate.robots[origin] = Robots(text, self.session.settings.robots_agent)
        return None

    def _fail(self, origin: str, cause: str) -> Verdict:
        evidence = f"{origin}/robots.txt could not be read. {cause}"
        if origin == self.session.gate.scope.origin and not self.session.rehearsal:
            self.session.halt(
                RunStatus.FAILED,
                f"{evidence} Without it nothing may be fetched, and nothing was removed. "
                "Crawl again once the site answers.",
            )
        return responses.failure(evidence)
