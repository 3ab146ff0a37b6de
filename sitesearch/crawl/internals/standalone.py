"""A crawler that only downloads. It has Scrapy's downloader, but no engine and no reactor.

A whole crawler takes many times longer to set up than a conditional request takes.
"""

import copy
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, cast

from scrapy import Request, signals
from scrapy.core.downloader import Downloader
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.signalmanager import SignalManager
from scrapy.statscollectors import DummyStatsCollector


class _DownloadOnlyEngine:
    """The part of Scrapy's engine that components download through."""

    def __init__(self, crawler: Crawler) -> None:
        self.downloader = Downloader(crawler)

    async def download_async(self, request: Request) -> Response:
        middlewares, handlers = self.downloader.middleware, self.downloader.handlers
        outcome: Request | Response = request
        while isinstance(outcome, Request):  # a retry
            outcome = await middlewares.download_async(handlers.download_request_async, outcome)
        return outcome


def copy_crawler(unstarted: Crawler) -> Crawler:
    """Return a new crawler that shares the settings of this one, which are costly to copy."""
    crawler = copy.copy(unstarted)
    crawler.signals, crawler.stats = SignalManager(crawler), DummyStatsCollector(crawler)
    return crawler


@asynccontextmanager
async def downloading(crawler: Crawler) -> AsyncIterator[None]:
    """Let a crawler that has its spider download, on the running event loop."""
    crawler.engine = cast("Any", _DownloadOnlyEngine(crawler))
    try:
        yield
    finally:
        await crawler.signals.send_catch_log_async(signals.engine_stopped)  # closes the handlers
