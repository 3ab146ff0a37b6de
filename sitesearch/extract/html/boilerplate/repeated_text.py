"""Boilerplate rules for text that occurs more than once in a page. The first copy stays."""

import re
from collections import Counter
from itertools import compress
from operator import not_

from sitesearch.extract.html.boilerplate.roles import CONTENT_ROLES, TEXT_TAGS, Role
from sitesearch.extract.html.boilerplate.selection import BlockSelection
from sitesearch.extract.html.parsing.dom import Node

MIN_COPY_LENGTH = 100

_DIGIT = re.compile(r"\d")  # text with a digit, such as a price or a date, is not a label


def drop_repeated_text(selection: BlockSelection) -> None:
    """Drop later copies of whole elements, and of labels that occur three times or more."""
    texts = [block.text for block in compress(selection.blocks, selection.kept)]
    if len(set(texts)) == len(texts):
        return
    repeated = {text: count for text, count in Counter(texts).items() if count > 1}
    if sum(len(text) * (count - 1) for text, count in repeated.items()) >= MIN_COPY_LENGTH:
        _drop_copied_elements(selection)
    if labels := {text for text, n in repeated.items() if n > 2 and not _DIGIT.search(text)}:
        _drop_repeated_labels(selection, labels)


def _drop_repeated_labels(selection: BlockSelection, labels: set[str]) -> None:
    """Keep only the first occurrence of a label such as "Reply" or "Add to cart"."""
    # In a table, a list or a note, a repeat is intended.
    in_text = selection.nesting_counts(selection.with_role(*CONTENT_ROLES))
    seen = set()
    for at in compress(range(len(in_text)), map(not_, in_text)):
        if (text := selection.blocks[at].text) in labels and selection.kept[at]:
            selection.kept[at] = text not in seen
            seen.add(text)


def _drop_copied_elements(selection: BlockSelection) -> None:
    """Drop the second copy of an element, such as one made for phones or for a carousel."""
    length = selection.kept_sums(selection.lengths).before
    digest = selection.kept_sums([hash(block.text) >> 16 for block in selection.blocks]).before
    first_ends: dict[int, int] = {}
    copies = [
        element
        for element in reversed(selection.containers)
        if length[end := element.end] - length[start := element.start] >= MIN_COPY_LENGTH
        and first_ends.setdefault(digest[end] - digest[start], end) <= start
    ]
    if copies:
        intended = selection.nesting_counts(
            p for p in selection.with_role(Role.STRUCTURED) if _may_repeat(p.node)
        )
        selection.drop_elements(
            p for p in copies if not intended[p.start] and p.node.tag not in TEXT_TAGS
        )


def _may_repeat(node: Node) -> bool:
    """Tell whether repeats in this element are intended, as in a table, a note or a tab."""
    if node.tag in TEXT_TAGS:
        return True
    attributes = node.attributes
    return "admonition" in (attributes.get("class") or "") or attributes.get("role") == "tabpanel"
