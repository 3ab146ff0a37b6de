"""What a page tells a crawler: its base, robots directives, canonical, refresh and feeds."""

import re

from sitesearch.extract.html.conventions import ATTRIBUTE_TRACE, NOINDEX
from sitesearch.extract.html.tree import Node, Tree, attribute
from sitesearch.model.address import join, normalise, resolve

PROMPT_SECONDS = 5  # a later refresh leaves time to read the page, so it is no redirect
MAX_FEEDS = 20

_ROBOTS_NAMES = ("robots", "st:robots", "sitesearchbot")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_REFRESH = re.compile(r"(?is)(\d{0,9})(?:\.\d*)?\s*+[;,\s]?\s*+(?:url\s*=\s*)?(.*)")
_FURTHEST_FROM_HEAD = 200


def read_base(tree: Tree, url: str) -> str:
    for node in tree.all("base"):
        if "href" in node.attrs:
            return join(url, attribute(node, "href")) or url
    return url


def read_robots(tree: Tree, agent: str) -> tuple[tuple[str, str], ...]:
    names = (*_ROBOTS_NAMES, agent.lower())
    found = [meta for meta in tree.metas if meta[0] in names]
    if tree.mentions(ATTRIBUTE_TRACE) and tree.root.css_matches(NOINDEX):
        found.append(("robots", "noindex"))
    return tuple(dict.fromkeys(found))


def read_canonical(tree: Tree, base: str) -> str:
    targets = {
        resolve(base, reference)
        for node in tree.relations["canonical"]
        if (reference := attribute(node, "href")) and _is_in_head(node)
    }
    return targets.pop() or "" if len(targets) == 1 else ""


def read_feeds(tree: Tree, base: str) -> tuple[str, ...]:
    targets = (
        resolve(base, reference)
        for node in tree.relations["alternate"]
        if (reference := attribute(node, "href")) and _is_feed(node)
    )
    return tuple(dict.fromkeys(filter(None, targets)))[:MAX_FEEDS]


def read_refresh(tree: Tree, url: str, base: str) -> str:
    if not any(name == "refresh" for name, _ in tree.metas):
        return ""
    for node in tree.all("meta"):
        if attribute(node, "http-equiv").lower() != "refresh" or _is_in_noscript(node):
            continue
        content = attribute(node, "content")
        match = _REFRESH.fullmatch(content) if re.match(r"[\d.]+[;,\s]", content) else None
        if match and int(match[1] or 0) <= PROMPT_SECONDS:
            reference = match[2]
            if reference.startswith(("'", '"')):
                reference = reference[1:].partition(reference[0])[0]
            target = resolve(base, reference) if reference.strip(";, ") else None
            return target if target and target != normalise(url) else ""
    return ""


def _is_feed(link: Node) -> bool:
    kind = attribute(link, "type").lower().partition(";")[0].strip()
    # JSON Feed 1.0 used the plain type, under which WordPress announces its API.
    if kind == "application/json":
        return "feed" in (attribute(link, "title") + attribute(link, "href")).lower()
    return kind in _FEED_TYPES


def _is_in_head(node: Node) -> bool:
    """Whether it was written there. A stray <img> or <div> makes the parser end the head early."""
    parent = node.parent
    if parent is None or parent.tag != "body":
        return parent is not None and parent.tag == "head"
    earlier = node.prev
    for _ in range(_FURTHEST_FROM_HEAD):
        if earlier is None:
            return True
        if earlier.tag not in ("script", "style", "title", "noscript") and earlier.text().strip():
            break
        earlier = earlier.prev
    return False


def _is_in_noscript(node: Node) -> bool:
    parent = node.parent
    while parent is not None and parent.tag != "noscript":
        parent = parent.parent
    return parent is not None
