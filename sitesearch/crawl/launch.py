"""Runs spiders one after another, reports on each, and gives the exit status."""

import asyncio
import gc
import logging
import traceback
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from typing import Any

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess, Crawler
from scrapy.settings import Settings

from sitesearch.config.logs import announce
from sitesearch.crawl.session import Session
from sitesearch.crawl.summary import Outcome, summarise
from sitesearch.model.ecs import ecs_fields
from sitesearch.model.errors import SitesearchError
from sitesearch.model.event import RunEnded
from sitesearch.model.run import RunStatus
from sitesearch.model.terminal import printable

Order = tuple[str, dict[str, Any]]  # a spider's name and its arguments
_EXIT_STATUS = {RunStatus.SUCCEEDED: 0, RunStatus.PAUSED: 0, RunStatus.STOPPED: 130}


class Launch:
    def __init__(self, process: AsyncCrawlerProcess | None = None) -> None:
        """Without a process, one is made from the package's own settings."""
        self._process = process or AsyncCrawlerProcess(_package_settings())
        self._crawler: Crawler | None = None
        self._stopped = False
        self.last_session: Session | None = None
        self.status = 0

    def run(self, orders: Sequence[Order], create: Callable[[str], Crawler] | None = None) -> int:
        gc.freeze()  # what is imported by now lives for good
        create = create or self._process.create_crawler
        task = asyncio.get_event_loop().create_task(self._run_all(orders, create))
        task.add_done_callback(_stop_reactor)
        self._process.start(stop_after_crawl=False)
        return self.status if task.done() else self.status or _EXIT_STATUS[RunStatus.STOPPED]

    async def _run_all(self, orders: Sequence[Order], create: Callable[[str], Crawler]) -> None:
        for name, arguments in orders:
            try:
                self._crawler = create(name)
                self._crawler.signals.connect(self._report, signals.engine_stopped)
                await self._process.crawl(self._crawler, **arguments)
            except SitesearchError as error:
                self._fail(str(error))
            except Exception:
                self._fail(traceback.format_exc())
            if self._stopped:
                return

    def _report(self) -> None:
        session: Session | None = getattr(self._crawler and self._crawler.spider, "session", None)
        if session is None:
            return
        self.last_session = session
        if session.outcome:
            _announce(session.outcome)
            run = session.outcome.run
            self.status = self.status or _EXIT_STATUS.get(run.status, 1)
        elif session.ending or session.bugs or not session.rehearsal:
            self._fail(
                session.ending[1] if session.ending else "The crawl met a bug, logged above."
            )
        self._stopped = bool(session.ending and session.ending[0] is RunStatus.STOPPED)

    def _fail(self, message: str) -> None:
        announce(printable(message), logging.ERROR)
        self.status = 1


def orders_for_pages(arguments: dict[str, Any], collection: str = "") -> list[Order]:
    """One run for each site that the `urls` belong to."""
    from sitesearch.catalog.db.schema import open_catalog
    from sitesearch.config.environment import load_environment
    from sitesearch.crawl.spiders.pages import read_urls, sites_of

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


def _announce(outcome: Outcome) -> None:
    run, site = outcome.run, outcome.site
    ended = RunEnded(
        at=run.finished_at or 0, site=site.scope.root, collection=site.settings.collection, run=run
    )
    level = logging.ERROR if run.status is RunStatus.FAILED else logging.INFO
    announce(summarise(outcome), level, ecs_fields(ended))


def _package_settings() -> Settings:
    settings = Settings()
    settings.setmodule("sitesearch.crawl.settings", "project")
    return settings


def _stop_reactor(_: object) -> None:
    from twisted.internet import reactor

    with suppress(RuntimeError):  # a signal is stopping it already
        reactor.stop()  # type: ignore[misc]
