"""Rules for text that a page holds more than once. They lose no word."""

import re
from collections import Counter
from itertools import compress

from sitesearch.extract.html.layout import (
    Layout,
)
from sitesearch.extract.html.roles import INSIDE_TEXT, TEXT_TAGS, Role
from sitesearch.extract.html.tree import Node

SHORTEST_COPY = 100

_DIGIT = re.compile(r"\d")  # a price or a date is no label


def drop_repeats(layout: Layout) -> None:
    counts = Counter(compress([block.text for block in layout.blocks], layout.kept))
    repeated = {text: count for text, count in counts.items() if count > 1}
    if sum(len(text) * (count - 1) for text, count in repeated.items()) >= SHORTEST_COPY:
        _drop_second_versions(layout)
    if labels := {text for text, n in repeated.items() if n > 2 and not _DIGIT.search(text)}:
        _drop_repeated_labels(layout, labels)


def _drop_repeated_labels(layout: Layout, labels: set[str]) -> None:
    """Keep only the first "Reply" or "Add to cart"."""
    # In a table, a list or a note, a repeat is meant.
    in_text = layout.inside(layout.having(*INSIDE_TEXT))
    seen = set()
    for at, block in enumerate(layout.blocks):
        if block.text in labels and layout.kept[at] and not in_text[at]:
            layout.kept[at] = block.text not in seen
            seen.add(block.text)


def _drop_second_versions(layout: Layout) -> None:
    """Take the copies that are made for phones and for carousels."""
    length = layout.tally(layout.lengths).before
    digest = layout.tally([hash(block.text) >> 16 for block in layout.blocks]).before
    first_ends: dict[int, int] = {}
    copies = [
        part
        for part in reversed(layout.parts)
        if (end := part.end) - (start := part.start) > 1
        and length[end] - length[start] >= SHORTEST_COPY
        and first_ends.setdefault(digest[end] - digest[start], end) <= start
    ]
    if copies:
        meant = layout.inside(p for p in layout.having(Role.STRUCTURE) if _is_exact(p.node))
        layout.drop_parts(p for p in copies if not meant[p.start] and p.node.tag not in TEXT_TAGS)


def _is_exact(node: Node) -> bool:
    return node.tag in TEXT_TAGS or "admonition" in (node.attrs.get("class") or "")
