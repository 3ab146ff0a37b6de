"""Limiting the rate of pings, and writing them to the ping queue in batches."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from starlette.exceptions import HTTPException

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import arrivals
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.jobs.pings.ping_queue import PingQueue
from sitesearch.jobs.pings.refetch import Ping
from sitesearch.jobs.scheduling.config_watch import ConfigWatch
from sitesearch.model.verdict import Verdict
from sitesearch.web.pings.refusals import Refusal
from sitesearch.web.pings.site_snapshot import SiteSnapshot
from sitesearch.web.server.rate_limit import LOCAL, RateLimiter

SNAPSHOT_SECONDS = 1.0  # how long one SiteSnapshot is used
BATCH_SECONDS = 0.1
MAX_BUFFERED = 2000


class _BufferedPing(NamedTuple):
    """A ping whose request waits for its batch to be written."""

    ping: Ping
    client: str
    result: asyncio.Future[Verdict | None]


class PingReceiver:
    """Takes the pings of one running service. Its methods must be called on the event loop."""

    def __init__(self, catalog: Catalog, work_queued: asyncio.Event) -> None:
        """`work_queued` is set whenever a ping has been stored, to wake the scheduler."""
        self._catalog, self._work_queued = catalog, work_queued
        self._pings_by_client = RateLimiter(per_second=2, burst=60)
        self._pings_by_site = RateLimiter(per_second=50, burst=500)
        # A URL that is new to the catalog costs a fetch and a row, so its limits are tighter.
        self._new_urls_by_client = RateLimiter(per_second=1 / 20, burst=30)
        self._new_urls_by_site = RateLimiter(per_second=1 / 2, burst=200)
        self._refusals_by_site = RateLimiter(per_second=1 / 5, burst=10)
        self._snapshot: asyncio.Future[SiteSnapshot] | None = None
        self._config_watch, self._snapshot_at = ConfigWatch(catalog), 0.0
        self._queues: dict[int, PingQueue] = {}
        self._buffer: dict[int, list[_BufferedPing]] = {}
        self._unwritten = 0
        self._writer: asyncio.Task[None] | None = None
        # One thread writes all pings, so that a flood of them cannot occupy the other threads.
        self._thread = ThreadPoolExecutor(1, "pings")

    async def site_snapshot(self) -> SiteSnapshot:
        """A recent copy of the keys and sites. Concurrent callers share one read of the catalog."""
        expired = time.monotonic() - self._snapshot_at > SNAPSHOT_SECONDS
        stale = expired or self._config_watch.has_changed
        if self._snapshot is None or (stale and self._snapshot.done()):
            self._snapshot = asyncio.ensure_future(asyncio.to_thread(self._read_snapshot))
            self._snapshot_at = time.monotonic()
        return await asyncio.shield(self._snapshot)

    def limit_client(self, client: str, cost: float = 1) -> None:
        """Count `cost` pings against a client's rate limit, and answer 429 if it is exceeded."""
        if client != LOCAL:
            self._pings_by_client.require(client, cost)

    async def record(self, site: StoredSite, ping: Ping, client: str) -> Verdict | None:
        """Return None once the ping is stored in the catalog, or the verdict that refuses it."""
        self._pings_by_site.require(site.id)
        if self._unwritten >= MAX_BUFFERED:
            raise HTTPException(429, "Too many pings are waiting.", {"Retry-After": "5"})
        if site.id not in self._queues or self._queues[site.id].site != site:
            self._queues[site.id] = PingQueue(self._catalog, site)
        result: asyncio.Future[Verdict | None] = asyncio.get_running_loop().create_future()
        self._buffer.setdefault(site.id, []).append(_BufferedPing(ping, client, result))
        self._unwritten += 1
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write_buffer())
        return await asyncio.shield(result)

    async def note_refused(self, source: str, refusals: list[Refusal]) -> None:
        """Store why a request was refused. Of a flood of them, only a few are stored."""
        for each in refusals:
            if not self._refusals_by_site.take((each.collection, each.site_id, source)):
                await asyncio.get_running_loop().run_in_executor(
                    self._thread, self._write_refusal, source, each
                )

    def _write_refusal(self, source: str, refusal: Refusal) -> None:
        collection, site_id, cause = refusal
        with self._catalog.write() as connection:
            arrivals.note_refused(connection, collection, site_id, source, time.time(), cause)

    def _read_snapshot(self) -> SiteSnapshot:
        # A ping must not be judged by older sites or rules than the configuration file has.
        self._config_watch.reload()
        return SiteSnapshot(self._catalog)

    async def _write_buffer(self) -> None:
        while self._buffer:
            batches, self._buffer = self._buffer, {}
            for site_id, batch in batches.items():
                await self._write_batch(self._queues[site_id], batch)
            # While pings overlap, pause so that the next ones gather into one batch.
            if self._buffer or sum(map(len, batches.values())) > 1:
                await asyncio.sleep(BATCH_SECONDS)

    async def _write_batch(self, queue: PingQueue, batch: list[_BufferedPing]) -> None:
        def may_add_url(position: int) -> bool:
            client = batch[position].client
            if client != LOCAL and self._new_urls_by_client.take(client):
                return False
            return not self._new_urls_by_site.take(queue.site.id)

        write = partial(queue.record, [each.ping for each in batch], may_add_url, time.time())
        try:
            refusals = await asyncio.get_running_loop().run_in_executor(self._thread, write)
        except Exception as error:
            for each in batch:
                each.result.set_exception(error)
        else:
            for each, refusal in zip(batch, refusals, strict=True):
                each.result.set_result(refusal)
            if None in refusals:
                self._work_queued.set()
        self._unwritten -= len(batch)
