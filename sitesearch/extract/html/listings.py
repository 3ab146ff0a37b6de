"""Recognise a listing: a page whose main text quotes the pages that it links to."""

import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute
from sitesearch.model import address
from sitesearch.model.document import ListingKind
from sitesearch.model.page import Block, Link

# Classes of <body>, from WordPress, Ghost, Drupal and MediaWiki, and then from shop software.
_ARCHIVE_CLASSES = {
    "archive", "paged", "search-results", "tag-template", "author-template", "path-taxonomy",
    "ns-14",
}  # fmt: skip
_SHOP_CLASSES = {
    "tax-product_cat", "post-type-archive-product", "template-collection", "catalog-category-view",
}  # fmt: skip
_LATER_PAGE = re.compile(r"(?i)/(?:page|seite|pagina)[/-]?\d+/?$|[?&](?:paged?|pg)=(?![01]\b)\d")
_ARCHIVE_PATH = re.compile(
    r"(?i)/(?:tags?|tagged|labels?|authors?|archives?)(?:/[^/]*)?/?$"
    r"|^(?:/[^/]+){0,2}/(?:19|20)\d\d(?:/\d\d?){0,2}/?$|[?&](?:tag|cat|author|m)="
)
_CATEGORY_PATH = re.compile(r"(?i)[/-](?:categor(?:y|ies|ia|ie)|kategorie|collections)/")
# In a forum, each post is headed by a link to its author.
_PROFILE_PATH = re.compile(r"(?i)/(?:members?|users?|u|profiles?|people)/|memberlist\.php")
_PRICE = re.compile(r"[$€£¥₹]\s?\d|\d\s?(?:[$€£¥₹]|kr\b|zł|Kč|CHF|EUR|USD)|(?:CHF|EUR|USD)\s?\d")

# Where no convention says that a page is a listing, it needs this many entries, which make up this
# share of its text, and are typically no longer than an excerpt.
_MIN_ENTRIES, _MIN_SHARE, _MAX_EXCERPT = 2, 0.6, 700
_MIN_SHARE_BY_CONVENTION = 0.4
_MIN_PRICED_ENTRIES = 3
_PRICE_REACH = 3  # a product's price stands within this many blocks of its name
_MAX_HEADINGS = 300
_MAX_CARD_DEPTH = 4
_MAX_ENTRIES_BEFORE_A_PRICE = 40
_RELEASE = re.compile(r"\W?v?\d+\.\d+\.\d")  # a changelog's headings link to their changes


def listing_kind(
    tree: DomTree, url: str, blocks: Sequence[Block], links: Sequence[Link]
) -> ListingKind:
    """Say what kind of listing a page is, given its main text and links, or "" if it is none."""
    origin, path = address.split(address.route_as_path(url))
    classes = attribute(tree.body, "class").split()
    is_later = bool(_LATER_PAGE.search(path))
    if not _SHOP_CLASSES.isdisjoint(classes):
        return "archive" if is_later else "index"
    if any(name == "article:published_time" for name, _ in tree.metas) and "archive" not in classes:
        return ""
    is_declared = not _ARCHIVE_CLASSES.isdisjoint(classes)
    is_category = bool(_CATEGORY_PATH.search(path))
    by_convention = is_later or is_category or bool(_ARCHIVE_PATH.search(path))
    titles = {link.text: link.url for link in links if link.url.startswith(origin)}
    headings = _linked_headings(tree, blocks, titles)
    linked = [at for at, block in enumerate(blocks) if block.text in titles and not block.level]
    entries, least = sorted({*linked, *headings}), 1 if is_declared else _MIN_PRICED_ENTRIES
    products = _priced(blocks, entries) if len(entries) >= least else []
    if len(products) >= least and _fill(blocks, products):
        return "archive" if is_later else "index"
    if is_declared and (headings or _fill(blocks, linked, by_convention=True)):
        # WordPress calls the page of all of a custom type's posts an archive too.
        return "index" if "post-type-archive" in classes and not is_later else "archive"
    if not by_convention:
        has_entries = len({blocks[at].text for at in headings}) >= _MIN_ENTRIES
        return "index" if has_entries and _fill(blocks, headings) else ""
    if not (_fill(blocks, headings, by_convention=True) or _fill(blocks, linked)):
        return ""
    # A category of dated posts is an archive. One with no dates may be a shop's or a help centre's.
    return "index" if is_category and not (is_later or tree.find_all("time")) else "archive"


def _linked_headings(tree: DomTree, blocks: Sequence[Block], titles: dict[str, str]) -> list[int]:
    """Return the places of the subheadings that are links to entries, or stand inside one.

    `titles` has the texts of the links within the site, with their targets.
    """
    # A card that is one link has its heading at the start of the link's text, or soon after.
    texts = "\n".join(titles)
    headings = [(at, block) for at, block in enumerate(blocks) if block.level > 1][:_MAX_HEADINGS]
    if not (headings := [(at, block) for at, block in headings if block.text[:60] in texts]):
        return []
    nodes = (n for level in {b.level for _, b in headings} for n in tree.search_tag(f"h{level}"))
    linked = {_letters(node.text()) for node in nodes if _is_link(node)}
    return [
        at
        for at, block in headings
        if _letters(block.text) in linked
        and not (_RELEASE.match(block.text) or _PROFILE_PATH.search(titles.get(block.text, "")))
    ]


def _is_link(heading: Node) -> bool:
    """Whether a heading holds a link to another page, or stands in one."""
    link = heading.css_first("a[href]:not([href^='#'])")
    for _ in range(_MAX_CARD_DEPTH):
        if link or (parent := heading.parent) is None:
            break
        heading = parent
        link = parent if parent.tag == "a" and "href" in parent.attrs else None
    return link is not None


def _letters(text: str) -> str:
    return "".join(text.split())


def _priced(blocks: Sequence[Block], entries: list[int]) -> list[int]:
    """Return those of the entries that a price follows, if one of the first few has a price."""
    priced = []
    for number, (at, end) in enumerate(pairwise([*entries, len(blocks)])):
        near = blocks[at : min(end, at + 1 + _PRICE_REACH)]
        if _PRICE.search("\0".join([block.text for block in near if len(block.text) < 80])):
            priced.append(at)
        elif number >= _MAX_ENTRIES_BEFORE_A_PRICE and not priced:
            break
    return priced


def _fill(blocks: Sequence[Block], entries: list[int], *, by_convention: bool = False) -> bool:
    """Whether the entries that start at these blocks make up most of the text.

    Each runs to the next. A conventional archive may show its posts in full.
    """
    if not entries:
        return False
    starts = [0, *accumulate(len(block.text) for block in blocks)]
    lengths = [starts[end] - starts[at] for at, end in pairwise([*entries, len(blocks)])]
    if by_convention:
        return sum(lengths) >= starts[-1] * _MIN_SHARE_BY_CONVENTION
    typical = median(lengths)
    quoted = sum(min(length, 2 * typical) for length in lengths)
    return typical <= _MAX_EXCERPT and quoted >= starts[-1] * _MIN_SHARE
