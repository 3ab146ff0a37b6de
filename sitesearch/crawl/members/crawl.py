"""The steps that a privileged crawl adds to the way of a page."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, NoReturn

import msgspec
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.http.headers import location_of
from sitesearch.crawl.login.attempts import LoginAttempts
from sitesearch.crawl.login.errors import LoginFailed, LoginRefused, shown
from sitesearch.crawl.login.oauth import OAuthClient
from sitesearch.crawl.members.monitor import LoginMonitor, State
from sitesearch.crawl.members.side_fetch import SideFetcher
from sitesearch.crawl.members.sorting import PageSorter
from sitesearch.model.fetch import NOT_COMPARED, FetchResult
from sitesearch.model.verdict import Action
from sitesearch.policy import privacy, responses, sessions

if TYPE_CHECKING:
    from sitesearch.crawl.login.form_session import FormSession

logger = logging.getLogger(__name__)

# A page is fetched alone once this many sessions have ended around it. If one more ends, and then
# one that was begun for it, the page is what ends them.
ALONE_AFTER = 2
MAX_ENDING_PAGES = 20
_UNCONFIRMED = responses.failure(
    "It answered as if the crawler were logged out, and the login could not be checked."
)


class MembersCrawl(Component):
    """Stands in for `ResponseParser`, and sorts and confirms each result that it gives.

    A page that was fetched after its session had ended is queued again, and its methods then raise
    RequestCancelled. So they do if the login fails, which halts the run.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        site, session = self.context.settings, self.context.credentials.session
        self._parser, self._fetcher = self.spider.response_parser, SideFetcher(crawler)
        self.sorter = PageSorter(crawler, self._fetcher)
        self.oauth = session and site.oauth and OAuthClient(crawler, site.oauth, session)
        self._form: FormSession | None = None
        if session and site.login:
            from sitesearch.crawl.login import form_session

            self._form = form_session.FormSession(crawler, site.login, session, self._fetcher)
        self.monitor = LoginMonitor(crawler, self._fetcher, self._form)
        self._first_login: asyncio.Future[None] | None = None
        self._ending_pages = 0

    async def log_in(self) -> None:
        """Return once the run's first login is done."""
        self._first_login = self._first_login or asyncio.ensure_future(self._log_in())
        await asyncio.shield(self._first_login)

    async def _log_in(self) -> None:
        with self.halting_on_failure():
            if self.context.settings.auth:
                LoginAttempts(self.crawler).check_allowed()
            if self.oauth:
                await self.oauth.ensure_token()
            await self.monitor.start()

    @contextmanager
    def halting_on_failure(self) -> Iterator[None]:
        try:
            yield
        except (LoginFailed, LoginRefused) as error:
            self.result.fail(error.code, f"{error} Nothing was removed.")
            raise RequestCancelled from None

    async def is_page(self, response: Response, entry: FrontierEntry) -> bool:
        if location_of(response):
            # A redirect is confirmed first, since it is followed at once.
            result = self._fetcher.peek(response, entry.url)
            if not await self._confirm(response, entry, result):
                entry.set_result(_UNCONFIRMED)
                return False
        is_page = self._parser.is_page(response, entry)
        if not is_page and entry.result:
            await self._finish(response, entry, entry.result)
        return is_page

    async def parse(self, response: Response, entry: FrontierEntry) -> bool:
        if not entry.is_page or entry.is_parsed or (result := entry.result) is None:
            return False
        await self._parser.parse(response, entry)
        self._fetcher.note_action_links(result)
        await self._finish(response, entry, result)
        return result.is_indexable

    def asks_to_log_in(self, response: Response) -> bool:
        result = self._fetcher.peek(response, response.url)
        return sessions.asks_to_log_in(result, self.context.settings)

    async def has_session_ended(self, response: Response, number: int) -> bool:
        """Whether a sitemap or a feed was refused for want of a session, which is now renewed."""
        if not (self._form and self.asks_to_log_in(response)):
            return False
        with self.halting_on_failure():
            return await self.monitor.state_since(number, response.url) is State.ENDED

    async def _finish(self, response: Response, entry: FrontierEntry, result: FetchResult) -> None:
        as_fetched = msgspec.structs.replace(result)
        if entry.store:
            is_indexed = result.is_indexable and not self._fetcher.noindex(response, result)
            await self.sorter.sort(entry, result, is_indexed=is_indexed)
        as_fetched.private_reason = result.private_reason
        if not (location_of(response) or await self._confirm(response, entry, as_fetched)):
            result.verdict, result.content = _UNCONFIRMED, None
        elif (actions := self.context.url_filter.actions) and result.parse_data:
            actions.add(result.parse_data.action_links)

    async def _confirm(self, response: Response, entry: FrontierEntry, result: FetchResult) -> bool:
        """Whether the answer counts. It does not if it may be that of a session that had ended."""
        site, monitor = self.context.settings, self.monitor
        is_page = result.verdict.action is Action.INDEX
        if not self.context.credentials.has_login or entry.feed_html:
            return True
        if privacy.is_inconclusive(result):
            return True
        reason = result.private_reason or NOT_COMPARED
        is_private = is_page and not reason.startswith(NOT_COMPARED)
        if is_page:
            monitor.note_page(entry.url, is_private=is_private)
            earlier = entry.earlier_parse_data and entry.earlier_parse_data.comparison
            is_unchanged = not result.content or (
                earlier and earlier.member_digest == result.content.digest
            )
            # That a page is private proves no session, as it may be a notice that one has ended.
            if is_unchanged or (is_private and not self._form):
                return True
        asks = sessions.asks_to_log_in(result, site)
        has_lost = sessions.has_lost_access(result, entry.record, entry.earlier_parse_data, site)
        is_suspect = has_lost or (asks and bool(self._form))
        state = State.WORKS
        if is_suspect or self._form:
            # A response that a user's middleware has made was not fetched with any session.
            number = response.meta.get("session_number", monitor.session_number)
            with self.halting_on_failure():
                state = await monitor.state_since(number, entry.url if is_suspect else "")
                await self._act_on(state, entry, is_suspect=asks if self._form else is_suspect)
        is_loss = bool(entry.record and entry.record.eligible) and not is_page
        return not (state in (State.UNKNOWN, State.ENDED) and (is_suspect or is_loss))

    async def _act_on(self, state: State, entry: FrontierEntry, *, is_suspect: bool) -> None:
        if state is State.ENDED:
            if entry.lost_sessions <= ALONE_AFTER:
                self._fetch_again(entry, entry.lost_sessions + 1)
            self._note_ending_page(entry.url)
        elif state is State.UNPROVEN and is_suspect:
            # By the time that it is fetched alone, the crawl may have met a page that needs it.
            site = self.context.settings
            may_wait = self._form or not (site.access == "auto" or site.auth)
            if may_wait and entry.lost_sessions < ALONE_AFTER:
                self._fetch_again(entry, ALONE_AFTER)
            raise await self.monitor.refusal(entry.url)

    def _fetch_again(self, entry: FrontierEntry, lost_sessions: int) -> NoReturn:
        self.crawler.stats.inc_value("login/fetched_again")
        again = replace(
            entry,
            lost_sessions=lost_sessions,
            cookies=None,
            result=None,
            is_page=False,
            is_parsed=False,
            redirected=False,
        )
        entry.redirected = True
        if entry.answers:
            entry.answers.pop(entry.url, None)
        if lost_sessions >= ALONE_AFTER:
            self.spider.scheduler.add_alone(again)
        else:
            self.context.frontier.add_first(again)
        raise RequestCancelled

    def _note_ending_page(self, url: str) -> None:
        self._ending_pages += 1
        remedy = "If it logs out, add it to the site's deny rules."
        if self._ending_pages > MAX_ENDING_PAGES:
            raise LoginFailed(f"The session keeps ending, last after {shown(url)}. {remedy}")
        logger.warning("The session ends whenever %s is fetched. %s", shown(url), remedy)
