"""The document: what the index holds for one page."""

import hashlib
from dataclasses import dataclass, field
from typing import Any, Literal

# A string, a number, an ISO 8601 date, a {"lat", "lon"} location, or a list of those.
FieldValue = Any
# A listing quotes other pages. An "archive" lists posts by tag, author or date, or continues
# another list. An "index" is a destination of its own, such as a shop's category.
ListingKind = Literal["", "archive", "index"]


def page_id(url: str) -> str:
    """Return a URL's id in the catalog and the index. It is also Swiftype's `external_id`."""
    return hashlib.sha1(url.encode(), usedforsecurity=False).hexdigest()


@dataclass(frozen=True, slots=True)
class Section:
    """The part of the body from one heading to the next."""

    title: str
    anchor: str  # a fragment without its "#", or "" where the heading has none
    start: int  # where the heading begins in the body, in characters


@dataclass(frozen=True, slots=True, kw_only=True)
class Document:
    """One page as it is indexed: its main text without the site's template, and its metadata."""

    url: str
    site: str
    title: str = ""
    description: str = ""
    keywords: tuple[str, ...] = ()
    headings: tuple[str, ...] = ()
    body: str = ""  # one line for each block
    sections: tuple[Section, ...] = ()
    terms: tuple[str, ...] = ()  # the terms that the page defines, in <dt>, <dfn> and the like
    link_texts: tuple[str, ...] = ()  # the texts of its backlinks, the commonest first
    language: str = ""
    dir1: str = ""  # the first folder of the URL's path
    dir2: str = ""  # the second folder
    content_type: str = "text/html"
    image: str = ""
    published_at: str | None = None  # ISO 8601, in UTC
    modified_at: str | None = None
    crawled_at: str | None = None
    fields: dict[str, FieldValue] = field(default_factory=dict)  # custom fields, by name


def text_hash(document: Document) -> str:
    """Return a hash of all that the document's passages are made from."""
    parts = (document.language, document.title, document.description, *document.headings)
    text = "\0".join((*parts, document.body)).encode(errors="replace")
    return hashlib.sha1(text, usedforsecurity=False).hexdigest()[:16]
