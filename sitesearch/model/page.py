"""What was read from one response, before the site's template is taken out of it.

The catalog stores these records. A new field needs a default, and in the records that are stored
as arrays it goes last.
"""

from msgspec import Struct

from sitesearch.model.document import FieldValue


class Link(Struct, frozen=True, array_like=True, gc=False):
    url: str  # absolute and normalised
    text: str = ""


class Block(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One paragraph, heading, list item or cell of a page's text."""

    text: str
    level: int = 0  # 1 to 6 for a heading
    anchor: str = ""
    terms: tuple[str, ...] = ()  # what it defines
    protected: bool = False  # the owner asks for it, or it is a table or code: no template takes it


class Page(Struct, frozen=True, kw_only=True, omit_defaults=True):
    url: str
    content_type: str = "text/html"
    title: str = ""
    title_chosen: bool = False  # the owner gave it as a field, so it stays as it is
    description: str = ""
    keywords: tuple[str, ...] = ()
    blocks: tuple[Block, ...] = ()
    language: str = ""
    image: str = ""
    published_at: str = ""  # ISO 8601, in UTC
    modified_at: str = ""
    fields: dict[str, FieldValue] = {}
    problems: tuple[str, ...] = ()  # values that were dropped, each as a sentence for the owner
    # Hashes of the words that a user's pipeline took out, which no link text may bring back
    removed_words: tuple[int, ...] = ()

    # What the page tells a crawler
    links: tuple[Link, ...] = ()  # those that may be followed, each pair of URL and text once
    robots: tuple[tuple[str, str], ...] = ()  # meta tags: (lower-case name, content)
    canonical: str = ""
    refresh: str = ""  # where a prompt <meta http-equiv=refresh> leads
    feeds: tuple[str, ...] = ()
    shell: bool = False  # an empty shell that scripts would fill

    @property
    def is_empty(self) -> bool:
        """A page with no text is still worth indexing if it has a title and a summary."""
        return not self.blocks and not (self.title and (self.description or self.keywords))


class Template(Struct, frozen=True, omit_defaults=True):
    """What a site repeats around the content of its pages."""

    blocks: tuple[str, ...] = ()  # sorted
    title_parts: tuple[str, ...] = ()
    titles: tuple[str, ...] = ()  # whole titles that most pages share
