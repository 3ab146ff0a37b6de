"""Makes the requests of a recrawl conditional."""

from scrapy import Request
from scrapy.http import Response

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import entry_of
from sitesearch.crawl.http.headers import conditional_headers


class ConditionalMiddleware(Component):
    """Asks for a page only if it has changed, and not at all if a resumed crawl already has it."""

    def process_request(self, request: Request) -> Response | None:
        context, entry = self.context, entry_of(request)
        if not (context.conditional and entry and entry.record and entry.stored_parse_data):
            return None
        if entry.stored_parse_data.directed_by_headers or entry.feed_html:
            return None
        record = entry.record
        since = context.run.since if context.run and context.resumed else None
        if since and record.checked_at >= since and not (record.failure or entry.is_start):
            self.crawler.stats.inc_value("conditional/resumed")
            entry.requested_at = record.checked_at
            return Response(request.url, 304, request=request)
        request.headers.update(conditional_headers(record.etag, record.last_modified))
        return None
