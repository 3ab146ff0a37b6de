"""Notes a page's canonical link, and has its target fetched."""

from scrapy.http import Response

from sitesearch.crawl.fetching import headers
from sitesearch.crawl.spidermiddlewares.base import VisitMiddleware
from sitesearch.crawl.visit import Visit
from sitesearch.policy.directives import header_canonical


class CanonicalMiddleware(VisitMiddleware):
    """The link is only a hint. The page is stored whole, and folded once the site is known."""

    def process_visit(self, visit: Visit, response: Response) -> None:
        if visit.parse_data is None or visit.verdict is not None:
            return
        target = visit.parse_data.canonical or header_canonical(
            visit.url, headers(response, "Link")
        )
        if not target or target == visit.url:
            return
        visit.canonical = target
        known = visit.lead.known
        # A run of some pages has no need to fetch a target that it knew of already.
        is_news = self.session.full or known is None or known.canonical != target
        if is_news and visit.lead.record and "links" in self.session.settings.sources:
            self.session.frontier.offer(target, visit.url, visit.lead.chain + 1)
