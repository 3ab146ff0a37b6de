"""Sees to it that no answer counts which the site gave after the crawler's login had ended."""

import asyncio
from collections import Counter
from enum import Enum, auto
from typing import TYPE_CHECKING

from scrapy.crawler import Crawler

from sitesearch.catalog.urls import pages
from sitesearch.crawl.component import Component
from sitesearch.crawl.internals import engine
from sitesearch.crawl.login.attempts import MAX_REFUSALS, LoginAttempts
from sitesearch.crawl.login.errors import IF_CLOSED_FOR_GOOD, LoginRefused, opens_nothing
from sitesearch.crawl.members.check_page import CheckPage, Search, find_check_page
from sitesearch.crawl.members.opened_pages import OpenedPages
from sitesearch.crawl.members.side_fetch import SideFetcher
from sitesearch.crawl.members.unchecked import UncheckedAnswers
from sitesearch.model import address

if TYPE_CHECKING:
    from sitesearch.crawl.login.form_session import FormSession

MAX_WAIT = 1.0  # seconds for which answers wait for others to share one check with
_INTERVAL = 0.02
# The numbers of pages that are tried as the check page.
_SAMPLE_SIZE, _PER_FOLDER, _MAX_STORED, _MAX_NEW, _MAX_NEW_TRIED = 8, 3, 5, 4, 16


class State(Enum):
    """What a check has shown about the login that some answers were fetched with."""

    WORKS = auto()
    ENDED = auto()  # and a new session has begun
    UNKNOWN = auto()  # the check itself failed
    UNPROVEN = auto()  # no page has been found to which the login makes any difference


