"""Extract the links that a crawler may follow from a page, each with its link text."""

import re
from itertools import islice, starmap

from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text
from sitesearch.extract.html.regions import Regions
from sitesearch.extract.values import shorten
from sitesearch.model.address import normalise, resolve
from sitesearch.model.page import Link

MAX_LINK_TEXT = 200

_NOFOLLOW = re.compile(r"(?i)\bnofollow\b")
_INVISIBLE = {"script", "style", "title", "desc"}
_INLINE = {"span", "code", "b", "i", "em", "strong", "u", "mark", "wbr", "sub", "-comment"}
_SOURCES = (("a", "href"), ("area", "href"), ("frame", "src"), ("iframe", "src"))


def read_links(tree: DomTree, url: str, base: str, regions: Regions) -> tuple[Link, ...]:
    """Return each distinct pair of target and link text. Relative links start from `base`.

    Links marked nofollow, and links to the page's own `url`, are left out.
    """
    own_url = normalise(url)
    targets: dict[str, str | None] = {}
    found: dict[tuple[str, str], None] = {}
    nofollow, no_link_text = regions.nofollow, regions.no_link_text
    for tag, source in _SOURCES:
        for node in tree.search_tag(tag):
            attributes = node.attrs
            if (reference := attributes.get(source)) is None:
                continue
            if (reference := reference.partition("#")[0]) not in targets:
                targets[reference] = resolve(base, reference)
            target = targets[reference]
            if not target or target == own_url or (nofollow and node.mem_id in nofollow):
                continue
            if "rel" in attributes and _NOFOLLOW.search(attributes["rel"] or ""):
                continue
            has_text = source == "href" and not (no_link_text and node.mem_id in no_link_text)
            found[target, _link_text(node, no_link_text) if has_text else ""] = None
    return tuple(starmap(Link, found))


def _link_text(link: Node, no_link_text: set[int]) -> str:
    node = link.first_child
    while node is not None and node.next is None and node.tag in _INLINE:
        node = node.first_child
    text = node.text_content if node is not None and node.next is None else None
    text = clean_text(_nested_text(link, no_link_text) if text is None else text)
    return text if len(text) <= MAX_LINK_TEXT else shorten(text, MAX_LINK_TEXT)


def _nested_text(link: Node, no_link_text: set[int]) -> str:
    """Return the text of a link that has child elements, or else the `alt` of its image."""
    parts: list[str] = []
    alternative = ""
    invisible = False
    for node in islice(link.traverse(include_text=True), MAX_LINK_TEXT):
        if (text := node.text_content) is not None:
            parts.append("" if invisible else text)
            invisible = False
        elif (tag := node.tag) in ("img", "area"):
            if not alternative and node.mem_id not in no_link_text:
                alternative = attribute(node, "alt")
        elif tag not in _INLINE:
            parts.append(" ")
            invisible = tag in _INVISIBLE and node.first_child is not None
    return "".join(parts).strip() or alternative
