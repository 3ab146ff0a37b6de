"""Keeps requests for pages within the site and its path rules."""

from scrapy import Request

from sitesearch.crawl.session import Component
from sitesearch.crawl.visit import Purpose, Refused, lead_of, purpose_of


class ScopeMiddleware(Component):
    """The frontier has judged most addresses already. This also sees redirects, as spelled."""

    def process_request(self, request: Request) -> None:
        if purpose_of(request) is not Purpose.PAGE:
            return
        lead, gate = lead_of(request), self.session.gate
        for url in {request.url, lead.url if lead else request.url}:
            if verdict := gate.check_site(url, is_start=bool(lead and lead.start)):
                raise Refused(verdict)
