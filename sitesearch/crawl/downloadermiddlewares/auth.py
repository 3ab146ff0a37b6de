"""Adds the site's token and credentials to the requests for that site, and to no others."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.downloadermiddlewares.headers import is_secret_header, public_headers
from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import Identity, Purpose, entry_of, identity_of, purpose_of
from sitesearch.crawl.http.cookies import cookie_header, join_cookies
from sitesearch.policy import responses

_CARRIES_SECRET = responses.failure("It would have carried the session to another host.")


class AuthMiddleware(Component):
    """The last middleware before the download, and the first after it.

    The secrets are on a request only in between. So no other middleware, the HTTP cache included,
    is handed them, and a copy of the request for another host does not carry them.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._credentials = self.context.credentials
        self._session = self._credentials.session
        self._public = {*public_headers(crawler.settings), "Proxy-Authorization"}

    def process_request(self, request: Request) -> None:
        headers, identity = request.headers, identity_of(request)
        if identity is Identity.ANONYMOUS:
            self._make_anonymous(request)
        elif self.context.has_user_code:
            self._note_user_credentials(request)
        if session := self._session:
            request.meta["session_number"] = session.number
            if not session.may_reach(request.url) and purpose_of(request) is Purpose.RESOURCE:
                self._withhold_session(request)
        user_agent = (headers.get("User-Agent") or b"").decode()
        secret = self._credentials.headers_for(request.url, user_agent, identity)
        if "Cookie" in secret and (others := headers.get("Cookie")):
            secret["Cookie"] = join_cookies(secret["Cookie"], others.decode())
        request.meta["headers_before_auth"] = {name: headers.getlist(name) for name in secret}
        headers.update(secret)

    def process_response(self, request: Request, response: Response) -> Response:
        self._restore_headers(request)
        if purpose_of(request) is Purpose.LOGIN:  # which is never stored, and needs its tokens
            return response
        session = self._session
        if (
            session
            and "Set-Cookie" in response.headers
            and request.meta.get("session_number") == session.number
            and identity_of(request) is Identity.MEMBER
            and session.may_reach(request.url)
        ):
            session.renew_cookies(request, response)
        redact = self._credentials.redact
        for name in ("Location", "Link"):
            if links := response.headers.getlist(name):
                response.headers[name] = [redact(link) for link in links]
        body = redact(response.body)
        return response if body is response.body else response.replace(body=body)

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._restore_headers(request)

    def _make_anonymous(self, request: Request) -> None:
        """Take out the headers that a user's middleware has added, as any may be a credential."""
        for name in [each.decode() for each in request.headers]:
            if name not in self._public and not name.startswith("Accept"):
                del request.headers[name]
        request.headers.update(request.meta.get("browser_headers", {}))
        if (entry := entry_of(request)) and (cookies := cookie_header(entry.cookies, request.url)):
            request.headers["Cookie"] = cookies

    def _note_user_credentials(self, request: Request) -> None:
        """Note that a user's spider or middleware has put a credential on a page's request."""
        if (entry := entry_of(request)) is None:
            return
        names = {name.decode() for name in request.headers} - {"Proxy-Authorization", "Cookie"}
        cookies = (request.headers.get("Cookie") or b"").decode(errors="replace")
        entry.has_user_credentials |= (
            bool(request.cookies)
            or any(map(is_secret_header, names))
            or cookies not in ("", cookie_header(entry.cookies, request.url))
        )

    def _withhold_session(self, request: Request) -> None:
        """Keep a page's scripts, and the browser, from sending the session to another host."""
        redact, headers = self._credentials.redact, request.headers
        if any(redact(data) != data for data in (request.url.encode(), request.body)):
            raise RequestRejected(_CARRIES_SECRET)
        if self._session and (cookies := headers.pop("Cookie", None)):
            others = self._session.without_own_cookies(cookies[0].decode(errors="replace"))
            headers.setlist("Cookie", [others] if others else [])
        for name, values in list(headers.items()):
            if any(redact(value) != value for value in values):
                del headers[name]

    def _restore_headers(self, request: Request) -> None:
        for name, values in request.meta.pop("headers_before_auth", {}).items():
            if values:
                request.headers[name] = values
            else:
                del request.headers[name]
