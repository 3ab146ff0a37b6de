"""What the components of one run share."""

import asyncio
import time
from contextlib import ExitStack
from typing import Self

from msgspec.structs import replace
from scrapy.crawler import Crawler

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.crawl.credentials import Credentials
from sitesearch.crawl.frontier import Frontier
from sitesearch.crawl.recorder import Recorder
from sitesearch.crawl.summary import Outcome, asked_to_wait
from sitesearch.crawl.visit import Visit
from sitesearch.crawl.workers.readers import Readers
from sitesearch.extract.packing import extraction_hash
from sitesearch.model import address
from sitesearch.model.errors import SitesearchError
from sitesearch.model.run import Run, RunStatus
from sitesearch.policy.url_filter import UrlFilter


class Session:
    """A rehearsal, for diagnose, fetches and judges as any run does, and stores nothing."""

    def __init__(
        self, catalog: Catalog, site: StoredSite, *, full: bool, rehearsal: bool = False
    ) -> None:
        self.catalog, self.site, self.full, self.rehearsal = catalog, site, full, rehearsal
        self.settings = site.settings
        self.gate = UrlFilter(site.settings, site.scope)
        self.extraction_hash = extraction_hash(site.settings)
        self.credentials = Credentials(catalog, site.settings)
        self.is_new = not site.id
        self.run: Run | None = None
        self.resources = ExitStack()

        self.reached = False  # the site has answered something
        self.not_before = site.not_before
        self.start: Visit | None = None  # the last hop of the start page, once it is fetched
        self.start_problem = ""
        self.sources: list[SeedFile] = []  # the sitemaps and feeds that were asked for
        self.named: list[str] = []  # the pages that were asked for by name
        self.bugs = 0
        self.outcome: Outcome | None = None
        self.complete = False  # the spider had nothing more to fetch
        self.ending: tuple[RunStatus, str] | None = None
        self.halted = asyncio.Event()

    def open(self, spider: str, job: str) -> None:
        if not self.rehearsal:
            self._begin(spider, job)
        with self.catalog.read() as connection:
            template = sites.template(connection, self.site.id)
        self.readers = Readers(self.settings, template)
        self.resources.callback(self.readers.close)
        self.ledger = PageWriter(self.catalog, self.site, self.run.id if self.run else 0)
        self.counts = self.ledger.counts
        self.recorder = Recorder(self.ledger, rehearsal=self.rehearsal)
        self.frontier = Frontier(self.catalog, self.site, self.gate, self.recorder, full=self.full)

    @property
    def since(self) -> float:
        return self.run.since if self.run else time.time()

    @property
    def served_origin(self) -> str:
        """The twin that the start page led to, which is where the site really is."""
        led_to = self.start.url if self.start and not self.start_problem else self.settings.url
        return address.split(led_to)[0]

    @property
    def resumed(self) -> bool:
        return self.run is not None and self.run.since < self.run.started_at

    def widen_to_host(self) -> None:
        """The start URL has proved to be a sitemap or a feed."""
        self.site = replace(self.site, whole_host=True)
        self.gate.scope = self.site.scope

    def halt(self, status: RunStatus, message: str) -> None:
        """Fetch nothing more. The first reason given is the one that is reported."""
        self.ending = self.ending or (status, message)
        self.frontier.close()
        self.halted.set()

    def _begin(self, spider: str, job: str) -> None:
        turn = lock(self.catalog, registry.crawl_lock(self.site), wait=False, fence=True)
        if self.full and not self.resources.enter_context(turn):
            raise SitesearchError(
                f"{self.site.scope.root} is already being crawled. Let that crawl finish, or "
                "index single pages meanwhile with: sitesearch update URL"
            )
        if self.site.not_before > time.time():
            raise SitesearchError(asked_to_wait(self.site.not_before))
        self.site = registry.save(self.catalog, self.site)
        self.run = runs.begin(self.catalog, self.site.id, spider, job, time.time(), full=self.full)


class Component:
    """A Scrapy component that works on the spider's session."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.session: Session = crawler.spider.session  # type: ignore[union-attr]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
