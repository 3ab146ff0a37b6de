"""The state that the routes and background tasks of one running service share."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from starlette.exceptions import HTTPException
from starlette.requests import Request

from sitesearch.catalog.access.keys import collection_for
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import deleted_collections
from sitesearch.embeddings.files import delete_vector_file
from sitesearch.embeddings.semantic_index import QueryModel
from sitesearch.index import open_index
from sitesearch.indexing.ownership import is_searchable
from sitesearch.model.collection import Collection
from sitesearch.model.errors import WrongIndex
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.search.searcher import Searcher
from sitesearch.web.api.analytics import AnalyticsRecorder
from sitesearch.web.keyed.flush_queue import FlushQueue
from sitesearch.web.pings.indexnow_verifier import KeyVerifier
from sitesearch.web.pings.receiver import PingReceiver
from sitesearch.web.server.rate_limit import LOCAL, RateLimiter, WrongKeyLimiter, client_of

T = TypeVar("T")

MAX_IN_FLIGHT = 512
_BURST_SECONDS = 10


class Service:
    """Holds the catalog, the open indexes, the analytics, the ping receiver and the rate limit."""

    def __init__(self, catalog: Catalog, rate_limit: int = 0, public_url: str = "") -> None:
        """`rate_limit` is the requests a second that one address may make, or 0 for any number.

        `public_url` is where visitors reach the service, if the owner has named that.
        """
        self.catalog, self.environment = catalog, catalog.environment
        self.public_url = public_url
        self.analytics = AnalyticsRecorder(catalog)
        self.work_queued = asyncio.Event()  # wakes the scheduler
        self.pings = PingReceiver(catalog, self.work_queued)
        self.indexnow_verifier = KeyVerifier(catalog)
        self._limiter = RateLimiter(rate_limit, rate_limit * _BURST_SECONDS) if rate_limit else None
        self.wrong_keys = WrongKeyLimiter()  # for the console's login and the keyed routes
        self.sent_documents = FlushQueue()
        # Extracting sent documents takes memory and CPU time, so further requests wait their turn.
        self.document_slots = asyncio.Semaphore(4)
        self.query_model = QueryModel(catalog)
        self._searchers: dict[str, Searcher] = {}
        self._searchers_lock = threading.Lock()
        # For each collection that was searched: whether its index was in order at the last check.
        self.searchable: dict[str, bool] = {}
        with catalog.read() as connection:
            self._deletions = deleted_collections.marks(connection)
        self._search_keys: dict[str, str] = {}  # the one that each collection last had
        # Searches have their own threads, so that no other work can keep them waiting.
        self._threads = ThreadPoolExecutor(16, "search")
        self._in_flight = 0

    def collection_for_key(self, key: str) -> Collection:
        """Look up the collection that a search key opens, or answer 401 or 403. It blocks."""
        if not key:
            raise HTTPException(401, "The search key is missing. `sitesearch keys` prints it.")
        if collection := collection_for(self.catalog, key):
            if self._search_keys.get(collection.name) != key:  # it may be another of that name
                self.forget_deleted_collections()
                self._search_keys[collection.name] = key
            return collection
        raise HTTPException(403, "The search key is wrong. `sitesearch keys` prints the right one.")

    def forget_deleted_collections(self) -> None:
        """Drop what is in memory of the collections that any process has deleted. It blocks."""
        with self.catalog.read() as connection:
            marks = deleted_collections.marks(connection)
        with self._searchers_lock:
            deleted = [name for name, mark in marks.items() if self._deletions.get(name) != mark]
            self._deletions |= marks
            for name in deleted:
                self._searchers.pop(name, None)  # not closed, since a search may be using it
                self.searchable.pop(name, None)
                self.analytics.discard(name)
                delete_vector_file(self.environment, name)

    def searcher(self, collection: str) -> Searcher:
        """The collection's searcher. It raises WrongIndex while the index is not fit to answer."""
        if not self.searchable.get(collection):
            self.check_index(collection)
        return self.open_searcher(collection)

    def check_index(self, collection: str) -> None:
        """Raise WrongIndex if the index is lost or is not ours, and stop searches until it is."""
        index = self.open_searcher(collection).index
        try:
            if not is_searchable(self.catalog, collection, index):
                raise WrongIndex(
                    f"The index {index.location} is missing, damaged or from another release. "
                    "The service rebuilds it from the catalog."
                )
        except WrongIndex:
            self.searchable[collection] = False
            raise
        self.searchable[collection] = True

    def open_searcher(self, collection: str) -> Searcher:
        """The collection's searcher, unchecked. Its index stays open from its first use."""
        with self._searchers_lock:
            if collection not in self._searchers:
                index = open_index(self.environment, collection)
                self._searchers[collection] = Searcher(index, self.query_model.index_of(collection))
            return self._searchers[collection]

    def check_health(self) -> None:
        """Raise unless the catalog and the engine answer, and no index is known to be unfit."""
        self.open_searcher(DEFAULT_COLLECTION).index.count()
        unfit = [name for name, is_fit in list(self.searchable.items()) if not is_fit]
        for collection in {DEFAULT_COLLECTION, *unfit}:
            self.check_index(collection)

    async def run_limited(self, request: Request, work: Callable[[], T]) -> T:
        """Run a visitor's blocking work in a search thread.

        The answer is 429 if the visitor is over the rate limit, and 503 if too much work is waiting
        already.
        """
        if self._limiter and (client := client_of(request)) != LOCAL:
            self._limiter.require(client)
        return await self.run_search(work)

    async def run_search(self, work: Callable[[], T]) -> T:
        """Run more work in a search thread, for a request that has passed `run_limited`."""
        if self._in_flight >= MAX_IN_FLIGHT:
            raise HTTPException(503, "Search is busy. Try again shortly.", {"Retry-After": "1"})
        self._in_flight += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._threads, work)
        finally:
            self._in_flight -= 1

    def close(self) -> None:
        """Write the remaining analytics, and close the indexes."""
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.analytics.flush(include_recent=True)
        for searcher in self._searchers.values():
            searcher.index.close()


def service_of(request: Request) -> Service:
    """The service that is answering `request`."""
    service: Service = request.app.state.service
    return service
