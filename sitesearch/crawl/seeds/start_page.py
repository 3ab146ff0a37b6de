"""The start page, by which a run judges whether the site is up."""

import asyncio
from typing import Any

from scrapy.crawler import Crawler

from sitesearch.catalog.sites import sites
from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.result import StartPageCheck
from sitesearch.extract.sniff import ContentKind
from sitesearch.model.errors import ErrorCode
from sitesearch.model.fetch import FetchResult, StartPage
from sitesearch.model.run import Problem
from sitesearch.model.verdict import Reason
from sitesearch.policy import responses
from sitesearch.policy.scope import Scope

SEED_FILE_KINDS = (ContentKind.SITEMAP, ContentKind.FEED)
FAILURES_BEFORE_CHECK = 20  # in a row
_REMEDIES = {
    Reason.GONE: "Check the address.",
    Reason.FORBIDDEN: "Let the crawler in: allow-list what `sitesearch user-agent {url}` prints, "
    "or give it a login with the login, oauth, auth, headers or cookies setting.",
    Reason.ROBOTS_TXT: 'Allow the user agent "SiteSearchBot" in robots.txt.',
    Reason.REDIRECT: "Mend the redirects, or start from another address.",
    Reason.FETCH_FAILED: "{again}",
}


class StartPageFetcher(Component):
    """Fetches the start page for the spider, and again whenever the site seems to be down."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._last_hop: asyncio.Future[FrontierEntry] | None = None
        self._one_at_a_time = asyncio.Lock()
        self._failures = 0
        self._health_check: asyncio.Future[None] | None = None

    async def fetch(self, *, store: bool) -> FetchResult | None:
        """The result at the end of the start page's redirects, or None if the run has halted.

        With `store`, it is crawled as a page, and counts as the evidence that the site is up.
        """
        entry = await self._fetch_first_that_works(store)
        if entry is None or (page := entry.result) is None:
            return None
        if page.kind in SEED_FILE_KINDS:  # which stands for its whole host
            self.result.whole_host = True
            self.context.url_filter.scope = Scope(self.context.settings.url, whole_host=True)
        if store:
            self._note_check(entry, page)
        return page

    async def recheck(self) -> None:
        """Look at the start page before anything is removed, to see whether the site is well."""
        if self.result.start_problem:
            return
        entry = await self._fetch_first_that_works(store=False, is_recheck=True)
        if entry is None or (page := entry.result) is None:
            return
        if "links" not in self.context.settings.sources and _fault(page):
            with self.context.catalog.read() as connection:
                if sites.start_page(connection, self.context.site.id) is None:
                    return  # a site that is read from its sitemaps or feeds needs no start page
        self._note_check(entry, page)

    def _note_check(self, entry: FrontierEntry, page: FetchResult) -> None:
        message = _describe_failure(entry, page)
        problem = Problem(ErrorCode.START_PAGE_FAILED, message) if message else None
        seen = None if problem else _as_start_page(entry, page)
        self.result.start_page = StartPageCheck((*entry.via, entry.url), problem, seen)
        if _is_site_down(page):
            self.result.fail(ErrorCode.START_PAGE_FAILED, f"{message} Nothing was removed.")

    def note_answer(self, entry: FrontierEntry) -> None:
        """The spider calls this for every page that it has dealt with."""
        if entry.is_start and not entry.redirected and self._last_hop and not self._last_hop.done():
            self._last_hop.set_result(entry)
        if (page := entry.result) is None:
            return
        self._failures = self._failures + 1 if page.verdict.reason is Reason.FETCH_FAILED else 0
        doubtful = self._failures >= FAILURES_BEFORE_CHECK or page.status == 503
        checking = self._health_check and not self._health_check.done()
        if doubtful and not (checking or entry.is_start or self.context.dry_run):
            self._failures = 0
            self._health_check = asyncio.ensure_future(self._halt_if_down())

    async def _halt_if_down(self) -> None:
        entry = await self._fetch_first_that_works(store=False)
        if entry and entry.result and entry.result.verdict.reason is Reason.FETCH_FAILED:
            message = _describe_failure(entry, entry.result)
            if not entry.result.verdict.evidence.startswith(responses.THE_PROXY):
                message = f"The site has stopped answering. {message}"
            self.result.fail(ErrorCode.START_PAGE_FAILED, message)

    async def _fetch_first_that_works(
        self, store: bool, is_recheck: bool = False
    ) -> FrontierEntry | None:
        """A start URL such as /docs is tried as the folder /docs/, and then as it was typed."""
        entry = None
        async with self._one_at_a_time:
            for url in self.context.url_filter.scope.starts:
                first = FrontierEntry(url, store=store, is_start=True, is_recheck=is_recheck)
                first.answers = {} if is_recheck else None
                entry = await self._fetch(first)
                if not (entry and entry.result) or _fault(entry.result) in (
                    None,
                    Reason.FETCH_FAILED,
                ):
                    break
        return entry

    async def _fetch(self, entry: FrontierEntry) -> FrontierEntry | None:
        last_hop = self._last_hop = asyncio.get_running_loop().create_future()
        if entry.store:
            self.context.frontier.mark_seen(entry.url)
        self.context.frontier.add_first(entry)
        drained = asyncio.ensure_future(self.spider.scheduler.drained())
        either: list[asyncio.Future[Any]] = [last_hop, drained]
        try:
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        finally:
            drained.cancel()
        return last_hop.result() if last_hop.done() else None


def _as_start_page(entry: FrontierEntry, page: FetchResult) -> StartPage:
    known = page.content or (entry.record if page.parse_data else None)
    return StartPage(
        url=entry.url,
        title=known.title if known else "",
        soft_error_hash=known.soft_error_hash if known else "",
        links=page.parse_data.links if page.parse_data else (),
        noindex=page.verdict.reason is Reason.NOINDEX,
    )


def _describe_failure(entry: FrontierEntry, page: FetchResult) -> str:
    """Empty if the start page is well."""
    if not (fault := _fault(page)):
        return ""
    first = (*entry.via, entry.url)[0]
    if fault is Reason.OFF_SITE:
        return (
            f"The start page {first} redirects to {entry.url}, outside the site. If the site "
            "has moved there, crawl that address. If it is a login page, give the crawler a login."
        )
    route = f", which leads to {entry.url}," if entry.via else ""
    again = responses.when_to_crawl_again(page.verdict.evidence)
    remedy = _REMEDIES[fault].format(url=first, again=again)
    return f"The start page {first}{route} failed. {page.verdict.evidence} {remedy}"


def _is_site_down(page: FetchResult) -> bool:
    """A 500 may be that page's own. No answer, or an overloaded server, is the whole site's."""
    down = page.status in responses.TRANSIENT - {500} or not page.status
    return down and _fault(page) is Reason.FETCH_FAILED


def _fault(page: FetchResult) -> Reason | None:
    if page.verdict is responses.EMPTY_RESPONSE:
        return Reason.FETCH_FAILED
    reason = page.verdict.reason
    return reason if reason in _REMEDIES or reason is Reason.OFF_SITE else None
