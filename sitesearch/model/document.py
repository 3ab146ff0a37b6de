"""The document: what the index holds for one page."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal

# A string, a number, an ISO 8601 date, a {"lat", "lon"} location, or a list of those.
FieldValue = Any
# A listing quotes other pages. An "archive" lists posts by tag, author or date, or continues
# another list. An "index" is a destination of its own, such as a shop's category.
ListingKind = Literal["", "archive", "index"]


@lru_cache(maxsize=2000)  # each step that stores a batch of pages asks for their ids
def page_id(url: str) -> str:
    """Return a URL's id in the catalog and the index. It is also Swiftype's `external_id`."""
    return hashlib.sha1(url.encode(), usedforsecurity=False).hexdigest()


@dataclass(frozen=True, slots=True)
class Section:
    """The part of the body from one heading to the next."""

    title: str
    anchor: str  # a fragment without its "#", or "" where the heading has none
    start: int  # where the heading begins in the body, in characters
    level: int = 0  # the heading's, from 1 to 6, or 0 for a page of a PDF


@dataclass(frozen=True, slots=True, kw_only=True)
class Variant:
    """A page's place among its variants: the translations and versions of the same page."""

    set_id: str = ""  # shared by all the variants of one page, or "" if it has no others
    order: int = 0  # where a reader has no preference, the variant with the lowest is shown
    versions: tuple[str, ...] = ()  # the names of its version, the one to show first
    locale: str = ""  # its language with a region or a script, if it names one
    outdated: bool = False  # it belongs to an old or an unreleased version
    # What its other variants offer to everyone who may read this one.
    other_languages: tuple[str, ...] = ()
    other_versions: tuple[str, ...] = ()  # in its own language
    superseded: bool = False  # one in its own language has a lower order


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
    site_section: str = ""  # the first folder that names no language, version or date
    dir1: str = ""  # the first folder of the URL's path
    dir2: str = ""  # the second folder
    content_type: str = "text/html"
    image: str = ""
    published_at: str | None = None  # ISO 8601, in UTC unless that would change the day
    modified_at: str | None = None
    # `modified_at` comes from a feed, a sitemap or a header. It may be no more than a file's time,
    # so it plays no part in ranking.
    modified_by_server: bool = False
    crawled_at: str | None = None
    fields: dict[str, FieldValue] = field(default_factory=dict)  # custom fields, by name
    groups: tuple[str, ...] = ()  # who alone may read it, or none if it is public
    listing: ListingKind = ""
    variant: Variant | None = None

    @property
    def stated_date(self) -> str | None:
        """The date of publication, or else the last change that the page itself states."""
        return self.published_at or (None if self.modified_by_server else self.modified_at)


def text_hash(document: Document) -> str:
    """Return a hash of all that the document's passages are made from, and who may read them."""
    parts = (document.language, document.title, document.description, *document.headings)
    text = "\0".join((*parts, document.body, *document.groups)).encode(errors="replace")
    return hashlib.sha1(text, usedforsecurity=False).hexdigest()[:16]
