"""Filling and reading a cookie jar, and joining Cookie headers."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.http import Response

if TYPE_CHECKING:
    from http.cookiejar import Cookie

    from scrapy.http.cookies import CookieJar


def cookies_set(jar: "CookieJar", response: Response, request: Request) -> Iterator["Cookie"]:
    """Yield the cookies that a response sets, and take those that it expires out of the jar.

    The jar deletes as it parses. So it is given one header at a time, or a cookie that is set and
    then deleted would stay.
    """
    for header in response.headers.getlist("Set-Cookie"):
        yield from jar.make_cookies(Response(response.url, headers={"Set-Cookie": header}), request)


def store_cookies(jar: "CookieJar", response: Response, request: Request) -> None:
    for cookie in cookies_set(jar, response, request):
        jar.set_cookie_if_ok(cookie, request)


def cookie_header(jar: "CookieJar | None", url: str) -> str:
    """The jar's cookies for this URL, as the value of a Cookie header."""
    if not jar:
        return ""
    bare = Request(url, meta={"verbatim_url": True})
    jar.add_cookie_header(bare)
    return (bare.headers.get("Cookie") or b"").decode(errors="replace")


def join_cookies(first: str, second: str) -> str:
    """Join two Cookie headers. A cookie that both have keeps its value from the first."""
    names = {pair.partition("=")[0].strip() for pair in first.split(";")}
    others = [p.strip() for p in second.split(";") if p.partition("=")[0].strip() not in names]
    return "; ".join(filter(None, [first, *others]))
