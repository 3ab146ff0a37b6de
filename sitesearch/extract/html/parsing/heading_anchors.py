"""Find the URL fragment that links to a heading, so that a hit can link to its section."""

import re
from collections.abc import Sequence
from itertools import islice
from urllib.parse import unquote

from sitesearch.extract.html.parsing.dom import Node
from sitesearch.model.page import Block

PERMALINK_SIGNS = {"¶", "#", "§", "🔗", "⚓", "∞", "\u200b", "\uf0c1", "↩", "↩︎"}
_DECORATION_CLASS = re.compile(
    "headerlink|editsection|material-(?:icons|symbols)|sr-only|visually-?hidden"
)
_SEARCH_DISTANCE = 6  # how many nodes away an anchor is looked for


def is_heading_decoration(inline: Node) -> bool:
    """Tell whether an element inside a heading is a permalink, an icon or an "edit" link."""
    attributes = inline.attributes
    if not attributes:
        return False
    if inline.tag == "a" and inline.text_lexbor().strip() in PERMALINK_SIGNS:
        return True
    return bool(
        _DECORATION_CLASS.search(attributes.get("class") or "")
    ) and not _is_only_content_of_parent(inline)


def _is_only_content_of_parent(inline: Node) -> bool:
    parent = inline.parent
    beside = (inline.prev, inline.next)
    is_alone = all(node is None or node.is_empty_text_node for node in beside)
    return (
        is_alone
        and parent is not None
        and (parent.tag != "a" or _is_only_content_of_parent(parent))
    )


def heading_anchor(
    heading: Node, ancestors: Sequence[tuple[Node, int, int]], blocks: Sequence[Block]
) -> str:
    """Return the fragment that leads to `heading`, or "" if there is none.

    It is the heading's id, an anchor in or just before the heading, or the id of the section that
    the heading opens. The last value in each tuple of `ancestors` is the number of `blocks` that
    came before that ancestor.
    """
    if anchor := heading.id or "":
        return anchor
    inside = list(islice(heading.traverse(), 1, 2 * _SEARCH_DISTANCE))
    if anchor := next(filter(None, map(_anchor_name, inside)), "") or _anchor_just_before(heading):
        return anchor
    for ancestor, _, start in ancestors[: -_SEARCH_DISTANCE - 1 : -1]:
        if start < len(blocks):
            # A label or a date may come before a section's heading.
            is_first = len(blocks) - start < 3 and not any(block.level for block in blocks[start:])
            if not is_first:
                break
            if ancestor.tag in ("section", "article") and (anchor := _anchor_name(ancestor)):
                return anchor
        elif anchor := _anchor_name(ancestor) or _anchor_just_before(ancestor):
            return anchor
    references = (node.attrs.get("href") or "" for node in inside if node.tag == "a")
    return next((unquote(each[1:]) for each in references if each.startswith("#")), "")


def _anchor_name(element: Node) -> str:
    return element.id or (element.tag == "a" and element.attributes.get("name")) or ""


def _anchor_just_before(element: Node) -> str:
    node = element.prev
    for _ in range(_SEARCH_DISTANCE):
        if node is None or (node.is_text_node and not node.is_empty_text_node):
            break
        if node.is_element_node:
            # Markdown wraps a lone anchor in a paragraph.
            child = node.first_child
            if child is not None and node.tag == "p" and child.next is None and child.tag == "a":
                node, child = child, child.first_child
            if child is not None and not (child.is_empty_text_node and child.next is None):
                break
            if node.tag in ("a", "span", "div") and (name := _anchor_name(node)):
                return name
        node = node.prev
    return ""
