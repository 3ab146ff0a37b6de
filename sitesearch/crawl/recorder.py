"""Collects observations, and writes them to the catalog in batches, off the event loop."""

import asyncio
import time

from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import Verdict

BATCH = 1000
MAX_WAITING = 4 * BATCH


class Recorder:
    def __init__(self, ledger: PageWriter, *, rehearsal: bool) -> None:
        self.ledger, self.rehearsal = ledger, rehearsal
        self.waiting: list[FetchResult] = []
        self._writing = asyncio.Lock()

    def add(self, observation: FetchResult) -> None:
        self.waiting.append(observation)

    def refuse(self, url: str, verdict: Verdict, found_on: str) -> None:
        """Record a verdict that needed no request."""
        self.add(FetchResult(url=url, verdict=verdict, at=time.time(), found_on=found_on))

    @property
    def is_behind(self) -> bool:
        return len(self.waiting) > MAX_WAITING

    async def flush(self) -> None:
        """Return once all that was added so far is committed."""
        if self.rehearsal:
            return
        async with self._writing:
            taken, self.waiting = self.waiting, []
            for at in range(0, len(taken), BATCH):
                await asyncio.to_thread(self.ledger.record, taken[at : at + BATCH])
