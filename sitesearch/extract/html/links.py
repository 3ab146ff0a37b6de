"""The links that a crawler may follow, with the text that names each target."""

import re

from sitesearch.extract.html.regions import Regions
from sitesearch.extract.html.tree import Node, Tree, attribute, clean
from sitesearch.extract.values import shorten
from sitesearch.model.address import normalise, resolve, split
from sitesearch.model.page import Link

MAX_LINK_TEXT = 200

_NOFOLLOW = re.compile(r"(?i)\bnofollow\b")
_PLAIN = re.compile(r"(https?://[a-z0-9.:-]++)?/((?:[\w~-][\w.~-]*+(?:/|\Z))*+)", re.ASCII)
_UNSEEN = {"script", "style", "title", "desc"}
_IN_WORD = {"span", "code", "b", "i", "em", "strong", "u", "mark", "wbr", "sub", "-comment"}
_SOURCES = (("a", "href"), ("area", "href"), ("frame", "src"), ("iframe", "src"))


def read_links(tree: Tree, url: str, base: str, regions: Regions) -> tuple[Link, ...]:
    own, origin = normalise(url), split(base)[0]
    targets: dict[str, str | None] = {"": None if base == url else resolve(base, "")}
    found: dict[tuple[str, str], None] = {}
    unfollowed, unnamed = regions.unfollowed, regions.unnamed
    for tag, source in _SOURCES:
        for node in tree.all(tag):
            attributes = node.attrs
            if (reference := attributes.get(source)) is None:
                continue
            reference = reference.partition("#")[0]
            if reference not in targets:
                targets[reference] = _target(base, origin, reference)
            target = targets[reference]
            if not target or target == own or (unfollowed and node.mem_id in unfollowed):
                continue
            if (rel := attributes.get("rel")) and _NOFOLLOW.search(rel):
                continue
            named = source == "href" and not (unnamed and node.mem_id in unnamed)
            found[target, _text(node, unnamed) if named else ""] = None
    return tuple([Link(*pair) for pair in found])


def _target(base: str, origin: str, reference: str) -> str | None:
    """What `resolve` gives. Most links need none of its work but on their origin, which it caches."""
    if plain := _PLAIN.fullmatch(reference):
        root = resolve(base, (plain[1] or origin) + "/")
        return root and root + plain[2]
    return resolve(base, reference)


def _text(link: Node, unnamed: set[int]) -> str:
    first = link.first_child
    if first is not None and first.is_text_node and first.next is None:
        text = first.text_content or ""
    else:
        text = _nested_text(link, unnamed)
    return shorten(clean(text), MAX_LINK_TEXT)


def _nested_text(link: Node, unnamed: set[int]) -> str:
    parts: list[str] = []
    alternative = ""
    for count, node in enumerate(link.traverse(include_text=True)):
        tag = node.tag
        if count > MAX_LINK_TEXT:
            break
        if tag == "-text":
            parent = node.parent
            if parent and parent.tag not in _UNSEEN:
                parts.append(node.text_content or "")
        elif tag in ("img", "area"):
            if not alternative and node.mem_id not in unnamed:
                alternative = attribute(node, "alt")
        elif tag not in _IN_WORD:
            parts.append(" ")
    return "".join(parts).strip() or alternative
