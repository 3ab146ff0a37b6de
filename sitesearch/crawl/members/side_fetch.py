"""Fetching a page beside the crawl, to see what it is like with other credentials or with none."""

import time
from dataclasses import dataclass

from msgspec.structs import replace
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import ENTRY_KEY, FrontierEntry, Identity
from sitesearch.crawl.http.downloads import download
from sitesearch.crawl.http.headers import (
    body_digest,
    crawler_directives,
    header_values,
    linked_pages,
)
from sitesearch.extract.packing import unpack_links
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import INDEXED, Action, Verdict
from sitesearch.policy import responses
from sitesearch.policy.actions import is_login_address, links_that_act
from sitesearch.policy.directives import read_directives

MAX_HOPS = 4
MAX_DEAD_ENDS = 1000


@dataclass(frozen=True)
class SideAnswer:
    """How a URL answered. `result` has content only once `SideFetcher.read` has parsed it."""

    entry: FrontierEntry
    result: FetchResult
    response: Response | None

    @property
    def digest(self) -> str:
        """A hash that is the same for two answers when they would give the same result."""
        if self.response and self.entry.is_page:
            response, url = self.response, self.entry.url
            in_headers = crawler_directives(response, url) + linked_pages(response, url)
            return body_digest(response, in_headers)
        verdict = self.result.verdict
        return f"{verdict.reason} {self.result.status} {verdict.target.partition('?')[0]}"


class SideFetcher(Component):
    """Its requests pass the downloader middlewares, and so are as polite as the crawl's own.

    Their answers are parsed like any page, and reach neither the spider nor the catalog.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._dead_ends: set[str] = set()  # targets of redirects that did not lead back

    async def fetch(self, url: str, identity: Identity, *, is_exempt: bool = False) -> SideAnswer:
        """Make one request. Raises RequestCancelled."""
        return await self._download(_entry(url, identity, is_exempt))

    async def fetch_anonymously(self, url: str) -> SideAnswer:
        """Fetch a page as a visitor does, whom it may send away for a cookie and then let in."""
        first = own = answer = await self.fetch(url, Identity.ANONYMOUS)
        away = first.result.verdict.target.partition("?")[0]
        for _ in range(MAX_HOPS):
            target, status = answer.result.verdict.target, answer.result.status
            if status not in responses.TEMPORARY_REDIRECTS or not target:
                break
            if target != url and (is_login_address(target) or away in self._dead_ends):
                break
            answer = await self.follow(answer)
            own = answer if answer.entry.url == url else own
        is_dead_end = away and own is first and answer.result.verdict.action is not Action.KEEP
        if is_dead_end and len(self._dead_ends) < MAX_DEAD_ENDS:
            self._dead_ends.add(away)
        return own

    async def follow(self, answer: SideAnswer) -> SideAnswer:
        """Fetch the target of a redirect, with the cookies that its chain has set."""
        earlier = answer.entry
        entry = _entry(answer.result.verdict.target, earlier.identity, earlier.is_exempt)
        entry.cookies = earlier.cookies
        return await self._download(entry)

    async def read(self, answer: SideAnswer) -> FetchResult:
        """Parse the answer, in a browser if it needs one, and apply its robots directives."""
        result, response = answer.result, answer.response
        if response and answer.entry.is_page:
            await self.spider.response_parser.parse(response, answer.entry)
            self.note_action_links(result)
            if result.verdict.action is Action.INDEX:
                result.verdict = self.noindex(response, result) or result.verdict
        return result

    def note_action_links(self, result: FetchResult) -> None:
        """Put in a page's parse data the links whose text says that they log out or act."""
        if self.context.url_filter.actions and result.content and result.parse_data:
            found = links_that_act(unpack_links(result.content.links))
            found = tuple(dict.fromkeys([*result.parse_data.action_links, *found]))
            result.parse_data = replace(result.parse_data, action_links=found)

    def noindex(self, response: Response, result: FetchResult) -> Verdict | None:
        tags = result.parse_data.robots if result.parse_data else ()
        headers = header_values(response, "X-Robots-Tag")
        return read_directives(tags, headers, self.context.settings.robots_agent).noindex

    def peek(self, response: Response, url: str) -> FetchResult:
        """What the status of a response says, without following its redirect."""
        return self._answer(_entry(url, Identity.MEMBER, False), response).result

    async def _download(self, entry: FrontierEntry) -> SideAnswer:
        self.crawler.stats.inc_value(f"members/requests/{entry.identity.name.lower()}")
        request = Request(entry.url, meta={ENTRY_KEY: entry, "verbatim_url": True})
        try:
            return self._answer(entry, await download(self, request))
        except RequestRejected as rejection:
            return SideAnswer(entry, entry.set_result(rejection.verdict), None)

    def _answer(self, entry: FrontierEntry, response: Response) -> SideAnswer:
        entry.is_page = self.spider.response_parser.is_page(response, entry)
        return SideAnswer(entry, entry.result or entry.set_result(INDEXED), response)


def _entry(url: str, identity: Identity, is_exempt: bool) -> FrontierEntry:
    return FrontierEntry(
        url,
        follow=False,
        store=False,
        request=Request(url, meta={"dont_redirect": True}),
        answers={},
        identity=identity,
        is_side_fetch=True,
        is_exempt=is_exempt,
        requested_at=time.time(),
    )
