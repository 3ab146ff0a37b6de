"""Which links to routes, such as "#/guide", a crawl follows."""

from collections import defaultdict
from collections.abc import Sequence

from sitesearch.model.address import without_route


class RouteLinks:
    """Holds a link to a route back until the run has rendered the document that it belongs to.

    On any other document such a fragment is no page, and so costs no request.
    """

    def __init__(self) -> None:
        self._apps: set[str] = set()
        self._waiting: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def note_rendered(self, url: str) -> None:
        self._apps.add(without_route(url))

    def to_follow(self, url: str, links: Sequence[str]) -> list[str]:
        """Return those of a page's links that lead to pages, and the routes that waited for it."""
        followed = list(self._waiting.pop(url, ())) if url in self._apps else []
        for link in links:
            if "#" not in link or (document := without_route(link)) in self._apps:
                followed.append(link)
            else:
                self._waiting[document][link] = None
        return followed
