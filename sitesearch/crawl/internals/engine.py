"""The state of Scrapy's engine, which its documented API does not give."""

from scrapy.crawler import Crawler


def waiting_responses(crawler: Crawler) -> int:
    """How many responses are in the spider, its middlewares or the item pipelines."""
    slot = crawler.engine.scraper.slot
    return len(slot.active) if slot else 0


def is_idle(crawler: Crawler) -> bool:
    """Whether no request is being downloaded, and no response is being processed."""
    return not crawler.engine.downloader.active and not waiting_responses(crawler)
