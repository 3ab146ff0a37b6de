"""What the service keeps in memory for pings, IndexNow and the schedule."""

import asyncio
import hashlib
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from starlette.exceptions import HTTPException

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections, registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.jobs.pings.ping_queue import PingQueue
from sitesearch.jobs.pings.refetch import Ping
from sitesearch.jobs.scheduling.config_watch import FileWatch
from sitesearch.model.verdict import Verdict
from sitesearch.policy.scope import authority
from sitesearch.web.pings.indexnow_verifier import KeyCheck
from sitesearch.web.server.rate_limit import LOCAL, RateLimiter

DIRECTORY_SECONDS = 1.0
BATCH_SECONDS = 0.1
MAX_WAITING = 2000

_Waiting = tuple[Ping, str, asyncio.Future[Verdict | None]]  # with its client and its answer


class Directory:
    """The keys and the crawled sites, so that refusing a request costs no query."""

    def __init__(self, catalog: Catalog) -> None:
        self._collections = {_digest(c.search_key): c.name for c in collections.listing(catalog)}
        self.sites = [site for site in sites.listing(catalog) if site.scheduled]
        self._by_host: defaultdict[str, list[StoredSite]] = defaultdict(list)
        for site in self.sites:
            self._by_host[authority(site.settings.url)].append(site)

    def collection(self, key: str) -> str:
        if name := self._collections.get(_digest(key)):
            return name
        status, fault = (403, "wrong") if key else (401, "missing")
        raise HTTPException(status, f"The key is {fault}. Paste the snippet again.")

    def on_host(self, url: str) -> list[StoredSite]:
        return self._by_host.get(authority(url), [])

    def site(self, collection: str, url: str) -> StoredSite | None:
        ours = (site for site in self.on_host(url) if site.settings.collection == collection)
        return registry.covering(ours, url)


class Freshness:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self.work_waits = asyncio.Event()  # wakes the dispatcher
        self.keys = KeyCheck(catalog)
        self._pings_by_client = RateLimiter(per_second=2, burst=60)
        self._pings_by_site = RateLimiter(per_second=50, burst=500)
        # A new address costs a fetch and a row, so these are dearer.
        self._new_by_client = RateLimiter(per_second=1 / 20, burst=30)
        self._new_by_site = RateLimiter(per_second=1 / 2, burst=200)
        self._directory: asyncio.Future[Directory] | None = None
        self._file, self._read_at = FileWatch(catalog), 0.0
        self._intakes: dict[int, PingQueue] = {}
        self._waiting: dict[int, list[_Waiting]] = {}
        self._count = 0
        self._writer: asyncio.Task[None] | None = None
        # One thread writes all pings, so that no flood of them can take the others.
        self._thread = ThreadPoolExecutor(1, "pings")

    async def directory(self) -> Directory:
        stale = time.monotonic() - self._read_at > DIRECTORY_SECONDS or self._file.is_behind
        if self._directory is None or (stale and self._directory.done()):
            self._directory = asyncio.ensure_future(asyncio.to_thread(self._read_directory))
            self._read_at = time.monotonic()
        return await asyncio.shield(self._directory)

    def admit(self, client: str, cost: float = 1) -> None:
        if client != LOCAL:
            self._pings_by_client.require(client, cost)

    async def record(self, site: StoredSite, hint: Ping, client: str) -> Verdict | None:
        """Why the ping is refused, or None once it is safe in the catalog."""
        self._pings_by_site.require(site.id)
        if self._count >= MAX_WAITING:
            raise HTTPException(429, "Too many pings are waiting.", {"Retry-After": "5"})
        if site.id not in self._intakes or self._intakes[site.id].site != site:
            self._intakes[site.id] = PingQueue(self._catalog, site)
        answer: asyncio.Future[Verdict | None] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(site.id, []).append((hint, client, answer))
        self._count += 1
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return await asyncio.shield(answer)

    def _read_directory(self) -> Directory:
        self._file.follow()  # a ping must not meet older sites or rules than the file has
        return Directory(self._catalog)

    async def _write(self) -> None:
        while self._waiting:
            taken, self._waiting = self._waiting, {}
            for site_id, batch in taken.items():
                await self._write_batch(self._intakes[site_id], batch)
            # Where pings overlap, let the next ones gather.
            if self._waiting or sum(map(len, taken.values())) > 1:
                await asyncio.sleep(BATCH_SECONDS)

    async def _write_batch(self, intake: PingQueue, batch: list[_Waiting]) -> None:
        def may_add(at: int) -> bool:
            client = batch[at][1]
            if client != LOCAL and self._new_by_client.take(client):
                return False
            return not self._new_by_site.take(intake.site.id)

        write = partial(intake.record, [hint for hint, _, _ in batch], may_add, time.time())
        try:
            refusals = await asyncio.get_running_loop().run_in_executor(self._thread, write)
        except Exception as error:
            for _, _, answer in batch:
                answer.set_exception(error)
        else:
            for (_, _, answer), refusal in zip(batch, refusals, strict=True):
                answer.set_result(refusal)
            if None in refusals:
                self.work_waits.set()
        self._count -= len(batch)


def _digest(key: str) -> bytes:
    """Looking up a digest takes no longer for a key that is nearly right."""
    return hashlib.sha256(key.encode(errors="replace")).digest()
