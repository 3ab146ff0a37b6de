"""The steps that a privileged crawl adds to the way of a page."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from msgspec.structs import replace
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.catalog.db.database import batches
from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.http.headers import location_of
from sitesearch.crawl.login.attempts import LoginAttempts
from sitesearch.crawl.login.errors import LoginFailed, LoginRefused
from sitesearch.crawl.login.oauth import OAuthClient
from sitesearch.crawl.members.confirmation import Confirmer
from sitesearch.crawl.members.monitor import LoginMonitor, State
from sitesearch.crawl.members.opened_pages import OpenedPages
from sitesearch.crawl.members.side_fetch import SideFetcher
from sitesearch.crawl.members.sorting import PageSorter
from sitesearch.model.fetch import FetchResult
from sitesearch.model.run import RunStatus
from sitesearch.policy import responses, sessions

if TYPE_CHECKING:
    from sitesearch.crawl.login.form_session import FormSession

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
        self.opened = OpenedPages(crawler, self._fetcher)
        self._form: FormSession | None = None
        if session and site.login:
            from sitesearch.crawl.login import form_session

            self._form = form_session.FormSession(
                crawler, site.login, session, self._fetcher, self.opened
            )
        self.monitor = LoginMonitor(crawler, self._fetcher, self._form, self.opened)
        self.confirmer = Confirmer(crawler, self.monitor, self.opened)
        self._first_login: asyncio.Future[None] | None = None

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

    async def finish(self) -> None:
        """Check the credentials once all pages are fetched, and before any is removed."""
        context, monitor = self.context, self.monitor
        if not self.result.halted.is_set():
            with self.halting_on_failure():
                await monitor.check_at_end()
            if monitor.check_page:
                for batch in batches(monitor.unchecked.take_ended(monitor.session_number)):
                    await context.buffer.commit()
                    self.result.counts.checked -= len(batch)
                    context.frontier.add_unchecked(list(batch))
                    await self.spider.scheduler.drained()
        if context.credentials.has_login and self.result.halt_status is not RunStatus.FAILED:
            is_cut_short = self.result.halted.is_set() or context.frontier.is_cut_short
            await self.opened.save(has_seen_all=context.full and not is_cut_short)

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
        as_fetched = replace(result)
        if entry.store:
            is_indexed = result.is_indexable and not self._fetcher.noindex(response, result)
            await self.sorter.sort(entry, result, is_indexed=is_indexed)
        as_fetched.private_reason = result.private_reason
        if as_fetched.parse_data and (
            comparison := result.parse_data and result.parse_data.comparison
        ):
            as_fetched.parse_data = replace(as_fetched.parse_data, comparison=comparison)
        if not (location_of(response) or await self._confirm(response, entry, as_fetched)):
            result.verdict, result.content = _UNCONFIRMED, None
        elif (actions := self.context.url_filter.actions) and result.parse_data:
            actions.add(result.parse_data.action_links)

    async def _confirm(self, response: Response, entry: FrontierEntry, result: FetchResult) -> bool:
        # A response that a user's middleware has made was not fetched with any session.
        number = response.meta.get("session_number", self.monitor.session_number)
        with self.halting_on_failure():
            return await self.confirmer.confirm(entry, result, number)
