"""Keeps a Basic login that has stopped working from being sent more than twice in a run."""

import asyncio

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.frontier.entry import Identity, Purpose, entry_of, identity_of, purpose_of
from sitesearch.model.errors import ErrorCode


class BasicAuthMiddleware(Component):
    """Every request is an attempt to log in, and some servers lock an account after a few.

    Until the login has opened a private page, the requests for those go one at a time.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.context.settings.auth:
            raise NotConfigured
        from sitesearch.crawl.login.attempts import LoginAttempts

        self._attempts = LoginAttempts(crawler)
        self._turn = asyncio.Lock()
        self._is_accepted, self._refusals = False, 0

    async def process_request(self, request: Request) -> None:
        if self._is_accepted or not self._is_telling(request):
            return
        await self._turn.acquire()
        request.meta["has_basic_turn"] = True
        if self.result.halted.is_set():
            raise RequestCancelled

    async def process_response(self, request: Request, response: Response) -> Response:
        if not request.meta.pop("has_basic_turn", False):
            return response
        try:
            if response.status == 401 and not self._is_accepted:
                await self._note_refusal(request.url)
            elif response.status in (200, 304) and entry_of(request):
                self._is_accepted |= _is_known_private(request)
                await self._attempts.note_success()
        finally:
            self._turn.release()
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if request.meta.pop("has_basic_turn", False):
            self._turn.release()

    def _is_telling(self, request: Request) -> bool:
        """Whether a 401 would speak against the login. A new link may be for other users."""
        if identity_of(request) is not Identity.MEMBER:
            return False
        if not self.context.url_filter.scope.trusts(request.url):
            return False
        entry = entry_of(request)
        is_start = bool(entry and entry.is_start) or purpose_of(request) is Purpose.ROBOTS
        return is_start or _is_known_private(request)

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


def _is_known_private(request: Request) -> bool:
    """True also for a check page, which is one of those or a page that has just been read."""
    entry = entry_of(request)
    if entry is None or entry.is_side_fetch:
        return entry is not None
    return bool(entry.record and entry.record.eligible and entry.record.private_reason)
