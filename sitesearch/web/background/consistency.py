"""The task that keeps each index equal to the catalog."""

import asyncio
import logging
import random
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from sitesearch.catalog.sites import collections
from sitesearch.indexing import consistency
from sitesearch.model.errors import SitesearchError, WrongIndex
from sitesearch.model.terminal import printable
from sitesearch.web.service import Service

logger = logging.getLogger(__name__)

INTERVAL = 2.0
MAX_CHECKS = 20  # how many of the indexes that visitors search are checked in each round
PAUSE_AFTER_PROBLEM = 30.0


async def repair_indexes(service: Service) -> None:
    """Refill a lost index within seconds, and compare each with the catalog when that is due."""
    stopped = threading.Event()
    watch = _Watch(service, lambda: not stopped.is_set())
    try:
        while True:
            with suppress(SitesearchError):  # requests and flushes report an outage
                await asyncio.to_thread(watch.check)
            await asyncio.sleep(INTERVAL)
    finally:
        stopped.set()


class _Watch:
    def __init__(self, service: Service, should_continue: Callable[[], bool]) -> None:
        self._service, self._should_continue = service, should_continue
        self._retry_at: dict[str, float] = {}  # for each collection whose last repair failed

    def check(self) -> None:
        """Repair the searched indexes that are unfit, and the one whose comparison is most due."""
        service, now = self._service, time.time()
        searched = list(service.searchable)
        for name in random.sample(searched, min(len(searched), MAX_CHECKS)):
            with suppress(WrongIndex):
                service.check_index(name)
        with service.catalog.read() as connection:
            states = collections.index_states(connection)
        due = {
            name: consistency.due_at(state)
            for name, state in states.items()
            if state.index_identity and self._retry_at.get(name, 0) <= now
        }
        unfit = [name for name in due if service.searchable.get(name) is False]
        first = min(due, key=due.__getitem__, default="")
        for name in unfit or ([first] if first and due[first] <= now else []):
            self._repair(name)

    def _repair(self, name: str) -> None:
        result = consistency.repair(self._service.catalog, name, None, self._should_continue)
        if result.repaired:
            logger.warning(
                "The index of the collection %s differed from the catalog in %d documents, "
                "which are written again.",
                name,
                result.repaired,
            )
        if not result.problem:
            self._retry_at.pop(name, None)
            return
        if name not in self._retry_at:
            logger.warning("The index cannot be checked or repaired. %s", printable(result.problem))
        self._retry_at[name] = time.time() + PAUSE_AFTER_PROBLEM
