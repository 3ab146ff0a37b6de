"""Keeps a logged-in crawl from missing the pages and links that only guests get."""

from dataclasses import replace

import msgspec
from scrapy.crawler import Crawler

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.frontier.entry import FrontierEntry, Identity
from sitesearch.crawl.http.headers import header_values
from sitesearch.crawl.members.side_fetch import MAX_HOPS, SideAnswer, SideFetcher
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import Reason
from sitesearch.policy import privacy
from sitesearch.policy.actions import is_login_address
from sitesearch.policy.directives import read_directives


class GuestPages(Component):
    """A guest is a visitor with no credentials."""

    def __init__(self, crawler: Crawler, fetcher: SideFetcher) -> None:
        super().__init__(crawler)
        self._fetcher = fetcher

    def add_links(self, result: FetchResult, guest: SideAnswer) -> None:
        """Add to a member's page the links of the guest's version, which must have been read."""
        own, theirs, response = result.parse_data, guest.result.parse_data, guest.response
        if not (own and response):
            return
        links, target = links_for_member(guest.result), guest.result.verdict.target
        # A query is apt to name the page that the guest came from, and so to differ for each.
        if target and "?" not in target and not is_login_address(target):
            links += filter(self.context.url_filter.scope.on_host, [target])
        tags, headers = theirs.robots if theirs else (), header_values(response, "X-Robots-Tag")
        if links and read_directives(tags, headers, self.context.settings.robots_agent).follow:
            merged = tuple(dict.fromkeys([*own.links, *links]))
            result.parse_data = msgspec.structs.replace(own, links=merged)

    async def take_over(self, entry: FrontierEntry, guest: SideAnswer) -> None:
        """If guests get a page where the member was redirected, have the crawl fetch it as one.

        It then raises RequestCancelled, so that the redirect is followed but not stored.
        """
        record = entry.record
        if privacy.is_inconclusive(guest.result):
            is_wanted = bool(record and record.eligible and not record.private_reason)
        else:
            is_wanted = guest.entry.is_page and (await self._fetcher.read(guest)).is_indexable
        if not is_wanted or await self._leads_back(entry.url):
            return
        as_guest = replace(
            entry,
            identity=Identity.ANONYMOUS,
            anonymous=guest if guest.result.is_indexable else None,
            is_start=False,  # the site's health is judged by where the member is sent
            cookies=None,
            earlier_parse_data=None,
            result=None,
            is_page=False,
            is_parsed=False,
            redirected=False,
        )
        self.context.frontier.add_first(as_guest)
        as_guest.stored_parse_data = None  # which may be that of the member's version
        raise RequestCancelled

    async def _leads_back(self, url: str) -> bool:
        """Whether the member gets the page after all, having been sent away only for a cookie."""
        answer = await self._fetcher.fetch(url, Identity.MEMBER)
        for _ in range(MAX_HOPS):
            if not answer.result.verdict.target:
                break
            answer = await self._fetcher.follow(answer)
        result = await self._fetcher.read(answer)
        return result.url == url and result.is_indexable


def sends_member_away(entry: FrontierEntry, result: FetchResult) -> bool:
    """Whether the crawler's credentials got a redirect, other than one that asks to log in."""
    verdict = result.verdict
    is_redirect = verdict.reason is Reason.REDIRECT and bool(verdict.target)
    return (
        is_redirect and entry.identity is Identity.MEMBER and not is_login_address(verdict.target)
    )


def links_for_member(guest: FetchResult) -> list[str]:
    """Return those links of a guest's page that the crawler may follow while it is logged in."""
    if guest.parse_data is None:
        return []
    acting = set(guest.parse_data.action_links)
    return [u for u in guest.parse_data.links if not (u in acting or is_login_address(u))]
