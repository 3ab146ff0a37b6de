"""Keeps the cookies that a site sets for the length of one chain of redirects."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import FrontierEntry, Identity, entry_of
from sitesearch.crawl.http.cookies import cookie_header, store_cookies

if TYPE_CHECKING:
    from scrapy.http.cookies import CookieJar


class CookiesMiddleware(Component):
    """One chain is as long as a consent page needs to send the crawler back with its cookie.

    Kept longer, a visit to one page, such as a language switch, would change all later ones.
    """

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("COOKIES_ENABLED"):
            raise NotConfigured
        super().__init__(crawler)

    def process_request(self, request: Request) -> None:
        if (entry := entry_of(request)) is None:
            return
        if entry.identity is Identity.MEMBER and (cookies := request.cookies):
            pairs = (
                cookies if isinstance(cookies, dict) else {c["name"]: c["value"] for c in cookies}
            )
            _keep(entry, request.url, (f"{name!s}={value!s}" for name, value in pairs.items()))
        if entry.cookies is None or not self.context.url_filter.scope.trusts(request.url):
            return
        # A retry still has the header of the last try, whose answer may have deleted a cookie.
        given = request.meta.setdefault("cookie_header", request.headers.get("Cookie"))
        request.headers.pop("Cookie", None)
        if parts := [*filter(None, [given, cookie_header(entry.cookies, request.url).encode()])]:
            request.headers["Cookie"] = b"; ".join(parts)

    def process_response(self, request: Request, response: Response) -> Response:
        entry = entry_of(request)
        if entry and response.status >= 300 and "Set-Cookie" in response.headers:
            store_cookies(_jar(entry), response, request)
        return response


def keep_script_cookies(entry: FrontierEntry, url: str, header: str) -> None:
    """Keep the cookies that the browser would have sent when a script redirected it to `url`."""
    _keep(entry, url, filter(None, header.split("; ")))


def _keep(entry: FrontierEntry, url: str, pairs: Iterable[str]) -> None:
    response = Response(url, headers={"Set-Cookie": [f"{pair}; Path=/" for pair in pairs]})
    _jar(entry).extract_cookies(response, Request(url))


def _jar(entry: FrontierEntry) -> "CookieJar":
    from scrapy.http.cookies import CookieJar

    if entry.cookies is None:
        entry.cookies = CookieJar()
    return entry.cookies
