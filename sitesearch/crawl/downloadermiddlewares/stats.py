"""Counts requests, responses and their bytes, under the names of Scrapy's stats."""

from http.client import responses as reason_phrases

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers, Response
from scrapy.utils.python import global_object_name

from sitesearch.crawl.component import Component

# The bytes of a message's head that do not vary, beside the URL or the reason phrase.
_REQUEST_HEAD = len("  HTTP/1.1\r\nHost: \r\n\r\n")
_RESPONSE_HEAD = len("HTTP/1.1 200 \r\n\r\n")


class StatsMiddleware(Component):
    """Scrapy's own writes each request out only to measure it, which slows a fast crawl."""

    def __init__(self, crawler: Crawler) -> None:
        if not crawler.settings.getbool("DOWNLOADER_STATS"):
            raise NotConfigured
        super().__init__(crawler)
        self._count = crawler.stats.inc_value

    def process_request(self, request: Request) -> None:
        head = _REQUEST_HEAD + len(request.method) + len(request.url.partition("://")[2])
        self._count("downloader/request_count")
        self._count(f"downloader/request_method_count/{request.method}")
        self._count("downloader/request_bytes", head + _size(request.headers) + len(request.body))

    def process_response(self, request: Request, response: Response) -> Response:
        head = (
            _RESPONSE_HEAD + len(reason_phrases.get(response.status, "")) + _size(response.headers)
        )
        self._count("downloader/response_count")
        self._count(f"downloader/response_status_count/{response.status}")
        self._count("downloader/response_bytes", head + len(response.body))
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._count("downloader/exception_count")
        self._count(f"downloader/exception_type_count/{global_object_name(type(exception))}")


def _size(headers: Headers) -> int:
    """Each line also has a colon, a space and a line break."""
    return sum([len(name) + len(value) + 4 for name, values in headers.items() for value in values])
