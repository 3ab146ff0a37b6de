"""Listing a site's pages by reason, and by a part of their address as a person would type it."""

from collections.abc import Callable
from urllib.parse import unquote

from msgspec import Struct

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.urls import inventory, pages
from sitesearch.index.tokenizer import fold
from sitesearch.model import address
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Reason


class PageList(Struct, frozen=True):
    """A part of the list of a site's pages."""

    total: int  # how many pages the whole list has
    pages: list[PageRecord]


def list_pages(
    connection: Connection,
    site_id: int,
    reason: Reason | None = None,
    *,
    containing: str = "",
    offset: int = 0,
    limit: int = 50,
) -> PageList:
    """List the site's pages by URL, perhaps only those with a reason or some text in the URL."""
    urls = matching_urls(connection, site_id, reason, containing)
    return PageList(len(urls), records_of(connection, site_id, urls[offset : offset + limit]))


def matching_urls(
    connection: Connection, site_id: int, reason: Reason | None, containing: str
) -> list[str]:
    """Return the URLs of the whole list that `list_pages` gives a part of."""
    # Neither database can decode percent-escapes or fold every script, so this is done here.
    urls = inventory.urls(connection, site_id, reason)
    return list(filter(address_filter(containing), urls)) if containing else urls


def records_of(connection: Connection, site_id: int, urls: list[str]) -> list[PageRecord]:
    """Return the page records of these URLs, in their order."""
    records = pages.find(connection, site_id, urls)
    return [records[url] for url in urls if url in records]


def address_filter(typed: str) -> Callable[[str], bool]:
    """Make a test of whether a URL holds the text, whatever the escapes, case and accents of each.

    A whole address is normalised first, so that one which was copied from a browser matches.
    """
    text = address.normalise_page(typed) or typed
    folded, encoded = fold(unquote(text)), text.lower()
    # The encoded form also matches while an escape is only half typed.
    return lambda url: encoded in url.lower() or (folded != "" and folded in fold(unquote(url)))
