"""Sets the User-Agent and the default headers."""

import re

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.python import to_unicode

from sitesearch.crawl.component import Component

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_SECRET = re.compile("auth|cookie|key|pass|secret|session|token", re.IGNORECASE)


def secret_default_headers(settings: BaseSettings) -> dict[str, str]:
    given = settings.getdict("DEFAULT_REQUEST_HEADERS")
    return {
        name: to_unicode(value) for name, value in given.items() if value and _SECRET.search(name)
    }


class HeadersMiddleware(Component):
    """Applies USER_AGENT and DEFAULT_REQUEST_HEADERS to the requests that lack those headers.

    Other hosts are sent only those that start with Accept. One that holds a secret, judging by its
    name, is left to `AuthMiddleware`, and is protected like the site's own credentials.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        given = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS")
        defaults = {"Accept": ACCEPT, "User-Agent": crawler.settings["USER_AGENT"]}
        defaults |= {
            name.title(): value for name, value in given.items() if not _SECRET.search(name)
        }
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
