"""Put the parts of a page that React's server streams late in their places, as its script would."""

from sitesearch.extract.html.parsing.dom import DomTree, Node

_MAX_PARTS = 500
_MAX_FALLBACK_NODES = 50


def place_streamed_content(tree: DomTree) -> None:
    """Move each hidden `<div id="S:1">` to the `<template>` with the id "B:1" or "P:1"."""
    places = {
        name[2:]: node
        for node in tree.find_all("template")
        if (name := node.id or "").startswith(("B:", "P:"))
    }
    for part in tree.body.css('body > div[hidden][id^="S:"]')[:_MAX_PARTS] if places else ():
        place = places.pop((part.id or "")[2:], None)
        if place is not None and not _contains(part, place):
            if (place.id or "").startswith("B:"):
                _remove_fallback(place)
            for child in list(part.iter(include_text=True)):
                place.insert_before(child, move=True)


def _contains(element: Node, descendant: Node) -> bool:
    node = descendant.parent
    while node is not None and node.mem_id != element.mem_id:
        node = node.parent
    return node is not None


def _remove_fallback(place: Node) -> None:
    """Remove what is shown until the part arrives, which ends at the comment `<!--/$-->`."""
    fallback: list[Node] = []
    node = place.next
    while node is not None and len(fallback) < _MAX_FALLBACK_NODES:
        if node.is_comment_node and node.comment_content == "/$":
            for each in fallback:
                each.decompose(recursive=False)
            return
        fallback.append(node)
        node = node.next
