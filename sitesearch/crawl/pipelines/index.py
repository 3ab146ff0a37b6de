"""The item pipeline that bulk-loads the index from the catalog."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from sitesearch.catalog.urls import contents, pending
from sitesearch.crawl.component import Component
from sitesearch.crawl.waiting import is_set_within
from sitesearch.crawl.workers import flush_tasks
from sitesearch.crawl.workers.analysis_tasks import fill_stem_cache
from sitesearch.crawl.workers.process import Worker, WorkerDied
from sitesearch.crawl.workers.shared_analysis import shared_analysis
from sitesearch.indexing.consistency import repair
from sitesearch.indexing.events import send_events
from sitesearch.indexing.flusher import BULK_DOCUMENTS, FlushResult
from sitesearch.indexing.flushing import flush
from sitesearch.model.errors import EngineUnavailable, SitesearchError

# The end of a crawl gives most pages their link texts, and so writes them again. Until then it
# therefore writes nothing at first, and later only as fast as a site on the internet gives pages.
FIRST_FLUSH_AFTER, DOCUMENTS_A_SECOND = 6.0, 100
INTERVAL, LONGEST_INTERVAL = 2.0, 30.0
# The numbers of new or changed pages for which a parsing worker helps with the last flush. With
# fewer it saves no time. With more, its memory would add to the peak that postprocessing makes.
SHARED_FLUSH_PAGES = range(100, 20_000)
MAX_SAMPLE = 500  # pages whose words that worker stems while the site is postprocessed
FLUSH_SECONDS = 0.5  # after which a flush during the crawl starts no further batch
# How long to retry at the end for an engine that went away, and for one that never answered.
RETRY_SECONDS, SHORT_RETRY_SECONDS = 30.0, 1.0


class IndexPipeline(Component):
    """Flushes stored pages to the index from another process, for as long as the crawl goes on.

    It reads the catalog and not the items, so that an outage of the engine loses nothing. The
    run's finalizer calls `flush_rest` once the duplicates and the link texts are known.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if self.context.dry_run:
            raise NotConfigured
        self._worker: Worker | None = None
        self._idle_worker: Worker | None = None
        self._preparing: Awaitable[object] | None = None
        self._retry_seconds = RETRY_SECONDS
        self._closing = asyncio.Event()
        self._task: asyncio.Future[None] | None = None
        # Scrapy skips `open_spider` once an earlier pipeline's has raised.
        crawler.signals.connect(self._start, signals.spider_opened)

    async def close_spider(self) -> None:
        """Let the flush under way end, and start no other."""
        self._closing.set()
        if self._task:
            await self._task
        # Only the server's client is slow enough to import to be worth a second process's memory.
        if self._worker and not self.context.catalog.environment.uses_elasticsearch:
            self._worker.close()
            self._worker = None

    def use_idle_worker(self, worker: Worker) -> None:
        """Have this worker help with the last flush. It prepares for that in the meantime."""
        pages = self.result.counts.added + self.result.counts.changed
        if self._worker is None and pages in SHARED_FLUSH_PAGES:
            self._idle_worker = worker
            with self.context.catalog.read() as connection:
                sample = contents.sample(
                    connection, self.context.site.id, min(pages // 4, MAX_SAMPLE)
                )
            preparing = worker.call(partial(fill_stem_cache, sample))
            self._preparing = asyncio.gather(preparing, return_exceptions=True)
        else:
            worker.close()

    async def flush_rest(
        self, collection: str, ids: list[str] | None, should_continue: Callable[[], bool]
    ) -> FlushResult:
        """Flush all that is pending, or only these ids, for as long as `should_continue` allows."""
        step = partial(flush, collection=collection, retry_for=self._retry_seconds, ids=ids)
        # After a larger crawl, a bulk load's batches would add to the peak of its memory.
        if self.result.counts.added + self.result.counts.changed <= BULK_DOCUMENTS:
            step = partial(step, bulk=True)
        if not self._idle_worker:
            return await self._run(step, should_continue)
        with shared_analysis(self._idle_worker) as analyser:
            return await self._run(partial(step, analyser=analyser), should_continue)

    async def repair(
        self, collection: str, ids: list[str] | None, should_continue: Callable[[], bool]
    ) -> FlushResult:
        """Compare the index with the catalog, or only these ids, and write what differs."""
        return await self._run(partial(repair, collection=collection, ids=ids), should_continue)

    async def _run(
        self, step: Callable[..., FlushResult], should_continue: Callable[[], bool]
    ) -> FlushResult:
        """Run a step in the worker if that has the engine's client loaded, and else in a thread."""
        if self._worker is None:
            return await asyncio.to_thread(
                step, self.context.catalog, should_continue=should_continue
            )
        task = partial(flush_tasks.call_with_catalog, step)
        call = asyncio.ensure_future(self._worker.call(task))
        while should_continue() and not call.done():
            await asyncio.wait([call], timeout=0.2)
        if call.done():
            with suppress(WorkerDied):
                return call.result()
        call.cancel()
        return FlushResult(problem="Writing to the index was cut short.")

    async def send_events(self, seconds: float) -> str:
        """Send waiting events to the search server. Returns its refusal, if any."""
        if self._worker is None:
            return await asyncio.to_thread(send_events, self.context.catalog, seconds)
        try:
            return await self._worker.call(partial(flush_tasks.flush_events, seconds))
        except WorkerDied:
            return ""

    def _start(self) -> None:
        self._task = asyncio.ensure_future(self._keep_flushing())

    async def _keep_flushing(self) -> None:
        context, counts = self.context, self.result.counts
        pause, has_template = FIRST_FLUSH_AFTER, False
        if self.spider.run_kind == "pages":
            self._retry_seconds = SHORT_RETRY_SECONDS  # a health check would outlast the run
        elif context.catalog.environment.uses_elasticsearch:
            await self._check_engine()
        while not await is_set_within(self._closing, pause):
            pause = INTERVAL
            with suppress(SitesearchError, WorkerDied):  # the last flush reports what persists
                # The catalog is asked, because the site may be moved or given rules meanwhile.
                if not (waiting := await asyncio.to_thread(self._waiting_collections)):
                    continue
                if context.full and not has_template and counts.added >= 50:
                    learn = partial(flush_tasks.learn_first_template, context.site)
                    await context.parsers.use_template(await self._started_worker().call(learn))
                    has_template = True
                began = time.monotonic()
                task = partial(flush_tasks.flush_for, waiting, FLUSH_SECONDS)
                flushed = await self._started_worker().call(task)
                counts.written += flushed.written
                counts.repaired += flushed.repaired
                pause = max(INTERVAL, flushed.written / DOCUMENTS_A_SECOND)
                if flushed.problem:
                    pause = min(10 * (time.monotonic() - began) + 2 * INTERVAL, LONGEST_INTERVAL)

    def _waiting_collections(self) -> list[str]:
        with self.context.catalog.read() as connection:
            return pending.waiting_collections(connection, self.context.site.id)

    async def _check_engine(self) -> None:
        """Learn of a refused login now, and not after the whole crawl."""
        try:
            await self._started_worker().call(
                partial(flush_tasks.check_engine, self.context.settings.collection)
            )
        except (EngineUnavailable, WorkerDied):
            self._retry_seconds = SHORT_RETRY_SECONDS
        except SitesearchError as error:
            self.result.fail(error.code, str(error))

    def _started_worker(self) -> Worker:
        if self._worker is None:
            self._worker = Worker(partial(flush_tasks.initialize, self.context.catalog.environment))
            self.context.resources.callback(self._worker.close)
        return self._worker
