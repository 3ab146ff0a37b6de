"""What sitesearch needs of Scrapy's engine, and its documented API does not give."""

from collections.abc import Callable

from scrapy import Request, Spider
from scrapy.core.downloader.middleware import DownloaderMiddlewareManager
from scrapy.crawler import Crawler
from scrapy.http import Response


def waiting_responses(crawler: Crawler) -> int:
    """How many responses are in the spider, its middlewares or the item pipelines."""
    slot = crawler.engine.scraper.slot
    return len(slot.active) if slot else 0


def set_spider(crawler: Crawler, spider: Spider) -> None:
    """Scrapy does this only after `from_crawler`, in which components already need the spider."""
    crawler.spider = spider


def scheduler(crawler: Crawler) -> object:
    return crawler.engine.scheduler


def is_running(crawler: Crawler) -> bool:
    """False once a signal has asked the crawl to stop."""
    return crawler.engine.running


def is_downloading(crawler: Crawler) -> bool:
    return bool(crawler.engine.downloader.active)


def is_idle(crawler: Crawler) -> bool:
    """Whether no request is being downloaded, and no response is being processed."""
    return not is_downloading(crawler) and not waiting_responses(crawler)


async def download_through(
    crawler: Crawler, request: Request, is_wanted: Callable[[type], bool]
) -> Response:
    """Download with only those of the downloader middlewares whose class is wanted."""
    downloader = crawler.engine.downloader
    wanted = (each for each in downloader.middleware.middlewares if is_wanted(type(each)))
    manager = DownloaderMiddlewareManager(*wanted, crawler=crawler)
    outcome: Request | Response = request
    while isinstance(outcome, Request):  # a retry
        outcome = await manager.download_async(downloader.handlers.download_request_async, outcome)
    return outcome
