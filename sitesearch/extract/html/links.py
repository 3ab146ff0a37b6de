"""The links that a crawler may follow, with the text that names each target."""

import re
from itertools import islice, starmap

from sitesearch.extract.html.regions import Regions
from sitesearch.extract.html.tree import Node, Tree, attribute, clean
from sitesearch.extract.values import shorten
from sitesearch.model.address import normalise, resolve, split
from sitesearch.model.page import Link

MAX_LINK_TEXT = 200

_NOFOLLOW = re.compile(r"(?i)\bnofollow\b")
# A reference that normalising would not change: no port, escape, dot segment, query or session id.
_PLAIN = re.compile(
    r"(https?://[a-z0-9]++(?:[.-][a-z0-9]++)*+)?(?:/(?!/)[\w~,=+:@!-]*+(?:(?<!/)\.[\w~,=+:@!-]*+)*+)++",
    re.ASCII,
)
_NOT_A_PAGE = ("mailto:", "tel:", "javascript:")
_UNSEEN = {"script", "style", "title", "desc"}
_IN_WORD = {"span", "code", "b", "i", "em", "strong", "u", "mark", "wbr", "sub", "-comment"}
_SOURCES = (("a", "href"), ("area", "href"), ("frame", "src"), ("iframe", "src"))


def read_links(tree: Tree, url: str, base: str, regions: Regions) -> tuple[Link, ...]:
    targets = _Targets(url, base)
    found: dict[tuple[str, str], None] = {}
    unfollowed, unnamed = regions.unfollowed, regions.unnamed
    for tag, source in _SOURCES:
        for node in tree.all(tag):
            attributes = node.attrs
            if (reference := attributes.get(source)) is None:
                continue
            target = targets[reference.partition("#")[0]]
            if not target or (unfollowed and node.mem_id in unfollowed):
                continue
            if "rel" in attributes and _NOFOLLOW.search(attributes["rel"] or ""):
                continue
            named = source == "href" and not (unnamed and node.mem_id in unnamed)
            found[target, _text(node, unnamed) if named else ""] = None
    return tuple(starmap(Link, found))


class _Targets(dict[str, str | None]):
    """Where each reference leads, unless that is to the page itself."""

    def __init__(self, url: str, base: str) -> None:
        self._own, self._base = normalise(url), base
        self._origin = split(normalise(base) or "")[0]
        self[""] = None if base == url else self[""]

    def __missing__(self, reference: str) -> str | None:
        # Resolving is a link's main cost, and most links need none of it.
        plain = _PLAIN.match(reference) if self._origin else None
        if plain and plain.end() == len(reference):
            target: str | None = reference if plain[1] else self._origin + reference
        elif plain and reference[plain.end()] == "?":
            target = normalise(reference if plain[1] else self._origin + reference)
        else:
            target = None if reference.startswith(_NOT_A_PAGE) else resolve(self._base, reference)
        self[reference] = target = None if target == self._own else target
        return target


def _text(link: Node, unnamed: set[int]) -> str:
    node = link.first_child
    while node is not None and node.next is None and node.tag in _IN_WORD:
        node = node.first_child
    text = node.text_content if node is not None and node.next is None else None
    text = clean(_nested_text(link, unnamed) if text is None else text)
    return text if len(text) <= MAX_LINK_TEXT else shorten(text, MAX_LINK_TEXT)


def _nested_text(link: Node, unnamed: set[int]) -> str:
    parts: list[str] = []
    alternative = ""
    unseen = False
    for node in islice(link.traverse(include_text=True), MAX_LINK_TEXT):
        if (text := node.text_content) is not None:
            parts.append("" if unseen else text)
            unseen = False
        elif (tag := node.tag) in ("img", "area"):
            if not alternative and node.mem_id not in unnamed:
                alternative = attribute(node, "alt")
        elif tag not in _IN_WORD:
            parts.append(" ")
            unseen = tag in _UNSEEN and node.first_child is not None
    return "".join(parts).strip() or alternative
