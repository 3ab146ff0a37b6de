"""Obeys robots meta tags and X-Robots-Tag."""

from scrapy.http import Response

from sitesearch.crawl.fetching import headers
from sitesearch.crawl.spidermiddlewares.base import VisitMiddleware
from sitesearch.crawl.visit import Visit
from sitesearch.model.verdict import Action
from sitesearch.policy.directives import read_directives


class MetaRobotsMiddleware(VisitMiddleware):
    def process_visit(self, visit: Visit, response: Response) -> None:
        if visit.kind is None and visit.parse_data is None:
            return
        tags = visit.parse_data.robots if visit.parse_data else ()
        agent = self.session.settings.robots_agent
        directives = read_directives(tags, headers(response, "X-Robots-Tag"), agent)
        visit.follow = directives.follow
        # noindex also removes a page that could not be read this time.
        if visit.verdict is None or visit.verdict.action is Action.KEEP:
            visit.verdict = directives.noindex or visit.verdict
