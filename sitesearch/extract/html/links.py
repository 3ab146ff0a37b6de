"""The links that a crawler may follow, with the text that names each target."""

import re
from itertools import islice, starmap

from sitesearch.extract.html.regions import Regions
from sitesearch.extract.html.tree import Node, Tree, attribute, clean
from sitesearch.extract.values import shorten
from sitesearch.model.address import normalise, resolve
from sitesearch.model.page import Link

MAX_LINK_TEXT = 200

_NOFOLLOW = re.compile(r"(?i)\bnofollow\b")
_UNSEEN = {"script", "style", "title", "desc"}
_IN_WORD = {"span", "code", "b", "i", "em", "strong", "u", "mark", "wbr", "sub", "-comment"}
_SOURCES = (("a", "href"), ("area", "href"), ("frame", "src"), ("iframe", "src"))


def read_links(tree: Tree, url: str, base: str, regions: Regions) -> tuple[Link, ...]:
    own = normalise(url)
    targets: dict[str, str | None] = {}
    found: dict[tuple[str, str], None] = {}
    unfollowed, unnamed = regions.unfollowed, regions.unnamed
    for tag, source in _SOURCES:
        for node in tree.tagged(tag):
            attributes = node.attrs
            if (reference := attributes.get(source)) is None:
                continue
            if (reference := reference.partition("#")[0]) not in targets:
                targets[reference] = resolve(base, reference)
            target = targets[reference]
            if not target or target == own or (unfollowed and node.mem_id in unfollowed):
                continue
            if "rel" in attributes and _NOFOLLOW.search(attributes["rel"] or ""):
                continue
            named = source == "href" and not (unnamed and node.mem_id in unnamed)
            found[target, _text(node, unnamed) if named else ""] = None
    return tuple(starmap(Link, found))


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
