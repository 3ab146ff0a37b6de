"""What all the spiders share: their arguments, their life cycle, and reading a page."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any, ClassVar, Self

from msgspec.structs import replace
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.environment import load_environment
from sitesearch.config.site import KEYS, nearest
from sitesearch.crawl.connections import tls_context
from sitesearch.crawl.downloadermiddlewares.robots import RobotsMiddleware
from sitesearch.crawl.reception import Reception
from sitesearch.crawl.scheduler import FrontierScheduler
from sitesearch.crawl.session import Session
from sitesearch.crawl.start import problem_with, visit_start
from sitesearch.crawl.visit import Abandoned, Refused, Visit, lead_of
from sitesearch.model import address
from sitesearch.model.errors import ConfigError, SitesearchError
from sitesearch.model.run import RunStatus
from sitesearch.model.verdict import Reason

FAILURES_BEFORE_PROBE = 20  # in a row


class BaseSpider(Spider):
    """Arguments: `domain`, any key of a site's settings, and `until`, the time at which to pause.

    `until` is in seconds since the epoch. Scrapyd's and the scheduler's `_job` names the run.
    """

    full: ClassVar[bool] = False
    rehearsal: ClassVar[bool] = False
    session: Session

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **arguments: Any) -> Self:
        spider = super().from_crawler(crawler)
        spider._configure(arguments)
        concurrency = spider.session.settings.concurrency
        for name in ("CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"):
            crawler.settings.set(name, concurrency, "spider")
        return spider

    def choose_site(self, catalog: Catalog, arguments: dict[str, Any]) -> StoredSite:
        domain = arguments.pop("domain", "") or arguments.pop("url", "")
        for name in arguments:
            if name.lower().replace("-", "_") not in KEYS:
                hint = nearest(name, [*KEYS, "domain"])
                raise ConfigError(f"{name!r} is not an argument of this spider. {hint}")
        if not domain.strip():
            raise ConfigError(f"Name the site: scrapy crawl {self.name} -a domain=example.com")
        site = self.resolve(catalog, domain, arguments)
        return replace(site, scheduled=site.scheduled or self.full)

    def resolve(self, catalog: Catalog, domain: str, settings: dict[str, Any]) -> StoredSite:
        return registry.resolve(catalog, domain, settings, restart=self.full)

    async def explore(self) -> None:
        """Offer the frontier what this spider is to fetch."""
        raise NotImplementedError

    @property
    def scheduler(self) -> FrontierScheduler:
        scheduler: FrontierScheduler = self.crawler.engine.scheduler  # type: ignore[assignment]
        return scheduler

    async def start(self) -> AsyncIterator[Request]:
        session = self.session
        if self._until:
            pause = RunStatus.PAUSED, "Its time ran out."
            timer = asyncio.get_running_loop().call_later(
                self._until - time.time(), session.halt, *pause
            )
            session.resources.callback(timer.cancel)
        try:
            await self._work()
        except Abandoned:
            pass
        except SitesearchError as error:
            session.halt(RunStatus.FAILED, str(error))
        except asyncio.CancelledError:  # which is how a signal reaches us
            session.halt(RunStatus.STOPPED, "")
            raise
        return
        yield  # The scheduler takes its requests from the frontier.

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Visit]:
        if response.request and (lead := lead_of(response.request)):
            with suppress(Abandoned):
                yield self._watch(await self._reception.receive(response, lead))

    def on_failure(self, failure: Failure) -> Iterator[Visit]:
        lead = lead_of(failure.request)  # type: ignore[attr-defined]
        if isinstance(failure.value, Refused) and lead:
            yield self._watch(Visit(lead, lead.url, failure.value.verdict))
        elif not isinstance(failure.value, Abandoned):
            failure.raiseException()

    def closed(self, reason: str) -> None:
        session = self.session
        session.resources.close()
        if session.outcome:
            for name, count in session.outcome.run.counts.reasons.items():
                self.crawler.stats.set_value(f"pages/{name}", count)

    def _configure(self, arguments: dict[str, Any]) -> None:
        job = str(arguments.get("_job", ""))
        arguments = {name: value for name, value in arguments.items() if not name.startswith("_")}
        try:
            self._until = float(arguments.pop("until", 0) or 0)
        except ValueError:
            raise ConfigError("until is not a number. Give seconds since the epoch.") from None
        catalog = open_catalog(load_environment())
        site = self.choose_site(catalog, arguments)
        tls_context(site.settings)
        self.session = Session(catalog, site, full=self.full, rehearsal=self.rehearsal)
        self.session.resources.callback(catalog.close)
        with self.session.resources as resources:
            self.session.open(self.name, job)
            self.session.resources = resources.pop_all()
        self._reception = Reception(self.crawler, self.session)
        self._failures = 0
        self._probe: asyncio.Future[None] | None = None

    async def _work(self) -> None:
        session = self.session
        robots = self.crawler.get_downloader_middleware(RobotsMiddleware)
        if robots and await robots.load(session.gate.scope.origin) and not self.rehearsal:
            return
        await self.explore()
        await self.scheduler.drained()
        await session.recorder.flush()
        # Before anything is removed or replaced, the start page shows whether the site is well.
        if session.ledger.proposed and not session.start and "links" in session.settings.sources:
            await visit_start(session, self.scheduler, record=True)
            await self.scheduler.drained()
        session.complete = not session.halted.is_set()

    def _watch(self, visit: Visit) -> Visit:
        """Notice a site that has gone down in mid-crawl, and a twin that does not serve it."""
        session, reason = self.session, visit.verdict and visit.verdict.reason
        self._failures = self._failures + 1 if reason is Reason.FETCH_FAILED else 0
        doubtful = self._failures >= FAILURES_BEFORE_PROBE or visit.status == 503
        probing = self._probe and not self._probe.done()
        if doubtful and not (probing or visit.lead.start or self.rehearsal):
            self._failures = 0
            self._probe = asyncio.ensure_future(self._probe_start())
        if reason in (Reason.FETCH_FAILED, Reason.FORBIDDEN, Reason.GONE) and session.full:
            own = session.served_origin + address.split(visit.url)[1]
            session.frontier.offer(own, visit.lead.found_on, visit.lead.chain)
        return visit

    async def _probe_start(self) -> None:
        visit = await visit_start(self.session, self.scheduler, record=False)
        if visit and visit.verdict and visit.verdict.reason is Reason.FETCH_FAILED:
            self.session.halt(
                RunStatus.FAILED, f"The site has stopped answering. {problem_with(visit)}"
            )
