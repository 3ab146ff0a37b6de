"""Runs spiders one after another in this process, and gives the exit status."""

import asyncio
import logging
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

from msgspec.structs import replace
from scrapy import Spider, signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.config.environment import load_environment
from sitesearch.config.logs import announce
from sitesearch.crawl.alerting import RunAlerts
from sitesearch.crawl.internals.crawler import SiteCrawler
from sitesearch.crawl.memory import limit_malloc_arenas
from sitesearch.crawl.project.components import describe_error
from sitesearch.crawl.project.remembered import ProjectNeeded, load_project
from sitesearch.crawl.project.settings_module import project_settings
from sitesearch.crawl.result import EXIT_STATUSES
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.crawl.spiders.pages import read_urls, sites_of
from sitesearch.crawl.warm_up import end_warm_up
from sitesearch.model.errors import ConfigError, ErrorCode, SitesearchError
from sitesearch.model.run import Problem, RunStatus
from sitesearch.model.terminal import printable

logger = logging.getLogger(__name__)

SpiderRun = tuple[str | type[Spider], dict[str, Any]]  # a spider or its name, and its arguments


class Runner:
    """Every way of crawling goes through this, so that each uses the user's settings module."""

    def __init__(self, process: AsyncCrawlerProcess | None = None) -> None:
        """Without a process from a Scrapy command, one is made from the project's settings."""
        self._process = process or _start_process()
        self._settings = self._process.settings
        self._crawler: Crawler | None = None
        self._alerts = RunAlerts()
        self._status = 0

    @property
    def last_spider(self) -> BaseSpider | None:
        spider = self._crawler and self._crawler.spider
        return spider if isinstance(spider, BaseSpider) else None

    def run(self, spider_runs: Sequence[SpiderRun]) -> int:
        """Returns the exit status. Twisted's reactor lets a process call this only once."""
        limit_malloc_arenas()
        end_warm_up()
        task = asyncio.get_event_loop().create_task(self._run_all(spider_runs))
        task.add_done_callback(_stop_reactor)
        self._process.start(stop_after_crawl=False)
        if task.done():
            return self._status
        spider = self.last_spider
        status = self._status or (spider and spider.run_result.exit_status)
        return status or EXIT_STATUSES[RunStatus.STOPPED]

    async def _run_all(self, spider_runs: Sequence[SpiderRun]) -> None:
        for spider, arguments in spider_runs:
            self._alerts.expect(spider, arguments)
            try:
                await self._crawl(spider, arguments)
            except SitesearchError as error:
                self._fail(Problem(error.code, str(error)))
            except Exception as error:
                logger.exception("The run could not start")
                self._fail(Problem(ErrorCode.COMPONENT_FAILED, describe_error(error)))
            else:
                if self.last_spider:
                    result = self.last_spider.run_result
                    self._status = self._status or result.exit_status
                    if result.halt_status is RunStatus.STOPPED:
                        return
            finally:
                self._alerts.on_run_ended()

    async def _crawl(self, spider: str | type[Spider], arguments: dict[str, Any]) -> None:
        process, self._crawler = self._process, None
        cls = process.spider_loader.load(spider) if isinstance(spider, str) else spider
        try:
            await self._start(cls, self._settings, arguments)
        except ProjectNeeded as needed:
            await self._start(*load_project(needed, cls, self._settings, arguments))

    async def _start(
        self, cls: type[Spider], settings: Settings, arguments: dict[str, Any]
    ) -> None:
        self._process.settings = settings
        self._crawler = (SiteCrawler if issubclass(cls, BaseSpider) else Crawler)(cls, settings)
        self._crawler.signals.connect(self._alerts.on_spider_opened, signals.spider_opened)
        await self._process.crawl(self._crawler, **arguments)

    def _fail(self, problem: Problem) -> None:
        """Report a run that Scrapy could not start, as when a component's `__init__` raises."""
        announce(printable(problem.message), logging.ERROR)
        self._status = 1
        self._alerts.on_failed_start(problem)
        if (spider := self.last_spider) is None or (run := spider.crawl_context.run) is None:
            return
        ended = replace(run, status=RunStatus.FAILED, problems=(problem,), finished_at=time.time())
        context = spider.crawl_context
        with context.resources, suppress(SitesearchError), context.catalog.write() as connection:
            runs.finish(connection, replace(ended, resumable=context.resumed))


def runs_for_pages(arguments: dict[str, Any], collection: str = "") -> list[SpiderRun]:
    """One run of the `pages` spider for each site that the `urls` belong to."""
    if arguments.get("domain"):
        return [("pages", arguments)]
    by_site: dict[str, list[str]] = {}
    with closing(open_catalog(load_environment())) as catalog:
        for url in read_urls(arguments.get("urls", "")):
            for site in sites_of(catalog, url, collection):
                by_site.setdefault(site.settings.url, []).append(url)
    return [
        ("pages", {**arguments, "domain": start, "urls": urls}) for start, urls in by_site.items()
    ]


def _start_process() -> AsyncCrawlerProcess:
    settings = project_settings()
    try:
        return AsyncCrawlerProcess(settings)
    except (ImportError, SyntaxError) as error:
        raise ConfigError(
            f"A module in SPIDER_MODULES or ADDONS cannot be imported: {error}. Mend it."
        ) from None


def _stop_reactor(_: object) -> None:
    from twisted.internet import reactor

    with suppress(RuntimeError):  # a signal is stopping it already
        reactor.stop()  # type: ignore[misc]
