"""Commits visits to the catalog in batches, and bulk-loads the index from there."""

import asyncio
import logging
import time
from contextlib import suppress
from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.urls import documents
from sitesearch.crawl.conclusion import Conclusion
from sitesearch.crawl.loader import Loader
from sitesearch.crawl.session import Component
from sitesearch.crawl.visit import Visit
from sitesearch.model.errors import CatalogError
from sitesearch.model.run import RunStatus
from sitesearch.model.verdict import Action, Reason

logger = logging.getLogger(__name__)

COMMIT_INTERVAL = 0.5  # the most work, in seconds, that a kill can lose
GRACE = 3.0  # how long a stopped run goes on delivering
EVENT_SECONDS = 2.0  # how long the end of a run spends on the events that wait


class BulkLoadPipeline(Component):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._closed = asyncio.Event()
        self._stopped_at: float | None = None
        for signal in (signals.spider_error, signals.item_error):
            crawler.signals.connect(self._on_bug, signal)

    def open_spider(self) -> None:
        if not self.session.rehearsal:
            self._loader = Loader(self.session)
            self._ticker = asyncio.ensure_future(self._tick())

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, Visit) or item.observation is None:
            return item
        session, lead, verdict = self.session, item.lead, item.observation.verdict
        respelled = item.redirected and verdict.target == item.url
        if (
            lead.record
            and not respelled
            and (session.rehearsal or verdict.reason is not Reason.OFF_SITE)
        ):
            session.recorder.add(item.observation)
            session.counts.checked += 1
            if (
                item.parse_data
                and not item.content
                and lead.known
                and verdict.action is Action.INDEX
            ):
                session.counts.unchanged += lead.known.reason is Reason.INDEXED
            session.counts.failed += verdict.action is Action.KEEP
        if lead.start and not item.redirected and not lead.start.done():
            lead.start.set_result(item)
        if session.recorder.is_behind:
            await self._commit()
        return item

    async def close_spider(self) -> None:
        session = self.session
        if session.run is None:
            return
        try:
            await self._commit()
            await self._loader.pause()
            session.readers.close()
            conclusion = Conclusion(session, session.run)
            await asyncio.to_thread(conclusion.postprocess, stopped=not self.crawler.engine.running)
            delivery = await self._loader.finish(conclusion.own_ids(), self._may_go_on)
            await asyncio.to_thread(conclusion.leave_other_collections)
            await self._export()
            self._closed.set()
            await self._ticker
            session.outcome = conclusion.finish(delivery)
            if not delivery.problem and (refusal := await self._loader.send_events(EVENT_SECONDS)):
                logger.warning("%s", refusal)
        except CatalogError as error:
            session.ending = RunStatus.FAILED, str(error)
        finally:
            self._closed.set()

    async def _tick(self) -> None:
        while not self._closed.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closed.wait(), COMMIT_INTERVAL)
                return
            await self._commit()
            with suppress(CatalogError):
                if not await asyncio.to_thread(self._beat):
                    self.session.halt(RunStatus.STOPPED, "It was asked to stop.")

    def _beat(self) -> bool:
        session = self.session
        with session.catalog.write() as connection:
            return runs.heartbeat(connection, session.ledger.run_id, session.counts, time.time())

    async def _commit(self) -> None:
        try:
            await self.session.recorder.flush()
        except CatalogError as error:
            self.session.halt(RunStatus.FAILED, str(error))
        except Exception:
            logger.exception("Writing to the catalog failed")
            self._on_bug()

    def _may_go_on(self) -> bool:
        if self.crawler.engine.running:
            return True
        self._stopped_at = self._stopped_at or time.monotonic()
        return time.monotonic() - self._stopped_at < GRACE

    async def _export(self) -> None:
        """Give `-O` the run's documents as the index has them: folded, and free of template."""
        if not self.crawler.settings.getdict("FEEDS"):
            return
        session = self.session
        collection = session.settings.collection
        for item in documents.in_collection(
            session.catalog, collection, session.site.id, session.since
        ):
            await self.crawler.signals.send_catch_log_async(
                signals.item_scraped, item=item, response=None, spider=self.crawler.spider
            )

    def _on_bug(self) -> None:
        self.session.bugs += 1
