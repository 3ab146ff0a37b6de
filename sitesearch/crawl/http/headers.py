"""Reading a response's headers, and making those of a conditional request."""

from scrapy.http import Response

from sitesearch.extract.packing import digest
from sitesearch.model import address
from sitesearch.policy import responses
from sitesearch.policy.directives import header_canonical, header_pages


def header(response: Response, name: str) -> str:
    return (response.headers.get(name) or b"").decode(errors="replace")


def header_values(response: Response, name: str) -> list[str]:
    return [value.decode(errors="replace") for value in response.headers.getlist(name)]


def location_of(response: Response) -> str | None:
    """Where a redirect leads. None for other responses, and for one that leads off the web."""
    if response.status not in responses.REDIRECTS or not (
        given := response.headers.get("Location")
    ):
        return None
    # Servers send raw bytes in any encoding, and want the same bytes back.
    escaped = "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in given)
    return address.join(response.url, escaped)


def crawler_directives(response: Response, url: str) -> list[str]:
    """What the headers tell a crawler: X-Robots-Tag, and a canonical link."""
    canonical = header_canonical(url, header_values(response, "Link"))
    return header_values(response, "X-Robots-Tag") + ([canonical] if canonical else [])


def linked_pages(response: Response, url: str) -> list[str]:
    """The pages that the Link headers lead to."""
    return header_pages(url, header_values(response, "Link")) if b"Link" in response.headers else []


def body_digest(response: Response, directives: list[str]) -> str:
    """A hash that is the same for two responses when they would give the same result."""
    return digest(repr((header(response, "Content-Type"), directives)).encode(), response.body)


def last_modified_of(response: Response) -> str:
    """Last-Modified, unless it is this very second, in which the page could change unnoticed."""
    stamp = header(response, "Last-Modified")
    return "" if stamp == header(response, "Date") else stamp


def conditional_headers(etag: str, last_modified: str) -> dict[str, str]:
    """The headers that ask for a response only if it has changed."""
    given = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    return {name: value for name, value in given.items() if value and value.isascii()}
