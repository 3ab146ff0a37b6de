"""Reading a cookie jar, and joining Cookie headers."""

from typing import TYPE_CHECKING

from scrapy import Request

if TYPE_CHECKING:
    from scrapy.http.cookies import CookieJar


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
