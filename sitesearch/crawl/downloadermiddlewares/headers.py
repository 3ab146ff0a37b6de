"""Sets the User-Agent and the default headers."""

from scrapy import Request
from scrapy.crawler import Crawler

from sitesearch.crawl.component import Component

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class HeadersMiddleware(Component):
    """Applies USER_AGENT and DEFAULT_REQUEST_HEADERS to the requests that lack those headers.

    A default header may hold a secret, so other hosts are sent only those that start with Accept.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        given = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")
        defaults = {"Accept": ACCEPT, "User-Agent": crawler.settings["USER_AGENT"]}
        defaults |= {name.title(): value for name, value in given.items()}
        self._for_site = {name: value for name, value in defaults.items() if value is not None}
        self._for_others = {
            name: value
            for name, value in self._for_site.items()
            if name.startswith("Accept") or name == "User-Agent"
        }

    def process_request(self, request: Request) -> None:
        is_site = self.context.url_filter.scope.trusts(request.url)
        for name, value in (self._for_site if is_site else self._for_others).items():
            request.headers.setdefault(name, value)
