"""What a block defines."""

import re

from sitesearch.extract.html.tree import Node, clean

LONGEST_TERM = 80

_PARAMETERS = re.compile(r"(?<=\w) ?[(\[=].*")


def defined_terms(element: Node, text: str, phrases: list[tuple[Node, int]]) -> tuple[str, ...]:
    found = [text] if element.tag == "dt" else []
    found += [node.text() for node, _ in phrases if node.tag == "dfn"]
    names = (_PARAMETERS.sub("", clean(term)) for term in found)
    return tuple(name for name in names if 0 < len(name) <= LONGEST_TERM)
