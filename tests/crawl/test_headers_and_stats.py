"""Our faster headers and downloader stats, beside Scrapy's own."""

from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st
from scrapy import Request
from scrapy.downloadermiddlewares.stats import DownloaderStats
from scrapy.http import Headers, Response
from scrapy.settings import Settings
from scrapy.statscollectors import StatsCollector

from sitesearch.crawl.downloadermiddlewares.stats import StatsMiddleware
from sitesearch.crawl.internals.headers import FastHeaders

NAMES = st.sampled_from(["link", "LINK", b"Link", "x-é", b"etag"])
VALUES = st.sampled_from(["é", b"b", "", 7, None, [], ["a", b"b"]])
METHODS = st.sampled_from(["__setitem__", "setdefault", "get", "getlist", "appendlist", "pop"])


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(METHODS, NAMES, VALUES)))
def test_the_headers_behave_as_scrapys_do(calls):
    received = [(b"link", b"one"), (b"Date", b""), (b"LINK", b"two")]
    ours, stock = FastHeaders.of(received), Headers(received)
    for method, *arguments in calls:
        assert getattr(ours, method)(*arguments) == getattr(stock, method)(*arguments)
    assert list(ours.copy().items()) == list(stock.items()) and ours.values() == stock.values()


def test_the_downloader_stats_are_those_that_scrapy_would_give():
    spider = SimpleNamespace(crawl_context=None, run_result=None)
    crawler = SimpleNamespace(settings=Settings(), spider=spider)
    crawler.stats, stock = StatsCollector(crawler), StatsCollector(crawler)
    request = Request("https://example.com/a?b", method="POST", headers={"A": ["b", "c"]}, body="d")
    response = Response(request.url, 404, {"Date": "today", "Server": "nginx"}, b"body")
    for middleware in (StatsMiddleware(crawler), DownloaderStats(stock)):
        middleware.process_request(request)
        middleware.process_response(request, response)
        middleware.process_exception(request, OSError())
    assert crawler.stats.get_stats() == stock.get_stats()
