"""Keeps a Basic login that has stopped working from being sent more than twice in a run."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.frontier.entry import (
    SEED_PURPOSES,
    FrontierEntry,
    Identity,
    Purpose,
    entry_of,
    identity_of,
    purpose_of,
)
from sitesearch.model import address
from sitesearch.model.errors import ErrorCode
from sitesearch.policy import privacy


class BasicAuthMiddleware(Component):
    """Every request is an attempt to log in, and some servers lock an account after a few.

    Until the login has opened a private page, the requests for those go one at a time. To
    know which they are, it asks for each page anonymously first.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.context.settings.auth or (members := self.spider.members) is None:
            raise NotConfigured
        from sitesearch.crawl.login.attempts import LoginAttempts
        from sitesearch.crawl.members.side_fetch import SideFetcher

        self._attempts = LoginAttempts(crawler)
        self._turn = asyncio.Lock()
        self._members, self._fetcher = members, SideFetcher(crawler)
        self._has_opened, self._refusals = False, 0
        self._refused_folder: str | None = None
        self._trial: asyncio.Future[None] | None = None

    @property
    def _is_accepted(self) -> bool:
        return self._has_opened or bool(self._members.opened.seen)

    async def process_request(self, request: Request) -> None:
        if self._is_accepted or not await self._is_telling(request):
            return
        await self._turn.acquire()
        request.meta["has_basic_turn"] = True
        if self.result.halted.is_set():
            raise RequestCancelled
        entry = entry_of(request)
        is_link = entry and not (entry.is_side_fetch or entry.is_start or self._is_accepted)
        # That folder may be for other users, so the last attempt is better spent on another.
        if entry and is_link and _folder(entry.url) == self._refused_folder:
            self._members.confirmer.fetch_last(entry)

    async def process_response(self, request: Request, response: Response) -> Response:
        has_turn = request.meta.pop("has_basic_turn", False)
        # A page that visitors get takes no turn, but its server may still judge the password.
        # A sitemap or a feed counts as a second refusal, since a poll asks for no page.
        counts = entry_of(request) or (self._refusals and purpose_of(request) in SEED_PURPOSES)
        is_refused = response.status == 401 and counts and self._is_sent_with(request)
        if not (has_turn or is_refused):
            return response
        try:
            if response.status == 401 and not self._is_accepted:
                self._refused_folder = _folder(request.url)
                await self._note_refusal(request.url)
            elif response.status in (200, 304) and (entry := entry_of(request)):
                self._has_opened |= self._needs_login(entry)
                await self._attempts.note_success()
        finally:
            if has_turn:
                self._turn.release()
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if request.meta.pop("has_basic_turn", False):
            self._turn.release()

    def _is_sent_with(self, request: Request) -> bool:
        is_own = self.context.url_filter.scope.trusts(request.url)
        return is_own and identity_of(request) is Identity.MEMBER

    async def _is_telling(self, request: Request) -> bool:
        """Whether the answer may show if the login is accepted."""
        if not self._is_sent_with(request):
            return False
        if (entry := entry_of(request)) is None:
            return purpose_of(request) is Purpose.ROBOTS
        if entry.is_side_fetch:
            return True
        entry.anonymous = entry.anonymous or await self._fetcher.fetch_anonymously(entry.url)
        if not (entry.is_start or self._needs_login(entry)):
            return False
        # A new link may be for other users, so a page that the login has opened is tried first.
        known = self._members.opened.urls
        if known and not entry.is_start:
            self._trial = self._trial or asyncio.ensure_future(self._try(known))
            await asyncio.shield(self._trial)
        return True

    async def _try(self, urls: list[str]) -> None:
        for url in urls:
            if self._is_accepted or self._refusals:
                return
            await self._fetcher.fetch(url, Identity.MEMBER)

    def _needs_login(self, entry: FrontierEntry) -> bool:
        if entry.is_side_fetch:
            return entry.url in self._members.opened.urls
        anonymous = entry.anonymous and entry.anonymous.result
        return bool(
            anonymous and anonymous.status >= 300 and not privacy.is_inconclusive(anonymous)
        )

    async def _note_refusal(self, url: str) -> None:
        from sitesearch.crawl.login.attempts import MAX_REFUSALS

        self._refusals += 1
        if self._refusals == MAX_REFUSALS:
            cause = (
                f"The login was refused. {url.partition('?')[0]} answered 401 Unauthorized. "
                f"Check the user and password in {self.context.settings.auth}."
            )
            self.result.fail(ErrorCode.LOGIN_REFUSED, f"{cause} Nothing was removed.")
            await self._attempts.note_refusal(cause, MAX_REFUSALS)
            raise RequestCancelled


def _folder(url: str) -> str:
    """The first part of the path."""
    return address.split(url)[1].split("/")[1]
