"""Rules for text that a page holds more than once. They lose no word."""

from collections import Counter
from itertools import compress

from sitesearch.extract.html.layout import (
    Layout,
)
from sitesearch.extract.html.roles import INSIDE_TEXT, TEXT_TAGS, Role
from sitesearch.extract.html.tree import Node

SHORTEST_COPY = 100


def drop_repeated_labels(layout: Layout) -> None:
    """Keep only the first "Reply" or "Add to cart"."""
    texts = [block.text for block in layout.blocks]
    counts = Counter(texts)
    if len(counts) == len(texts):
        return
    # In a table, a list or a note, a repeat is meant.
    in_text = layout.inside(layout.having(*INSIDE_TEXT))
    seen = set()
    loose = [at for at in compress(range(len(texts)), layout.kept) if not in_text[at]]
    for at in loose:
        if counts[text := texts[at]] > 2 and not any(map(str.isdigit, text)):
            layout.kept[at] = text not in seen
            seen.add(text)


def drop_second_versions(layout: Layout) -> None:
    """Take the copies that are made for phones and for carousels."""
    length, digest = layout.tally(layout.lengths), layout.tally(hash(b.text) for b in layout.blocks)
    first_ends: dict[float, int] = {}
    copies = [
        part
        for part in reversed(layout.parts)
        if part.end - part.start > 1
        and length.of(part) >= SHORTEST_COPY
        and first_ends.setdefault(digest.of(part), part.end) <= part.start
    ]
    if copies:
        meant = layout.inside(p for p in layout.having(Role.STRUCTURE) if _is_exact(p.node))
        layout.drop_parts(p for p in copies if not meant[p.start] and p.node.tag not in TEXT_TAGS)


def _is_exact(node: Node) -> bool:
    return node.tag in TEXT_TAGS or "admonition" in (node.attrs.get("class") or "")