class LoginMonitor(Component):
    """Fetches the check page after a batch of answers, and logs in again if the session has ended.

    `form` is None for credentials that cannot be renewed, such as a cookie from the environment.
    """

    def __init__(
        self,
        crawler: Crawler,
        fetcher: SideFetcher,
        form: "FormSession | None",
        opened: OpenedPages,
    ) -> None:
        super().__init__(crawler)
        self._fetcher, self._form, self._opened = fetcher, form, opened
        self.unchecked = UncheckedAnswers()
        self._session = self.context.credentials.session
        self.check_page: CheckPage | None = None
        self.is_logged_in = asyncio.Event()  # not set while a new session is being begun
        self._checking = asyncio.Lock()
        self._next: asyncio.Future[tuple[int, State]] | None = None
        self._suspects: list[str] = []  # the URLs in the next batch whose answers look logged out
        # Pages that may serve as the check page.
        self._new: list[str] = []  # private ones, for the next check
        self._new_tried = 0
        self._sample: list[str] = []
        self._folders: Counter[str] = Counter()
        self._tried: set[tuple[int, str]] = set()  # in vain, each with a session's number
        self._has_logged_in_blindly = False

    @property
    def session_number(self) -> int:
        return self._session.number if self._session else 0

    async def start(self) -> None:
        if self._form:
            self.check_page = await self._form.log_in()
        self.is_logged_in.set()

    def note_page(self, url: str, *, is_private: bool) -> None:
        """Note a page that the crawl has got."""
        folder = address.split(url)[1].rpartition("/")[0]
        is_sample = len(self._sample) < _SAMPLE_SIZE and self._folders[folder] < _PER_FOLDER
        if is_sample and not is_private:
            self._sample.append(url)
            self._folders[folder] += 1
        if is_private and len(self._new) < _MAX_NEW and self._new_tried < _MAX_NEW_TRIED:
            self._new.append(url)

    async def state_since(self, number: int, suspect: str = "") -> State:
        """Say how the session with this number fares in a check that has not begun yet.

        `suspect` is the URL whose answer looks logged out, if that is the reason for asking.
        Raises LoginFailed or LoginRefused if no new session can be begun.
        """
        if number != self.session_number:
            return State.ENDED
        is_checking = self._next or self._checking.locked()
        if not (suspect or self.check_page or self._new or is_checking):
            return State.UNPROVEN
        self._suspects += [suspect] * bool(suspect)
        self._next = self._next or asyncio.ensure_future(self._check_soon())
        checked, state = await asyncio.shield(self._next)
        return state if checked == number else State.ENDED

    async def check_at_end(self) -> None:
        """Check the credentials for the answers that no check has followed.

        Raises LoginRefused if they have stopped working, or have opened nothing that asks for them.
        """
        opened, unchecked = self._opened, self.unchecked
        if not unchecked or (self._form and self.check_page):
            return
        async with self._checking:
            # The session may have ended before the first page that needs it.
            may_have_ended = self.context.full and opened.is_unknown
            if may_have_ended:
                await self._log_in_blindly(unchecked.candidates())
            if (self._form and self.check_page) or not (opened.urls or unchecked.asking_url):
                return
            search = await find_check_page(self._fetcher, self._candidates([]))
        if search.found or search.has_failed:
            return
        opened.note_search_in_vain(search.answers)
        if url := opened.proof_of_refusal or ("" if opened.urls else unchecked.asking_url):
            raise await self.refusal(url)

    async def refusal(self, url: str) -> LoginRefused:
        """The error for a page that stays closed, where the credentials open no other either."""
        if self._form:
            return await self._form.refuse(opens_nothing(url), MAX_REFUSALS, IF_CLOSED_FOR_GOOD)
        site = self.context.settings
        client = [site.oauth.client_id, "oauth.scope"] if site.oauth else []
        names = [*filter(None, (site.auth, site.cookies)), *site.headers.values(), *client]
        if not self.context.credentials.has_login:
            names = [f"that the site allows what `sitesearch user-agent {site.url}` prints"]
            names += ["the crawler's signature"] * bool(site.signature_agent)
        error = LoginRefused(
            f"The site does not accept the crawler's credentials. {opens_nothing(url)} Check "
            f"{' and '.join(names) or 'DEFAULT_REQUEST_HEADERS'}. {IF_CLOSED_FOR_GOOD}"
        )
        if site.auth:
            await LoginAttempts(self.crawler).note_refusal(str(error), MAX_REFUSALS)
        return error

    async def _check_soon(self) -> tuple[int, State]:
        async with self._checking:
            for _ in range(round(MAX_WAIT / _INTERVAL)):
                if self._suspects or not engine.is_downloading(self.crawler):
                    break
                await asyncio.sleep(_INTERVAL)
            suspects, self._suspects, self._next = self._suspects, [], None
            number = self.session_number
            self.crawler.stats.inc_value("login/checks")
            state = await self._check(suspects)
            if state is State.WORKS:
                self._opened.lost.clear()
                self.unchecked.confirm(number)
            return number, state

    async def _check(self, suspects: list[str]) -> State:
        page = self.check_page
        if not (page and page.is_reliable) and await self._try_new_pages(suspects):
            return State.WORKS
        works = await page.works(self._fetcher) if page else None
        if works or not (page or suspects):
            return State.WORKS if works else State.UNPROVEN
        if works is False and self._form:
            return await self._log_in_again(self._form, suspects[:3])
        search = await self._search(self._candidates(suspects))
        if search.found:
            return State.WORKS
        if search.has_failed or (page and works is None):
            return State.UNKNOWN
        if await self._log_in_blindly(suspects[:3]):
            return State.ENDED
        self._opened.note_search_in_vain(search.answers)
        return State.UNPROVEN

    async def _log_in_blindly(self, candidates: list[str]) -> bool:
        """Begin a new session, but only once, since the first login may have been refused."""
        if not self._form or self._has_logged_in_blindly:
            return False
        self._has_logged_in_blindly = True
        await self._log_in_again(self._form, candidates)
        return True

    async def _try_new_pages(self, suspects: list[str]) -> bool:
        """Look for a better check page among those that the crawl has just got.

        One that the login no longer seems to open is added to `suspects`.
        """
        new, self._new = self._new, []
        self._new_tried += len(new)
        search = await find_check_page(self._fetcher, new)
        if search.found and (search.found.is_reliable or not self.check_page):
            self.check_page = search.found
            return True
        if not (self.check_page or search.has_failed):
            suspects += new
        return False

    async def _search(self, urls: list[str]) -> Search:
        number = self.session_number
        search = await find_check_page(
            self._fetcher, [u for u in urls if (number, u) not in self._tried]
        )
        if not (search.found or search.has_failed or self.check_page):
            self._tried.update((number, url) for url in urls)
        self.check_page = search.found or self.check_page
        return search

    async def _log_in_again(self, form: "FormSession", candidates: list[str]) -> State:
        self.is_logged_in.clear()
        try:
            self.check_page = await form.log_in(self.check_page, candidates)
        finally:
            self.is_logged_in.set()
        return State.ENDED

    def _candidates(self, suspects: list[str]) -> list[str]:
        if not (stored := self._opened.urls):
            with self.context.catalog.read() as connection:
                stored = pages.sample_indexed(connection, self.context.site.id, _MAX_STORED)
        start = self.context.url_filter.scope.starts[0]
        return [url for url in (*stored, start, *self._sample) if url not in suspects]
