"""Offers a page's links to the frontier."""

from scrapy.http import Response

from sitesearch.crawl.session import Session
from sitesearch.crawl.spidermiddlewares.base import VisitMiddleware
from sitesearch.crawl.visit import Visit


class LinksMiddleware(VisitMiddleware):
    def process_visit(self, visit: Visit, response: Response) -> None:
        follow_links(self.session, visit)


def follow_links(session: Session, visit: Visit) -> None:
    lead, frontier = visit.lead, session.frontier
    wanted = session.full and lead.follow and lead.record and "links" in session.settings.sources
    if not (wanted and visit.follow and visit.parse_data):
        return
    read = visit.content or lead.known
    links = frontier.unmet(visit.parse_data.links)
    fingerprint = read.fingerprint if read else ""
    for url, chain in frontier.traps.chains(visit.url, lead.chain, fingerprint, links):
        frontier.offer(url, visit.url, chain)
