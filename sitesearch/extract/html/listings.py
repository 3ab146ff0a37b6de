"""Recognise a listing: a page whose main text quotes the pages that it links to."""

from collections.abc import Sequence

from sitesearch.extract.html.parsing.dom import DomTree
from sitesearch.model.document import ListingKind
from sitesearch.model.page import Block, Link


def listing_kind(
    tree: DomTree, url: str, blocks: Sequence[Block], links: Sequence[Link]
) -> ListingKind:
    """Say what kind of listing a page is, given its main text and links, or "" if it is none."""
    texts = {link.text for link in links}
    return "index" if sum(block.level > 1 and block.text in texts for block in blocks) > 1 else ""
