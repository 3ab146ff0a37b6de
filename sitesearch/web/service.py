"""What the routes and background tasks of one running service share."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from sitesearch.catalog.access.keys import collection_for
from sitesearch.catalog.db.database import Catalog
from sitesearch.index import open_index
from sitesearch.model.collection import Collection
from sitesearch.search.searcher import Searcher
from sitesearch.web.api.analytics import Recorder
from sitesearch.web.pings.receiver import Freshness
from sitesearch.web.server.rate_limit import LOCAL, RateLimiter, client_of

T = TypeVar("T")

MAX_WAITING = 512
_BURST_SECONDS = 10
_FLUSH_SECONDS = 2


class Service:
    def __init__(self, catalog: Catalog, rate_limit: int = 0) -> None:
        """`rate_limit` is the requests a second that one address may make, or 0 for any number."""
        self.catalog, self.environment = catalog, catalog.environment
        self.analytics = Recorder(catalog)
        self.freshness = Freshness(catalog)
        self._limiter = RateLimiter(rate_limit, rate_limit * _BURST_SECONDS) if rate_limit else None
        self._searchers: dict[str, Searcher] = {}
        self._opening = threading.Lock()
        # Searches have their own threads, so that no other work can keep them waiting.
        self._threads = ThreadPoolExecutor(16, "search")
        self._waiting = 0

    def collection(self, key: str) -> Collection:
        """The collection that a search key opens, as the catalog has it now. It blocks."""
        if not key:
            raise HTTPException(401, "The search key is missing. `sitesearch keys` prints it.")
        if found := collection_for(self.catalog, key):
            return found
        raise HTTPException(403, "The search key is wrong. `sitesearch keys` prints the right one.")

    def searcher(self, collection: str) -> Searcher:
        with self._opening:
            if collection not in self._searchers:
                self._searchers[collection] = Searcher(open_index(self.environment, collection))
            return self._searchers[collection]

    async def admit(self, request: Request, work: Callable[[], T]) -> T:
        """Do a visitor's blocking work, unless the visitor or the service is past its limit."""
        if self._limiter and (client := client_of(request)) != LOCAL:
            self._limiter.require(client)
        if self._waiting >= MAX_WAITING:
            raise HTTPException(503, "Search is busy. Try again shortly.", {"Retry-After": "1"})
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        finally:
            self._waiting -= 1

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.analytics.flush(everything=True)
        for searcher in self._searchers.values():
            searcher.index.close()


def service_of(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


async def write_analytics(service: Service) -> None:
    while True:
        await asyncio.to_thread(service.analytics.flush)
        await asyncio.sleep(_FLUSH_SECONDS)
