"""Sets the User-Agent and the default headers."""

import re

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.python import to_unicode

from sitesearch.crawl.component import Component

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_SECRET = re.compile("auth|cookie|key|pass|secret|session|token", re.IGNORECASE)


def is_secret_header(name: str) -> bool:
    return bool(_SECRET.search(name))


def public_headers(settings: BaseSettings) -> dict[str, str]:
    """The headers that every request to the site has, and that are no credentials."""
    given = settings.getdict("DEFAULT_REQUEST_HEADERS")
    headers = {"Accept": ACCEPT, "User-Agent": settings["USER_AGENT"]}
    headers |= {name.title(): value for name, value in given.items() if not _SECRET.search(name)}
    return {name: value for name, value in headers.items() if value is not None}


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
        self._for_site = public_headers(crawler.settings)
        self._for_others = {
            name: value
            for name, value in self._for_site.items()
            if name.startswith("Accept") or name == "User-Agent"
        }

    def process_request(self, request: Request) -> None:
        is_site = self.context.url_filter.scope.trusts(request.url)
        for name, value in (self._for_site if is_site else self._for_others).items():
            request.headers.setdefault(name, value)
