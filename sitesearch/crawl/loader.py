"""Delivers to the index during a run and at its end, without blocking the crawl."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from sitesearch.crawl.session import Session
from sitesearch.crawl.workers import loading
from sitesearch.crawl.workers.process import Worker, WorkerDied
from sitesearch.indexing.events import send_events
from sitesearch.indexing.flushing import FlushResult, flush
from sitesearch.model.errors import EngineUnavailable, SitesearchError
from sitesearch.model.run import RunStatus

# The end of a crawl gives most pages their link texts, and so writes them again. Until then it
# therefore writes nothing at first, and later only as fast as a site on the internet gives pages.
FIRST_DELIVERY_AFTER, DOCUMENTS_A_SECOND = 6.0, 100
INTERVAL, LONGEST_INTERVAL = 2.0, 30.0
ROUND = 0.5  # seconds after which a round takes no further batch
# How long to wait at the end for an engine that went away, and for one that never answered.
PATIENCE, SHORT_PATIENCE = 30.0, 1.0


class Loader:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._collection = session.settings.collection
        self._worker: Worker | None = None
        self._patience = PATIENCE
        self._finishing = asyncio.Event()
        self._task = asyncio.ensure_future(self._keep_delivering())

    async def pause(self) -> None:
        """Let the round under way end, and start no other."""
        self._finishing.set()
        await self._task
        # Only the server's client is slow enough to import to be worth a second process's memory.
        if self._worker and not self._session.catalog.environment.uses_elasticsearch:
            self._worker.close()
            self._worker = None

    async def finish(self, ids: list[str] | None, go_on: Callable[[], bool]) -> FlushResult:
        """Deliver all that is pending, for as long as `go_on` allows."""
        if self._worker is None:
            catalog = self._session.catalog
            return await asyncio.to_thread(
                flush, catalog, self._collection, patience=self._patience, ids=ids, go_on=go_on
            )
        job = partial(loading.deliver_all, self._collection, self._patience, ids)
        call = asyncio.ensure_future(self._worker.call(job))
        while go_on() and not call.done():
            await asyncio.wait([call], timeout=0.2)
        if call.done():
            with suppress(WorkerDied):
                return call.result()
        call.cancel()
        return FlushResult(problem="The delivery was cut short.")

    async def send_events(self, seconds: float) -> str:
        """Returns the server's refusal, if any."""
        if self._worker is None:
            return await asyncio.to_thread(send_events, self._session.catalog, seconds)
        try:
            return await self._worker.call(partial(loading.tell_events, seconds))
        except WorkerDied:
            return ""

    async def _keep_delivering(self) -> None:
        session, pause, learned = self._session, FIRST_DELIVERY_AFTER, False
        if session.run and session.run.spider == "pages":
            self._patience = SHORT_PATIENCE  # a knock would take longer than the run
        elif session.catalog.environment.uses_elasticsearch:
            await self._knock()
        while not await self._wait(pause):
            counts, pause = session.counts, INTERVAL
            if not (counts.added or counts.changed or counts.removed):
                continue
            with suppress(SitesearchError, WorkerDied):  # the last delivery reports what persists
                if session.full and not learned and counts.added >= 50:
                    learn = partial(loading.learn_first_template, session.site)
                    await session.readers.use(await self._started().call(learn))
                    learned = True
                began = time.monotonic()
                job = partial(loading.deliver_for, self._collection, ROUND)
                delivery = await self._started().call(job)
                counts.written += delivery.written
                pause = max(INTERVAL, delivery.written / DOCUMENTS_A_SECOND)
                if delivery.problem:
                    pause = min(10 * (time.monotonic() - began) + 2 * INTERVAL, LONGEST_INTERVAL)

    async def _knock(self) -> None:
        """Learn of a refused login now, and not after the whole crawl."""
        try:
            await self._started().call(partial(loading.knock, self._collection))
        except (EngineUnavailable, WorkerDied):
            self._patience = SHORT_PATIENCE
        except SitesearchError as error:
            self._session.halt(RunStatus.FAILED, str(error))

    async def _wait(self, seconds: float) -> bool:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._finishing.wait(), seconds)
        return self._finishing.is_set()

    def _started(self) -> Worker:
        if self._worker is None:
            self._worker = Worker(partial(loading.prepare, self._session.catalog.environment))
            self._session.resources.callback(self._worker.close)
        return self._worker
