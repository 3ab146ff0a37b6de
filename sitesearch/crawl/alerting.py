"""Has the alerts sent after a run that no service watches, as one from cron."""

import logging
import sys
from typing import Any

from scrapy import Spider

from sitesearch.alerts.launcher import Order, Sender, send_in_background
from sitesearch.catalog.access import installation
from sitesearch.catalog.monitoring.alerts import DELIVERY_PROBLEM
from sitesearch.config.environment import load_environment
from sitesearch.config.logs import announce
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.model.errors import ConfigError, ErrorCode
from sitesearch.model.run import Problem

# The other crawl does the work, or the run that was told to wait has failed with its own alert.
_HARMLESS = (ErrorCode.ALREADY_CRAWLING, ErrorCode.RETRY_AFTER)


class RunAlerts:
    """Starts the sender when a run begins, so that it is there even if the run is killed."""

    def __init__(self) -> None:
        self._domain = ""  # that of the coming run, if it is a full crawl
        self._sender: Sender | None = None

    def expect(self, spider: str | type[Spider], arguments: dict[str, Any]) -> None:
        """Note which run is about to start."""
        is_full = spider == "site" or getattr(spider, "full_crawl", False)
        domain = arguments.get("domain") or getattr(spider, "domain", "")
        self._domain = str(domain) if is_full else ""

    def on_spider_opened(self, spider: Spider) -> None:
        if not (isinstance(spider, BaseSpider) and (run := spider.crawl_context.run)):
            return
        catalog = spider.crawl_context.catalog
        if not catalog.environment.alert_urls:
            return
        self._sender = Sender(catalog.environment, Order(run_id=run.id))
        # The sender has no log, so the next run tells of its failure.
        if problem := installation.get(catalog, DELIVERY_PROBLEM):
            announce(f"The last alerts were not delivered. {problem}", logging.WARNING)

    def on_failed_start(self, problem: Problem) -> None:
        """Whoever types a crawl that is refused sees the error, and needs no alert."""
        if self._sender or not self._domain or problem.code in _HARMLESS or sys.stderr.isatty():
            return
        try:
            environment = load_environment()
        except ConfigError:  # which is what has just been reported
            return
        send_in_background(environment, Order(failed_start=(self._domain, problem)))

    def on_run_ended(self) -> None:
        if self._sender:
            self._sender.release()
        self._sender = None
