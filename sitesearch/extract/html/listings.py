"""Recognise a listing: a page whose main text quotes the pages that it links to."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, pairwise
from statistics import median

from sitesearch.extract.html.parsing.dom import DomTree, attribute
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
_CARD_START = 120  # characters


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
    titles = {link.text for link in links if link.url.startswith(origin)}
    if headings := _linked_headings(blocks, titles):
        titles -= {link.text for link in links if _PROFILE_PATH.search(link.url)}
        headings = _linked_headings(blocks, titles)
    linked = [at for at, block in enumerate(blocks) if block.text in titles]
    products = _priced(blocks, sorted({*linked, *headings}))
    if len(products) >= (1 if is_declared else _MIN_PRICED_ENTRIES) and _fill(blocks, products):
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


def _linked_headings(blocks: Sequence[Block], titles: set[str]) -> list[int]:
    """Return the places of the headings that are links, or that start a card which is one link."""
    headings = [(at, block.text) for at, block in enumerate(blocks) if block.level > 1]
    cards = _card_titles(blocks, [at for at, text in headings if text not in titles], titles)
    return [at for at, text in headings if text in titles or at in cards]


def _card_titles(blocks: Sequence[Block], headings: list[int], titles: set[str]) -> set[int]:
    """The text of a card's link is that of its heading, followed by that of the next block."""
    ordered, found = sorted(titles) if headings else [], set()
    for at in headings:
        start = " ".join(block.text for block in blocks[at : at + 2])[:_CARD_START]
        place = bisect_left(ordered, start)
        if ordered[place : place + 1] and ordered[place].startswith(start):
            found.add(at)
    return found


def _priced(blocks: Sequence[Block], entries: list[int]) -> list[int]:
    """Return those of the entries that a price follows."""
    return [
        at
        for at, end in pairwise([*entries, len(blocks)])
        if any(
            len(block.text) < 80 and _PRICE.search(block.text)
            for block in blocks[at : min(end, at + 1 + _PRICE_REACH)]
        )
    ]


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
