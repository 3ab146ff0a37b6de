"""Extract the links that a crawler may follow from a page, each with its link text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice, repeat, starmap

from sitesearch.extract.html.links.platforms import is_page_source, tool_links
from sitesearch.extract.html.links.routes import Routes
from sitesearch.extract.html.links.viewers import viewed_file
from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text, tag_ids
from sitesearch.extract.html.regions import Regions
from sitesearch.extract.values import shorten
from sitesearch.model.address import folder_of, normalise, normalise_page, resolve
from sitesearch.model.page import Link

MAX_LINK_TEXT = 200

_NOFOLLOW = re.compile(r"(?i)\bnofollow\b")
_FEED_TYPE = re.compile("(?i)rss|atom|json")
_INVISIBLE = {"script", "style", "title", "desc"}
_INLINE, _TIME = tag_ids("span code b i em strong u mark wbr sub"), tag_ids("time")
# The elements other than <a>. A script copies `data-src` to `src` when the element comes into view.
_SOURCES = {
    "area": ("href",),
    "frame": ("src",),
    "iframe": ("src", "data-src"),
    "embed": ("src", "data-src"),
    "object": ("data", "data-src"),
    "param": ("value",),
}
_ADDRESS_PARAMETERS = ("src", "url")  # the names of the <param> elements that hold an address
_NO_DOCUMENT = ("image/", "audio/", "video/", "application/x-shockwave", "application/x-java")


def read_links(tree: DomTree, url: str, base: str, regions: Regions) -> tuple[Link, ...]:
    """Return each distinct pair of target and link text. Relative links start from `base`.

    Links marked nofollow, and links to the page's own `url`, are left out. A link to a viewer leads
    to the file that it shows. A link such as "/app#/guide" leads both to its document and to the
    route, since only the crawl can tell whether that is a page.
    """
    document, folder, routes = normalise(url), folder_of(base), Routes(tree)
    own_url = normalise_page(url) if "#" in url else document
    targets: dict[str, str | None] = {}
    found: dict[tuple[str, str], None] = {}
    nofollow, no_link_text = regions.nofollow | tool_links(tree), regions.no_link_text
    for node, source in chain(zip(tree.find_all("a"), repeat("href")), _other_links(tree)):
        attributes = node.attributes
        if (given := attributes.get(source)) is None:
            continue
        reference, _, fragment = given.partition("#")
        if reference not in targets:
            # A path leads to the same target from all pages of a folder, which suits the cache.
            is_path = reference[:1] > " " and reference[0] != "?"
            targets[reference] = _target(folder if is_path else base, reference)
        if not (target := targets[reference]) or (nofollow and node.mem_id in nofollow):
            continue
        if "rel" in attributes and _NOFOLLOW.search(attributes["rel"] or ""):
            continue
        if fragment and "viewer" in target.lower() and (file := viewed_file(target, fragment)):
            target, fragment = file, ""
        route = routes.split(given)[0] if "/" in fragment else ""
        # In an app, "#top" stays on the route, whereas "#/" leaves it.
        is_anchor = not reference and "/" not in fragment and target == document
        if is_anchor or target + route == own_url:
            continue
        has_text = source == "href" and not (no_link_text and node.mem_id in no_link_text)
        text = _link_text(node, no_link_text) if has_text else ""
        found[target + route, text] = None
        if route and target != document:
            found[target, text] = None
    for node in _related_pages(tree):
        if (target := resolve(base, attribute(node, "href"))) and target != document:
            found[target, ""] = None
    return tuple(starmap(Link, found))


def _other_links(tree: DomTree) -> Iterator[tuple[Node, str]]:
    """Yield the other elements that link or embed, with each attribute that may hold an address."""
    for node in tree.find_all("embeds"):
        embedding = node
        if node.tag == "param":
            if attribute(node, "name").lower() not in _ADDRESS_PARAMETERS:
                continue
            embedding = node.parent or node
        if not attribute(embedding, "type").lower().startswith(_NO_DOCUMENT):
            yield from ((node, source) for source in _SOURCES[node.tag or ""])


@lru_cache(maxsize=4096)
def _target(base: str, reference: str) -> str | None:
    if (url := resolve(base, reference)) is None or is_page_source(url):
        return None
    return (viewed_file(url, "") or url) if "?" in url else url


def _related_pages(tree: DomTree) -> list[Node]:
    """Return the <link> elements that name a translation, or the next or previous page."""
    by_rel = tree.links_by_rel
    translations = [
        node
        for node in by_rel["alternate"]
        if "hreflang" in node.attrs and not _FEED_TYPE.search(attribute(node, "type"))
    ]
    nodes = [*translations, *by_rel["next"], *by_rel["prev"], *by_rel["previous"]]
    return [node for node in nodes if not _NOFOLLOW.search(attribute(node, "rel"))]


def _link_text(link: Node, no_link_text: set[int]) -> str:
    text = None
    node = link.first_child
    while node is not None and node.next is None and (text := node.text_content) is None:
        if (tag_id := node.tag_id) in _TIME:
            return ""  # a blog links each post by its date, which is no name for it
        node = node.first_child if tag_id in _INLINE else None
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
        elif node.tag_id in _INLINE or node.is_comment_node:
            continue
        elif (tag := node.tag) in ("img", "area"):
            if not alternative and node.mem_id not in no_link_text:
                alternative = attribute(node, "alt")
        else:
            parts.append(" ")
            invisible = tag in _INVISIBLE and node.first_child is not None
    return "".join(parts).strip() or alternative
