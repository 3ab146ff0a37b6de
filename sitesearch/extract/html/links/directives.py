"""Read a page's canonical link, robots meta tags, meta refresh, base URL and feed links."""

import re

from sitesearch.extract.html.links.platforms import redirect_link
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute
from sitesearch.extract.html.vendor_markup import ATTRIBUTE_PREFIX_PATTERN, NOINDEX
from sitesearch.model.address import join, normalise, resolve

MAX_REFRESH_DELAY = 5  # seconds; a later refresh leaves time to read, so it is not a redirect
MAX_FEEDS = 20

_ROBOTS_NAMES = ("robots", "st:robots", "sitesearchbot")
_FEED_TYPES = ("application/rss+xml", "application/atom+xml", "application/feed+json")
_REFRESH = re.compile(r"(?is)(\d{0,9})(?:\.\d*)?\s*+[;,\s]?\s*+(?:url\s*=\s*)?(.*)")
_MAX_NODES_AFTER_HEAD = 200


def read_base(tree: DomTree, url: str) -> str:
    """Return the URL that relative links start from: the first <base href>, or else `url`."""
    for node in tree.find_all("base"):
        if "href" in node.attrs:
            return join(url, attribute(node, "href")) or url
    return url


def read_robots(tree: DomTree, agent: str) -> tuple[tuple[str, str], ...]:
    """Return the name and content of each robots meta tag that applies to this crawler."""
    names = (*_ROBOTS_NAMES, agent.lower())
    found = [meta for meta in tree.metas if meta[0] in names]
    if tree.source_matches(ATTRIBUTE_PREFIX_PATTERN) and tree.root.css_matches(NOINDEX):
        found.append(("robots", "noindex"))
    return tuple(dict.fromkeys(found))


def read_canonical(tree: DomTree, base: str) -> str:
    """Return the canonical URL, or "" unless the page's head names exactly one."""
    targets = {
        resolve(base, reference)
        for node in tree.links_by_rel["canonical"]
        if (reference := attribute(node, "href")) and _is_in_head(node)
    }
    return targets.pop() or "" if len(targets) == 1 else ""


def read_feeds(tree: DomTree, base: str) -> tuple[str, ...]:
    """Return the URLs of the feeds that the page announces with <link rel="alternate">."""
    targets = (
        resolve(base, reference)
        for node in tree.links_by_rel["alternate"]
        if (reference := attribute(node, "href")) and _is_feed(node)
    )
    return tuple(dict.fromkeys(filter(None, targets)))[:MAX_FEEDS]


def read_refresh(tree: DomTree, url: str, base: str) -> str:
    """Return the URL that a meta refresh or a wiki's redirect stub leads to, or else ""."""
    if (link := redirect_link(tree)) is not None:
        return resolve(base, attribute(link, "href")) or ""
    if not any(name == "refresh" for name, _ in tree.metas):
        return ""
    for node in tree.find_all("meta"):
        if attribute(node, "http-equiv").lower() != "refresh" or _is_in_noscript(node):
            continue
        content = attribute(node, "content")
        match = _REFRESH.fullmatch(content) if re.match(r"[\d.]+[;,\s]", content) else None
        if match and int(match[1] or 0) <= MAX_REFRESH_DELAY:
            reference = match[2]
            if reference.startswith(("'", '"')):
                reference = reference[1:].partition(reference[0])[0]
            target = resolve(base, reference) if reference.strip(";, ") else None
            return target if target and target != normalise(url) else ""
    return ""


def _is_feed(link: Node) -> bool:
    media_type = attribute(link, "type").lower().partition(";")[0].strip()
    # JSON Feed 1.0 used the plain type, under which WordPress announces its API.
    if media_type == "application/json":
        return "feed" in (attribute(link, "title") + attribute(link, "href")).lower()
    return media_type in _FEED_TYPES


def _is_in_head(node: Node) -> bool:
    """Tell whether the author wrote `node` in the head, even if the parser put it in the body.

    A stray <img> or <div> makes the parser end the head early.
    """
    parent = node.parent
    if parent is None or parent.tag != "body":
        return parent is not None and parent.tag == "head"
    earlier = node.prev
    for _ in range(_MAX_NODES_AFTER_HEAD):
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
