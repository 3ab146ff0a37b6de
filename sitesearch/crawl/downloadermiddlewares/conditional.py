"""Asks only for what has changed, and not at all for what a resumed crawl already has."""

from scrapy import Request
from scrapy.http import Response

from sitesearch.crawl.fetching import conditions
from sitesearch.crawl.session import Component
from sitesearch.crawl.visit import lead_of


class ConditionalMiddleware(Component):
    def process_request(self, request: Request) -> Response | None:
        lead, session = lead_of(request), self.session
        if not (lead and lead.known and lead.parse_data) or lead.parse_data.directed_by_headers:
            return None
        known = lead.known
        done = session.resumed and known.checked_at >= session.since and not known.failure
        if done and not lead.start:
            self.crawler.stats.inc_value("conditional/resumed")
            lead.asked_at = known.checked_at
            return Response(request.url, 304, request=request)
        request.headers.update(conditions(known.etag, known.last_modified))
        return None
