"""Bringing an index up to date with the catalog."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.sites import collections
from sitesearch.catalog.urls import documents, pending
from sitesearch.index import open_index
from sitesearch.index.interface import Index, Refusal
from sitesearch.indexing.events import send_events
from sitesearch.model.document import Document
from sitesearch.model.errors import EngineRefused, EngineUnavailable, ErrorCode, SitesearchError

BATCH_DOCUMENTS = 1000  # a pinged page waits for the batch under way
BATCH_CHARACTERS = 16_000_000


class FlushResult(Struct):
    written: int = 0  # documents and deletions
    problem: str = ""  # the latest thing that went wrong; it matters if anything is left pending


def flush(
    catalog: Catalog,
    collection: str,
    *,
    patience: float = 0,
    ids: list[str] | None = None,
    go_on: Callable[[], bool] = lambda: True,
) -> FlushResult:
    """Send what is pending, or only those of `ids` that are.

    While the engine is away or overloaded, back off and try again for `patience` seconds since the
    last progress. Whatever is not delivered stays pending.
    """
    delivery = FlushResult()
    with closing(open_index(catalog.environment, collection)) as index:
        courier = _Flusher(catalog, collection, index, delivery)
        waited, pause = 0.0, 0.25
        while True:
            before = delivery.written
            try:
                again = courier.make_round(ids, go_on)
            except (EngineUnavailable, EngineRefused) as error:
                delivery.problem, again = str(error), isinstance(error, EngineUnavailable)
            if delivery.written > before:
                waited, pause = 0.0, 0.25
            if not again or waited >= patience or not go_on():
                return delivery
            time.sleep(pause)
            waited, pause = waited + pause, min(pause * 2, 4)


def flush_or_fail(catalog: Catalog, collection: str) -> None:
    """For a command that is not done until the index shows its work."""
    problem = flush(catalog, collection, patience=5).problem
    with catalog.read() as connection:
        left = pending.count(connection, collection)
    if problem and left:
        raise SitesearchError(left_pending(problem, left), ErrorCode.CHANGES_PENDING)
    send_events(catalog, seconds=2)


def left_pending(problem: str, count: int) -> str:
    return f"{problem}\n{count:,} changes are safe in the catalog, and the next run delivers them."


def rebuild(catalog: Catalog, collection: str) -> FlushResult:
    """Make a new index from the catalog, and swap it in while searches go on."""
    delivery = FlushResult()
    with (
        closing(open_index(catalog.environment, collection)) as index,
        _index_lock(catalog, collection),
    ):
        _Flusher(catalog, collection, index, delivery).replace()
    return delivery


def _index_lock(catalog: Catalog, collection: str) -> AbstractContextManager[bool]:
    """Reading a page and writing it happen in one turn, so an older version never lands last."""
    return lock(catalog, f"index {collection}")


class _Flusher:
    def __init__(
        self, catalog: Catalog, collection: str, index: Index, delivery: FlushResult
    ) -> None:
        self.catalog, self.collection, self.index = catalog, collection, index
        self.delivery = delivery
        self.rejected: set[str] = set()  # asking again would bring the same answer

    def make_round(self, ids: list[str] | None, go_on: Callable[[], bool]) -> bool:
        """Try each pending id once. Returns whether another round could deliver more."""
        again, after = False, ""
        while go_on():
            with _index_lock(self.catalog, self.collection):
                if not after:
                    self._match_index()
                with self.catalog.read() as connection:
                    stamps = pending.take(connection, self.collection, after, BATCH_DOCUMENTS, ids)
                if not stamps:
                    break
                after, refusals = self._send(stamps)
            again = again or any(refusal.temporary for refusal in refusals)
            if ids and after >= max(ids):  # another turn would only wait behind a crawl's batch
                break
        if self.delivery.written:
            self.index.refresh()
        return again

    def replace(self) -> None:
        """The caller has the turn. Changes made meanwhile get new stamps, and so stay pending."""
        with self.catalog.read() as connection:
            stamps = pending.take(connection, self.collection, "", None)

        def counted() -> Iterator[Document]:
            for document in documents.in_collection(self.catalog, self.collection):
                self.delivery.written += 1
                yield document

        identity, refusals = self.index.replace(counted())
        with self.catalog.write() as connection:
            pending.clear(connection, self.collection, stamps)
            pending.add(connection, self.collection, 0, (refusal.id for refusal in refusals))
        collections.set_index_identity(self.catalog, self.collection, identity)
        self._close_out({}, refusals)

    def _match_index(self) -> None:
        """Refill an index that is not the one delivered to: a new engine, or a deleted index."""
        expected = collections.index_identity(self.catalog, self.collection)
        identity = self.index.prepare()
        if not expected:
            collections.set_index_identity(self.catalog, self.collection, identity)
        elif identity != expected:
            self.replace()

    def _send(self, stamps: dict[str, int]) -> tuple[str, list[Refusal]]:
        """Write as many as fit in a batch; return the last id that was dealt with."""
        ids = [id for id in stamps if id not in self.rejected]
        last, size, found = next(reversed(stamps)), 0, {}
        for id, document in documents.by_id(self.catalog, self.collection, ids):
            found[id] = document
            if (size := size + len(document.body)) > BATCH_CHARACTERS:
                last, ids = id, ids[: ids.index(id) + 1]
                break
        deletions = [id for id in ids if id not in found]
        refusals = self.index.write(list(found.values()), deletions) if ids else []
        self.delivery.written += len(ids)
        self._close_out({id: stamps[id] for id in ids}, refusals)
        return last, refusals

    def _close_out(self, stamps: dict[str, int], refusals: list[Refusal]) -> None:
        refused = {refusal.id: refusal.message for refusal in refusals}
        with self.catalog.write() as connection:
            taken = {id: stamp for id, stamp in stamps.items() if id not in refused}
            pending.clear(connection, self.collection, taken)
        if refused:
            with self.catalog.write() as connection:
                pending.note_refusals(connection, self.collection, refused)
        self.delivery.written -= len(refused)
        self.rejected.update(refusal.id for refusal in refusals if not refusal.temporary)
        if refusals:
            url = documents.url_of(self.catalog, refusals[0].id)
            self.delivery.problem = f"The search engine refused {url}: {refusals[0].message}"
