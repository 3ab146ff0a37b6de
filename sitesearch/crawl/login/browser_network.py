"""Answers the requests of the browser that logs in, and keeps the credentials on named hosts."""

import asyncio
from contextlib import suppress
from typing import Any
from urllib.parse import unquote_plus

from playwright.async_api import Error, Page
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.browser.interception import MAX_REQUESTS, fulfill_parameters, request_of
from sitesearch.crawl.browser.request_filter import BrowserRequest
from sitesearch.crawl.browser.resources import NOT_PASSED_ON
from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.login.errors import LoginFailed, shown, unnamed_host
from sitesearch.crawl.login.requests import send
from sitesearch.crawl.login.session import Session
from sitesearch.policy import responses
from sitesearch.policy.actions import is_logout_address

_FOR_OTHER_HOSTS = ("accept", "origin")
_LONG_POLL = 10.0  # seconds after which a script's request no longer counts as activity


class LoginNetwork(Component):
    """Another host is asked only for scripts and styles, and is sent no cookie.

    `failure` is set once the login cannot go on.
    """

    def __init__(self, crawler: Crawler, session: Session) -> None:
        super().__init__(crawler)
        self._session, self._clock = session, asyncio.get_running_loop().time
        self.failure: LoginFailed | None = None
        self._active_at = self._clock()
        self._under_way: dict[str, float] = {}  # until when each request counts as activity
        self._seen: set[tuple[str, str]] = set()
        self._requests, self._is_over = 0, False

    async def intercept(self, page: Page) -> None:
        await page.unroute_all()
        self._devtools = await page.context.new_cdp_session(page)
        tree = await self._devtools.send("Page.getFrameTree")
        self._main_frame = tree["frameTree"]["frame"]["id"]
        self._devtools.on("Fetch.requestPaused", self._on_request)
        await self._devtools.send("Fetch.enable")

    def note_activity(self) -> None:
        self._active_at = self._clock()
        self._seen.clear()

    def quiet_for(self) -> float:
        """The seconds since a request was last under way, apart from those of a page that polls."""
        now = self._clock()
        is_busy = any(now < until for until in self._under_way.values())
        return 0 if is_busy else now - self._active_at

    def end(self) -> None:
        self._is_over = True

    async def _on_request(self, event: dict[str, Any]) -> None:
        wanted, response, id = request_of(event), None, event["requestId"]
        is_page = event["resourceType"] == "Document" and event["frameId"] == self._main_frame
        if wanted and not self._is_over and self._is_allowed(wanted, is_page):
            key = wanted.method, shown(wanted.url)
            if is_page or key not in self._seen:
                self._under_way[id] = self._clock() + (float("inf") if is_page else _LONG_POLL)
            self._seen.add(key)
            response = await self._fetch(wanted, is_page)
        with suppress(Error):  # the page has gone
            if response is None:
                refusal = {"requestId": id, "errorReason": "Aborted"}
                await self._devtools.send("Fetch.failRequest", refusal)
            else:
                answer = {"requestId": id, **fulfill_parameters(response)}
                await self._devtools.send("Fetch.fulfillRequest", answer)
        if self._under_way.pop(id, None):
            self._active_at = self._clock()

    def _is_allowed(self, wanted: BrowserRequest, is_page: bool) -> bool:
        self._requests += 1
        is_named = self._session.may_reach(wanted.url)
        if self._requests > MAX_REQUESTS or (is_named and is_logout_address(wanted.url)):
            return False
        if not (is_page or wanted.may_bring_text(on_site=is_named)):
            return False
        if is_named:
            return True
        sent = unquote_plus(f"{wanted.url} {wanted.body.decode(errors='replace')}")
        has_password = any(each in sent or each in wanted.url for each in self._session.passwords)
        if is_page or (has_password and wanted.is_data):
            self.failure = self.failure or unnamed_host(wanted.url)
        return wanted.is_code and wanted.method == "GET" and not has_password

    async def _fetch(self, wanted: BrowserRequest, is_page: bool) -> Response | None:
        is_named = self._session.may_reach(wanted.url)
        headers = {
            name: value
            for name, value in wanted.headers.items()
            if (name not in NOT_PASSED_ON if is_named else name in _FOR_OTHER_HOSTS)
        }
        is_needed = is_page or wanted.method == "POST"
        try:
            response = await send(
                self, wanted.url, method=wanted.method, headers=headers, body=wanted.body
            )
        except RequestCancelled:
            return None
        except LoginFailed as failure:
            self.failure = self.failure or (failure if is_needed else None)
            return None
        if is_needed and response.status in responses.TRANSIENT:
            answer = f"{shown(wanted.url)} answered {responses.describe(response.status)}"
            message = f"The login failed: {answer}. Crawl again once the site is up."
            self.failure = self.failure or LoginFailed(message)
        return response
