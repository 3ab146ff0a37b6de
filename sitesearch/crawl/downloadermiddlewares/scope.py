"""Keeps requests within the site and its path rules."""

from scrapy import Request

from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import Purpose, entry_of, purpose_of
from sitesearch.model.verdict import Reason


class ScopeMiddleware(Component):
    """Rejects a request for a page that is off the site, or that a path rule forbids.

    The frontier has judged most URLs already, but not the targets of redirects. A user's component
    may download from elsewhere for its own needs, with Scrapy's meta key `allow_offsite`.
    """

    def process_request(self, request: Request) -> None:
        purpose, entry = purpose_of(request), entry_of(request)
        is_own_download = purpose is Purpose.OTHER and not request.meta.get("allow_offsite")
        if entry.is_exempt if entry else not is_own_download:
            return
        is_start = bool(entry and entry.is_start)
        for url in {request.url, entry.url if entry else request.url}:
            if verdict := self.context.url_filter.check_site(url, is_start=is_start):
                if verdict.reason is Reason.OFF_SITE:
                    self.crawler.stats.inc_value("offsite/filtered")
                raise RequestRejected(verdict)
