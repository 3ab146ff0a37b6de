"""Read a page's standard metadata from the owner's fields, HTML, Open Graph and JSON-LD."""

import re
from collections.abc import Iterator
from functools import cached_property

from sitesearch.extract.html.metadata.jsonld import read_jsonld
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text
from sitesearch.extract.language import primary_subtag
from sitesearch.extract.values import MAX_STRING, MAX_VALUES, parse_or_report
from sitesearch.model.address import join

# Where each value is looked for, in order: names of meta tags, and "ld:" properties of JSON-LD.
_SOURCES = {
    "title": ("<title>", "og:title", "twitter:title", "ld:headline", "dc.title"),
    "description": (
        "description", "og:description", "twitter:description", "ld:description", "dc.description",
    ),
    "keywords": ("keywords", "news_keywords", "article:tag", "ld:keywords", "dc.subject"),
    "image": ("og:image", "og:image:url", "og:image:secure_url", "twitter:image", "ld:image"),
    "language": ("<html>", "content-language", "og:locale", "ld:inLanguage", "dc.language"),
    "published_at": (
        "article:published_time", "ld:datePublished", "datepublished", "ld:uploadDate", "date",
        "dcterms.issued", "dcterms.created", "dc.date.issued", "dc.date", "pubdate", "<published>",
    ),
    "modified_at": (
        "article:modified_time", "ld:dateModified", "og:updated_time", "datemodified",
        "dcterms.modified", "dc.date.modified", "last-modified", "<modified>",
    ),
}  # fmt: skip
_TIMES = {
    "<published>": "time[datetime]:is([pubdate],[itemprop=datePublished],.published,.dt-published)",
    "<modified>": "time[datetime]:is([itemprop=dateModified],.updated,.dt-updated)",
}


class Metadata:
    """Looks up each standard field in its sources, in order, and gives the first good value."""

    def __init__(self, tree: DomTree, given: dict[str, list[str]], problems: list[str]) -> None:
        """`given` holds the owner's own values, which come first. Bad dates go to `problems`."""
        self._tree, self._given, self._problems = tree, given, problems
        self._metas: dict[str, list[str]] = {}
        for name, content in tree.metas:
            self._metas.setdefault(name, []).append(content)

    def text(self, key: str) -> str:
        return next(self._values(key), "")[:MAX_STRING]

    def keywords(self) -> tuple[str, ...]:
        texts = next(self._groups("keywords"), [])
        words = (word.strip() for text in texts for word in re.split("[,;，、]", text))
        return tuple(dict.fromkeys(word[:MAX_STRING] for word in words if word))[:MAX_VALUES]

    def image(self, base: str) -> str:
        return next(filter(None, (join(base, value) for value in self._values("image"))), "")

    def language(self) -> str:
        return next(filter(None, map(primary_subtag, self._values("language"))), "")

    def date(self, key: str) -> str:
        dates = (parse_or_report(key, value, "date", self._problems) for value in self._values(key))
        return next(filter(None, dates), "")

    def _values(self, key: str) -> Iterator[str]:
        return (value for group in self._groups(key) for value in group)

    def _groups(self, key: str) -> Iterator[list[str]]:
        """Yield the values for `key` from each source that has any, best source first."""
        for source in ("", *_SOURCES[key]):
            values = self._lookup(source) if source else self._given.get(key)
            if values and (values := [text for text in map(clean_text, values) if text]):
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
            case "<published>" | "<modified>":
                # Several belong to the entries of a list, and not to the page.
                times = tree.find_all("time") and tree.body.css(_TIMES[source])
                dates = {attribute(node, "datetime") for node in times}
                return list(dates) if len(dates) == 1 else None
        return self._jsonld.get(source[3:]) if source[:3] == "ld:" else self._metas.get(source)

    @cached_property
    def _jsonld(self) -> dict[str, list[str]]:
        return read_jsonld(self._tree)


def _is_in_svg_or_math(title: Node) -> bool:
    parent = title.parent
    for _ in range(8):
        if parent is None or parent.tag in ("svg", "math"):
            break
        parent = parent.parent
    return parent is not None and parent.tag in ("svg", "math")
