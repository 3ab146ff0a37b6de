"""Links and anchors in an app that is routed by the fragment, as in "#/guide"."""

import re
from urllib.parse import unquote

from msgspec.structs import replace

from sitesearch.extract.html.parsing.dom import DomTree, attribute
from sitesearch.model.address import route_of, without_route
from sitesearch.model.page import Block

# Platforms that name an anchor in a route's query: a selector for their pages, and the parameter.
# Elsewhere "?id=" selects another page.
_ANCHOR_PARAMETERS = {"script[src*=docsify],article.markdown-section#main": "id"}
_ROUTE_LINKS = "a[href*='#/'],a[href*='#!/']"


class Routes:
    """Reads the routes in one page's links."""

    def __init__(self, tree: DomTree) -> None:
        self._tree = tree
        self._anchor: re.Pattern[str] | None = None

    def split(self, reference: str) -> tuple[str, str]:
        """Return a link's route in its normal form, and the anchor that follows it."""
        if self._anchor is None:
            matches = self._tree.root.css_matches
            names = [name for selector, name in _ANCHOR_PARAMETERS.items() if matches(selector)]
            marks = ["#", *(f"[?&]{name}=" for name in names)]
            self._anchor = re.compile(f"(?:{'|'.join(marks)})([^&#]*)")
        fragment = reference.partition("#")[2]
        if not (anchor := self._anchor.search(fragment)):
            return route_of(reference), ""
        return route_of(f"#{fragment[: anchor.start()]}"), unquote(anchor[1])


def with_route_anchors(tree: DomTree, url: str, blocks: list[Block]) -> list[Block]:
    """In an app, give each heading the whole fragment by which the page itself links to it.

    A heading with no such link loses its anchor, since a plain "#id" would leave the route.
    """
    own_route = route_of(url)
    # Every rendered page has a <base>.
    if not (own_route or (tree.find_all("base") and tree.source_matches(rb'href="#!?/[^"]'))):
        return blocks
    routes, fragments = Routes(tree), {}
    for link in tree.body.css(_ROUTE_LINKS):
        reference = attribute(link, "href")
        route, anchor = routes.split(reference)
        if anchor and route == own_route and without_route(url).endswith(without_route(reference)):
            fragments[anchor] = reference.partition("#")[2]
    return [replace(b, anchor=fragments.get(b.anchor, "")) if b.anchor else b for b in blocks]
