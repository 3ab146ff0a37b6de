"""A page as it is extracted from one response, before the site's template is removed.

The catalog stores these records. A new field needs a default, and in the records that are stored as
arrays it must go last.
"""

from typing import Literal

from msgspec import Struct

from sitesearch.model.document import FieldValue, ListingKind

# What a page with status 200 is, if it stands in for the page that was asked for.
SoftError = Literal["", "not-found", "login"]


class Link(Struct, frozen=True, array_like=True, gc=False):
    """A link's target and its anchor text."""

    url: str  # absolute and normalised
    text: str = ""


class Block(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One paragraph, heading, list item or cell of a page's text."""

    text: str
    level: int = 0  # 1 to 6 for a heading
    anchor: str = ""  # the URL fragment that leads to the block, without its "#"
    terms: tuple[str, ...] = ()  # the terms that the block defines
    # Template removal must keep the block, because the owner asks for it or because it is part of a
    # table or code.
    protected: bool = False
    code: str = ""  # for a block in <pre>, its text with the line breaks and the indentation


class Page(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The text, metadata, links and directives of one HTML page or file."""

    url: str
    content_type: str = "text/html"
    title: str = ""
    title_chosen: bool = False  # the owner set the title explicitly, so it is indexed as it is
    description: str = ""
    keywords: tuple[str, ...] = ()
    blocks: tuple[Block, ...] = ()
    language: str = ""
    image: str = ""
    published_at: str = ""  # ISO 8601, in UTC unless that would change the day
    modified_at: str = ""
    modified_by_server: bool = False  # see Document
    fields: dict[str, FieldValue] = {}
    problems: tuple[str, ...] = ()  # values that were dropped, each as a sentence for the owner
    # Hashes of the words that a user's pipeline removed, so that the text of a backlink cannot put
    # them back in the index.
    removed_words: tuple[int, ...] = ()
    listing: ListingKind = ""
    version: str = ""  # the version of the documentation that the page says it belongs to
    locale: str = ""  # its language with a region or a script, such as "en-GB", if it names one
    translations: tuple[str, ...] = ()  # the URLs that its hreflang links name, sorted
    groups: tuple[str, ...] = ()  # who alone may read it, as a pipeline or an imported row says

    # What the page tells a crawler
    links: tuple[Link, ...] = ()  # those that may be followed, each pair of URL and text once
    robots: tuple[tuple[str, str], ...] = ()  # meta tags: (lower-case name, content)
    canonical: str = ""
    refresh: str = ""  # the target of a <meta http-equiv=refresh> with a short delay
    feeds: tuple[str, ...] = ()  # the feeds that the page announces
    shell: bool = False  # the page is an app shell, which is empty until its scripts run
    soft_error: SoftError = ""
    # Those of `Site.selectors` that match nothing here, or None if the page is not HTML.
    unmatched_selectors: tuple[tuple[str, str], ...] | None = None

    @property
    def is_empty(self) -> bool:
        """Whether there is nothing to index.

        A page with no text is still worth indexing if it has a title, and a description or
        keywords.
        """
        return not self.blocks and not (self.title and (self.description or self.keywords))


class Template(Struct, frozen=True, omit_defaults=True):
    """The boilerplate that a site repeats around the content of its pages."""

    blocks: tuple[str, ...] = ()  # the texts of the blocks that most pages share, sorted
    title_parts: tuple[str, ...] = ()  # the parts that most titles share, such as the site's name
    titles: tuple[str, ...] = ()  # whole titles that most pages share
