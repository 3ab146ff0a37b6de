"""What the index holds for one page."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

# A string, a number, an ISO 8601 date, a {"lat", "lon"} location, or a list of those.
FieldValue = Any


def page_id(url: str) -> str:
    """The id of a URL, in the catalog and in the index. It is also Swiftype's `external_id`."""
    return hashlib.sha1(url.encode(), usedforsecurity=False).hexdigest()


@dataclass(frozen=True, slots=True)
class Section:
    """The part of the body from one heading to the next."""

    title: str
    anchor: str  # a fragment without its "#", or "" where the heading has none
    start: int  # where the heading begins in the body, in characters


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    url: str
    site: str
    title: str = ""
    description: str = ""
    keywords: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    body: str = ""  # one line for each block
    sections: tuple[Section, ...] = ()
    terms: tuple[str, ...] = ()  # what the page defines: <dt>, <dfn> and the like
    link_texts: tuple[str, ...] = ()  # what other pages call it, the commonest first
    language: str = ""
    dir1: str = ""
    dir2: str = ""
    content_type: str = "text/html"
    image: str = ""
    published_at: str | None = None  # ISO 8601, in UTC
    modified_at: str | None = None
    crawled_at: str | None = None
    fields: dict[str, FieldValue] = field(default_factory=dict)
