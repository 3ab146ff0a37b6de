"""Fetching what is not a page: robots.txt, sitemaps and feeds."""

from collections.abc import Mapping

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.crawl.visit import Purpose, Refused
from sitesearch.model import address
from sitesearch.policy import responses

MAX_REDIRECTS = 10


async def fetch(
    crawler: Crawler, url: str, purpose: Purpose, headers: Mapping[str, str] | None = None
) -> Response:
    """The response at the end of the redirects. Each hop passes the middlewares afresh."""
    chain = [url]
    while len(chain) <= MAX_REDIRECTS + 1:
        request = Request(
            chain[-1], headers=headers, meta={"purpose": purpose, "verbatim_url": True}
        )
        response = await crawler.engine.download_async(request)
        if (location := location_of(response)) is None:
            return response
        chain.append(location)
    raise Refused(responses.endless_redirect(chain))


def location_of(response: Response) -> str | None:
    """Where a redirect leads. None for other responses, and for one that leads off the web."""
    if response.status not in responses.REDIRECTS or not (
        given := response.headers.get("Location")
    ):
        return None
    # Servers send raw bytes in any encoding, and want the same bytes back.
    escaped = "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in given)
    return address.join(response.url, escaped)


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace")


def headers(response: Response, name: str) -> list[str]:
    return [value.decode(errors="replace") for value in response.headers.getlist(name)]


def last_modified_of(response: Response) -> str:
    """Not if it is this very second, within which the page could change again unnoticed."""
    stamp = header(response, "Last-Modified")
    return "" if stamp == header(response, "Date") else stamp


def conditions(etag: str, last_modified: str) -> dict[str, str]:
    """The headers that ask for a response only if it has changed."""
    given = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    return {name: value for name, value in given.items() if value and value.isascii()}
