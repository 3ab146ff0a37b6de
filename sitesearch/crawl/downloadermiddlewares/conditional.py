"""Makes the requests of a recrawl conditional."""

from scrapy import Request

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import entry_of
from sitesearch.crawl.http.headers import conditional_headers


class ConditionalMiddleware(Component):
    """Asks for a known page only if it has changed."""

    def process_request(self, request: Request) -> None:
        entry = entry_of(request)
        stored = entry and entry.stored_parse_data
        if not (entry and stored and (record := entry.record)):
            return
        if record.private_reason and not self.context.is_privileged:
            # The stored text was read with credentials that the site no longer has.
            entry.stored_parse_data = None
        elif self.context.conditional and not stored.directed_by_headers:
            request.headers.update(conditional_headers(record.etag, record.last_modified))
