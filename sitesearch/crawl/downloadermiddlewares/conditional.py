"""Makes the requests of a recrawl conditional."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import entry_of
from sitesearch.crawl.http.headers import conditional_headers


class ConditionalMiddleware(Component):
    """Asks for a known page only if it has changed."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.context.conditional:
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        entry = entry_of(request)
        stored = entry and entry.stored_parse_data
        if entry and entry.record and stored and not stored.directed_by_headers:
            record = entry.record
            request.headers.update(conditional_headers(record.etag, record.last_modified))
