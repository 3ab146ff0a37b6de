"""Read a page's standard metadata from the owner's fields, HTML, Open Graph and JSON-LD."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import chain

from sitesearch.extract.html.boilerplate.images import Image, first_picture
from sitesearch.extract.html.metadata.date_labels import MODIFIED, PUBLISHED
from sitesearch.extract.html.metadata.jsonld import JsonLd
from sitesearch.extract.html.metadata.ownership import Ownership
from sitesearch.extract.html.metadata.products import Product
from sitesearch.extract.html.metadata.shown_dates import (
    ShownDates,
    is_time_in_utc,
    on_shown_day,
)
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text
from sitesearch.extract.language import primary_subtag
from sitesearch.extract.values import MAX_STRING, MAX_VALUES, parse_or_report
from sitesearch.model.address import join
from sitesearch.model.page import Block

# Where each value is looked for, in order: names of meta tags, and "ld:" properties of JSON-LD.
_SOURCES = {
    "title": ("<title>", "og:title", "twitter:title", "ld:headline", "dc.title"),
    "description": (
        "description", "og:description", "twitter:description", "ld:description", "dc.description",
    ),
    "keywords": ("keywords", "news_keywords", "article:tag", "ld:keywords", "dc.subject"),
    "image": (
        "<product>", "og:image", "og:image:url", "og:image:secure_url", "twitter:image", "ld:image",
    ),
    "language": ("<html>", "content-language", "og:locale", "ld:inLanguage", "dc.language"),
    "published_at": (
        "article:published_time", "ld:datePublished", "datepublished", "ld:uploadDate", "date",
        "dcterms.issued", "dcterms.created", "dc.date.issued", "dc.date", "pubdate",
    ),
    "modified_at": (
        "article:modified_time", "ld:dateModified", "og:updated_time", "datemodified",
        "dcterms.modified", "dc.date.modified", "last-modified",
    ),
}  # fmt: skip
_JSONLD_SOURCES = {name for names in _SOURCES.values() for name in names if name.startswith("ld:")}


class Metadata:
    """Looks up each standard field in its sources, in order, and gives the first good value."""

    def __init__(
        self, tree: DomTree, url: str, given: dict[str, list[str]], problems: list[str]
    ) -> None:
        """`given` holds the owner's own values, which come first. Bad dates go to `problems`."""
        self._tree, self._given, self._problems = tree, given, problems
        self._jsonld = JsonLd(tree)
        self._metas: dict[str, list[str]] = {}
        for name, content in tree.metas:
            self._metas.setdefault(name, []).append(content)
        self._present = {"<title>", "<html>", "<product>", *self._metas}  # sources worth a look
        if self._jsonld.entities:
            self._present |= _JSONLD_SOURCES
        self.title = self.text("title")
        self._ownership = Ownership(tree, url, self.title)
        self.product = Product(tree, self._jsonld, self._ownership)

    def text(self, key: str) -> str:
        return next(self._values(key), "")[:MAX_STRING]

    def keywords(self) -> tuple[str, ...]:
        if not (texts := next(self._groups("keywords"), None)):
            return ()
        words = (word.strip() for text in texts for word in re.split("[,;，、]", text))
        return tuple(dict.fromkeys(word[:MAX_STRING] for word in words if word))[:MAX_VALUES]

    def image(self, base: str, in_content: Sequence[Image]) -> str:
        """Return the URL of the picture that the page names, or else of the first in its text."""
        named = next(filter(None, (join(base, value) for value in self._values("image"))), "")
        if named or not (source := first_picture(in_content)):
            return named
        return join(base, source) or ""

    def language(self) -> str:
        return next(filter(None, map(primary_subtag, self._values("language"))), "")

    def dates(self, blocks: Sequence[Block], language: str) -> tuple[str, str]:
        """Return the dates of publication and of the last change, given the page's main text."""
        shown = ShownDates(self._tree, self._jsonld, self._ownership, blocks, language)
        return self._date(PUBLISHED, shown, language), self._date(MODIFIED, shown, language)

    def _date(self, key: str, shown: ShownDates, language: str) -> str:
        """The owner's date counts as it is. Any other is passed over if it is in the future."""
        own = [clean_text(text) for text in self._given.get(key, ())]
        for value in self._values(key):
            date: str = parse_or_report(key, value, "date", self._problems, language) or ""
            if date and value in own:
                return date
            if date and not _is_in_future(date):
                return on_shown_day(date, shown.date(key)) if is_time_in_utc(date) else date
        return date if (date := shown.date(key)) and not _is_in_future(date) else ""

    def _values(self, key: str) -> Iterator[str]:
        return chain.from_iterable(self._groups(key))

    def _groups(self, key: str) -> Iterator[list[str]]:
        """Yield the values for `key` from each source that has any, best source first."""
        if key in self._given and (values := _cleaned(self._given[key])):
            yield values
        for source in _SOURCES[key]:
            if source in self._present and (values := _cleaned(self._lookup(source) or ())):
                yield values

    def _lookup(self, source: str) -> list[str] | None:
        tree = self._tree
        match source:
            case "<title>":
                return [
                    node.text() for node in tree.find_all("title") if not _is_in_svg_or_math(node)
                ][:1]
            case "<html>":
                return [attribute(tree.root, "lang"), attribute(tree.root, "xml:lang")]
            case "<product>":
                return self.product.images()
            case "datepublished" | "datemodified":  # in the body, these may date a comment
                metas = (node for node in tree.find_all("meta") if _is_in_head(node, source))
                return [attribute(node, "content") for node in metas]
            case "ld:headline":  # the page's product cannot be chosen until it has a title
                return self._jsonld.of_page("headline", [])
        if source.startswith("ld:"):
            return self._jsonld.of_page(source[3:], self.product.entities)
        return self._metas.get(source)


def _cleaned(texts: Sequence[str]) -> list[str]:
    return list(filter(None, map(clean_text, texts)))


def _is_in_future(date: str) -> bool:
    """Tomorrow does not count, since it has begun in some time zones."""
    return date[:10] > (datetime.now(UTC) + timedelta(days=1)).date().isoformat()


def _is_in_head(meta: Node, name: str) -> bool:
    names = (attribute(meta, key).lower() for key in ("name", "property", "itemprop"))
    return name in names and meta.parent is not None and meta.parent.tag == "head"


def _is_in_svg_or_math(title: Node) -> bool:
    parent = title.parent
    for _ in range(8):
        if parent is None or parent.tag in ("svg", "math"):
            break
        parent = parent.parent
    return parent is not None and parent.tag in ("svg", "math")
