"""Logging in by a form, over plain HTTP."""

from dataclasses import dataclass
from urllib.parse import urlencode

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from urllib3 import encode_multipart_formdata
from w3lib.encoding import html_to_unicode

from sitesearch.crawl.component import Component
from sitesearch.crawl.http.cookies import cookie_header, store_cookies
from sitesearch.crawl.http.headers import header, location_of
from sitesearch.crawl.login.errors import (
    LoginFailed,
    LoginRefused,
    NeedsBrowser,
    shown,
    unnamed_host,
)
from sitesearch.crawl.login.requests import send
from sitesearch.crawl.login.session import BrowserState, Session
from sitesearch.extract.html.forms import FormPage, Submission
from sitesearch.model import address
from sitesearch.policy import responses
from sitesearch.policy.actions import is_logout_address
from sitesearch.policy.sessions import says_refused

MAX_HOPS = 15


@dataclass(frozen=True)
class FormOutcome:
    """Where sending the form has led. Whether the session works is yet to be seen."""

    state: BrowserState
    landing: str  # the URL at the end of the redirects
    doubt: str = ""  # what suggests that the login was refused


class FormLogin(Component):
    """One attempt, with a cookie jar of its own."""

    def __init__(self, crawler: Crawler, session: Session) -> None:
        super().__init__(crawler)
        self._session, self._state = session, BrowserState()
        self.has_scripts = False  # the login page has some, which the form may depend on

    async def log_in(self, url: str) -> FormOutcome:
        """Raises LoginFailed, LoginRefused or NeedsBrowser."""
        response = await self._follow(await self._send(url))
        if location := location_of(response):
            raise unnamed_host(location)
        page, encoding = _read(response)
        if response.status >= 400 and not page.has_form(self._session.fields):
            raise LoginFailed(
                f"The login page {shown(response.url)} answered "
                f"{responses.describe(response.status)}. Check login.url, and that the site is up."
            )
        self.has_scripts = page.has_scripts
        if (submission := page.fill(self._session.fields)) is None:
            error = NeedsBrowser if page.has_scripts or page.input_names else LoginFailed
            raise error(no_form_message(response.url, self._session, page.input_names))
        if not self._session.may_reach(submission.url):
            raise unnamed_host(submission.url)
        return await self._submit(submission, response.url, encoding)

    async def _submit(self, submission: Submission, page_url: str, encoding: str) -> FormOutcome:
        before = self._cookies()
        body, content_type = _encode(submission, encoding)
        origin = address.split(page_url)[0]
        headers = {"Content-Type": content_type, "Origin": origin, "Referer": page_url}
        response = await self._send(submission.url, headers, body)
        for _ in range(MAX_HOPS):
            if response.status not in (307, 308) or not (location := location_of(response)):
                break
            if not self._session.may_reach(location):
                raise unnamed_host(location)
            response = await self._send(location, headers, body)
        answer = f"{shown(response.url)} answered {responses.describe(response.status)}"
        # 501 is how some servers refuse a POST that a script should have sent elsewhere.
        if response.status > 501 or response.status in responses.TRANSIENT:
            raise LoginFailed(f"The login failed: {answer}. Crawl again once the site is up.")
        if response.status >= 400:
            raise LoginRefused(f"{answer}.{quote_alert(_read(response)[0].alert, self._session)}")
        landed = await self._follow(response)
        page, doubt = _read(landed)[0], ""
        if page.has_form(self._session.fields):
            doubt = f"{shown(landed.url)} shows the form again."
        elif says_refused(landed.url):
            doubt = f"It leads to {shown(landed.url)}, with a query that reports a failure."
        elif not len(self._state.jar) or (landed is response and self._cookies() == before):
            doubt = f"{answer}, and set no cookie."
        return FormOutcome(
            self._state, landed.url, doubt and doubt + quote_alert(page.alert, self._session)
        )

    async def _follow(self, response: Response) -> Response:
        """Follow the redirects as far as they stay on the hosts that may be reached."""
        for _ in range(MAX_HOPS):
            location = location_of(response)
            if not (location and self._session.may_reach(location)) or is_logout_address(location):
                return response
            response = await self._send(location)
        raise LoginFailed(f"The login's redirects do not end, at {shown(response.url)}.")

    async def _send(
        self, url: str, headers: dict[str, str] | None = None, body: bytes = b""
    ) -> Response:
        headers = dict(headers or {})
        if cookies := cookie_header(self._state.jar, url):
            headers["Cookie"] = cookies
        response = await send(
            self, url, method="POST" if body else "GET", headers=headers, body=body
        )
        store_cookies(self._state.jar, response, Request(url))
        return response

    def _cookies(self) -> set[tuple[str, str | None]]:
        return {(cookie.name, cookie.value) for cookie in self._state.jar}


def no_form_message(url: str, session: Session, found: list[str]) -> str:
    has = f"Its inputs are: {', '.join(name[:60] for name in found[:10])}." if found else ""
    return (
        f"{shown(url)} has no form that can be sent with the inputs {', '.join(session.fields)}. "
        f"{has or 'It has no inputs.'} Check login.url and login.fields."
    )


def quote_alert(alert: str, session: Session) -> str:
    """A sentence with the site's own error message, which may repeat what was typed."""
    for value in sorted(session.fields.values(), key=len, reverse=True):
        alert = alert.replace(value, "…")
    return f' It says: "{alert}"' if alert else ""


def _read(response: Response) -> tuple[FormPage, str]:
    encoding, text = html_to_unicode(header(response, "Content-Type"), response.body)
    return FormPage(text, response.url), encoding


def _encode(submission: Submission, encoding: str) -> tuple[bytes, str]:
    if submission.is_multipart:
        return encode_multipart_formdata(submission.values)
    body = urlencode(submission.values, encoding=encoding, errors="xmlcharrefreplace")
    return body.encode(), "application/x-www-form-urlencoded"
