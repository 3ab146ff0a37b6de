"""Logging in by a site's form, with or without the browser, and seeing whether it has worked."""

from collections.abc import Sequence

from scrapy.crawler import Crawler

from sitesearch.catalog.urls import pages
from sitesearch.crawl.component import Component
from sitesearch.crawl.login.attempts import MAX_REFUSALS, LoginAttempts
from sitesearch.crawl.login.errors import (
    IF_CLOSED_FOR_GOOD,
    LoginFailed,
    LoginRefused,
    NeedsBrowser,
    opens_nothing,
    shown,
)
from sitesearch.crawl.login.form import FormLogin, FormOutcome
from sitesearch.crawl.login.session import Session
from sitesearch.crawl.members.check_page import CheckPage, Search, find_check_page
from sitesearch.crawl.members.opened_pages import OpenedPages
from sitesearch.crawl.members.side_fetch import SideFetcher
from sitesearch.model.site import Login
from sitesearch.policy.actions import why_it_acts

_STORED_CANDIDATES = 3


class FormSession(Component):
    """Begins the run's sessions, and knows the page by which each can be checked."""

    def __init__(
        self,
        crawler: Crawler,
        login: Login,
        session: Session,
        fetcher: SideFetcher,
        opened: OpenedPages,
    ) -> None:
        super().__init__(crawler)
        self._login, self._session, self._fetcher = login, session, fetcher
        self._attempts, self._opened = LoginAttempts(crawler), opened
        self._uses_browser = login.browser or bool(login.hosts)
        self._has_scripts = False

    async def log_in(
        self, known: CheckPage | None = None, candidates: Sequence[str] = ()
    ) -> CheckPage | None:
        """Begin a new session, and return its check page if one is found.

        `known` is that of the last session, and `candidates` are further URLs to try. Raises
        LoginFailed or LoginRefused.
        """
        async with self._attempts.one_run_at_a_time():
            self._attempts.check_allowed()
            self._uses_browser |= self._attempts.record.needs_browser
            is_first = not self._session.number
            try:
                return await self._attempt(known, candidates)
            except LoginRefused as refusal:
                may_try = is_first and self._attempts.record.refusals < MAX_REFUSALS
                if self._uses_browser or not (self._has_scripts and may_try):
                    raise
                # The form may be in the page's HTML, and still need a script to complete it.
                self._uses_browser = True
                try:
                    return await self._attempt(known, candidates, is_second=True)
                except LoginFailed:
                    raise refusal from None

    async def refuse(self, cause: str, count: int = 1, remedy: str = "") -> LoginRefused:
        """Record that the login was refused, and return the error to raise."""
        variables = " and ".join(dict.fromkeys(self._login.fields.values()))
        error = LoginRefused(f"The login was refused. {cause} Check {variables}. {remedy}".strip())
        await self._attempts.note_refusal(str(error), count)
        return error

    async def _attempt(
        self, known: CheckPage | None, candidates: Sequence[str], *, is_second: bool = False
    ) -> CheckPage | None:
        self.crawler.stats.inc_value("login/attempts")
        try:
            outcome = await self._send_form()
        except LoginRefused as refusal:
            raise await self.refuse(str(refusal)) from None
        self._session.begin(outcome.state)
        if not (known and await known.works(self._fetcher)):
            known = await self._verify(outcome, candidates)
        await self._attempts.note_success(needs_browser=is_second)
        return known

    async def _send_form(self) -> FormOutcome:
        no_form = None
        if not self._uses_browser:
            form = FormLogin(self.crawler, self._session)
            try:
                return await form.log_in(self._login.url)
            except NeedsBrowser as error:
                no_form, self._uses_browser = error, True
            finally:
                self._has_scripts = form.has_scripts
        from sitesearch.crawl.login.browser import BrowserLogin

        try:
            return await BrowserLogin(self.crawler, self._session).log_in(self._login.url)
        except LoginFailed as error:
            if no_form and str(error) != str(no_form):
                raise LoginFailed(f"Without its scripts, {no_form} {error}") from None
            raise

    async def _verify(self, outcome: FormOutcome, candidates: Sequence[str]) -> CheckPage | None:
        """Find a page that the session opens. Without one, only a sign of refusal is a refusal."""
        check, stored = self._login.check, self._stored_candidates()
        if check:
            search = await find_check_page(self._fetcher, [check], [check])
        else:
            scope, landing = self.context.url_filter.scope, outcome.landing
            # An address with a query may be a step of the login that must not be repeated.
            named = [url for url in (landing, self._login.url) if scope.trusts(url)]
            named = [url for url in named if "?" not in url and not why_it_acts(url)]
            urls = [*stored, *candidates, *named[:1], scope.starts[0], *named]
            search = await find_check_page(self._fetcher, urls, named)
        # A failed attempt may change a page too, as by a message or a captcha.
        found = search.found
        is_sure = found and (check or found.is_reliable or found.as_member.offers_logout)
        if is_sure or (found and not outcome.doubt):
            return found
        if outcome.doubt:
            raise await self.refuse(outcome.doubt)
        if not search.has_failed:
            await self._raise_if_refused(search)
        if check:
            raise LoginFailed(f"login.check, {shown(check)}, could not be fetched.")
        return None

    async def _raise_if_refused(self, search: Search) -> None:
        if check := self._login.check:
            raise await self.refuse(
                f"login.check, {shown(check)}, is the same with it as without it."
            )
        self._opened.lost.clear()
        self._opened.note_search_in_vain(search.answers)
        if url := self._opened.proof_of_refusal:
            raise await self.refuse(opens_nothing(url), remedy=IF_CLOSED_FOR_GOOD)

    def _stored_candidates(self) -> list[str]:
        if not self._opened.is_unknown:
            return self._opened.urls
        with self.context.catalog.read() as connection:
            return pages.sample_indexed(connection, self.context.site.id, _STORED_CANDIDATES)
