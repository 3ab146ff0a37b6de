"""Writing one collection's documents from the catalog to its index, under the index lock."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import TypeVar

from msgspec import Struct

from sitesearch.catalog.access import installation
from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.db.locks import LockLost, lock
from sitesearch.catalog.sites import collections
from sitesearch.catalog.urls import documents, passages, pending
from sitesearch.catalog.urls.passages import PageText
from sitesearch.index import generations
from sitesearch.index.analysis import Analyser
from sitesearch.index.batches import size_of
from sitesearch.index.interface import Digests, Index, WriteFailure
from sitesearch.indexing import ownership
from sitesearch.model.document import Document, page_id

T = TypeVar("T")

BATCH_DOCUMENTS = 1000  # kept small, because a pinged page waits for the batch under way
# For a load that someone waits for as a whole. The engine then has fewer segments to merge.
BULK_DOCUMENTS = 8000
BATCH_CHARACTERS = 16_000_000
# A bulk load of a longer backlog takes up to this many batches as one. Merging their segments would
# cost almost as much as writing them.
_JOINED_BATCHES = 4
_READ_DOCUMENTS = 500  # read at once, so that little is read past the end of a batch
_TRIES_AFTER_LOST_LOCK = 3


class FlushResult(Struct):
    """How much a flush or a rebuild wrote, and what went wrong."""

    written: int = 0  # the number of documents written or deleted
    repaired: int = 0  # how many of those were written because the index differed from the catalog
    problem: str = ""  # the latest error, which matters only if changes are still pending
    wrong_index: bool = False  # that error is a WrongIndex, which always matters

    def add(self, later: "FlushResult") -> None:
        """Take in the outcome of a further flush."""
        self.written += later.written
        self.repaired += later.repaired
        if later.problem:
            self.problem, self.wrong_index = later.problem, later.wrong_index


def index_lock(
    catalog: Catalog, collection: str, *, fence: bool = False
) -> AbstractContextManager[bool]:
    """Take the lock under which pages are read from the catalog and written to the index.

    Doing both under one lock means that an older version of a page is never written last.
    """
    return lock(catalog, f"index {collection}", fence=fence)


class Flusher:
    """Writes one collection's changes to its index, and adds the outcome to `result`."""

    def __init__(
        self,
        catalog: Catalog,
        collection: str,
        index: Index,
        result: FlushResult,
        *,
        analyser: Analyser | None = None,
        bulk: bool = False,
    ) -> None:
        self.catalog, self.collection, self.index = catalog.with_own_fences(), collection, index
        self.result, self._analyser = result, analyser or Analyser()
        self._batch_size = _JOINED_BATCHES * BULK_DOCUMENTS if bulk else BATCH_DOCUMENTS
        self.rejected: set[str] = set()  # ids refused for good, which are not sent again
        self._unconfirmed: list[str] = []  # ids that were sent, and are not yet recorded as written

    def flush_once(self, ids: list[str] | None, should_continue: Callable[[], bool]) -> bool:
        """Try each pending id once. Returns whether a retry could write more."""
        again, after = False, ""
        while should_continue():
            if (sent := self._locked(partial(self._send_next, after, ids))) is None:
                break
            after, refusals = sent
            again = again or any(refusal.temporary for refusal in refusals)
            # Taking the lock again to find nothing would mean waiting behind a crawl's batch.
            if ids and after >= max(ids):
                break
        if self.result.written:
            self.index.refresh()
        return again

    def rebuild(self, *, take_over: bool) -> None:
        """Replace the index with a new one. With `take_over`, it may be another installation's."""

        def step() -> None:
            if not take_over:
                ownership.require_owner(self.catalog, self.index, self.index.identity())
            self.result.written = 0
            self._rebuild()

        self._locked(step)

    def _locked(self, step: Callable[[], T]) -> T:
        """Run a step under the index lock, and again if it loses the lock on the way.

        Such a step may have overwritten what the lock's next holder wrote. So the ids that it has
        sent are made pending again, and an index that it has swapped in is not the expected one.
        """
        tries = 0
        while True:
            try:
                with index_lock(self.catalog, self.collection, fence=True):
                    return step()
            except LockLost:
                with self.catalog.write() as connection:
                    pending.add(connection, self.collection, 0, self._unconfirmed)
                if (tries := tries + 1) > _TRIES_AFTER_LOST_LOCK:
                    raise

    def _rebuild(self) -> None:
        """Fill a new index and swap it in. The caller must hold the collection's index lock.

        Changes made meanwhile get new stamps, and so stay pending.
        """
        with self.catalog.read() as connection:
            stamps = pending.stamps_after(connection, self.collection, "", None)
            digests = documents.digests(connection, self.collection)

        def counted() -> Iterator[Document]:
            gone = dict.fromkeys(stamps, PageText())
            for batch in batches(documents.in_collection(self.catalog, self.collection), 200):
                texts = {page_id(document.url): PageText.of(document) for document in batch}
                self._record_texts(texts)
                for id in texts:
                    gone.pop(id, None)
                self.result.written += len(batch)
                yield from batch
            self._record_texts(gone)  # a fenced write, which stops the swap if the lock is lost

        owner = installation.identifier(self.catalog)
        identity, refusals = self.index.replace(counted(), digests, owner)
        with self.catalog.write() as connection:
            pending.clear(connection, self.collection, stamps)
            pending.add(connection, self.collection, 0, (refusal.id for refusal in refusals))
        collections.set_index_identity(self.catalog, self.collection, identity)
        self._record_outcome({}, refusals)

    def _rebuild_if_other_index(self) -> None:
        """Rebuild if this is not the index last flushed to, as after a deletion or an upgrade."""
        catalog, collection = self.catalog, self.collection
        found, expected = ownership.require_place(catalog, collection, self.index)
        if not (found or expected):
            if not collections.find(catalog, collection):  # it was deleted while this waited
                return
            identity = self.index.prepare(installation.identifier(catalog))
            collections.set_index_identity(catalog, collection, identity)
        elif found != expected or not generations.has_current_format(found):
            before = self.result.written
            self._rebuild()
            was_lost = generations.has_current_format(expected)
            if was_lost and ownership.is_on_this_engine(catalog, expected):
                self.result.repaired += self.result.written - before
                collections.record_repairs(
                    catalog, collection, self.result.written - before, time.time()
                )

    def _send_next(
        self, after: str, ids: list[str] | None
    ) -> tuple[str, list[WriteFailure]] | None:
        """Send the batch of pending ids that follows `after`. Returns None if there is none."""
        if not after:
            self._rebuild_if_other_index()
        with self.catalog.read() as connection:
            stamps = pending.stamps_after(connection, self.collection, after, self._batch_size, ids)
        return self._send(stamps, urgent=bool(ids)) if stamps else None

    def _send(self, stamps: dict[str, int], *, urgent: bool) -> tuple[str, list[WriteFailure]]:
        """Write as many pages as fit in a batch. Returns the last id handled, and the refusals."""
        ids = [id for id in stamps if id not in self.rejected]
        found, digests, last = self._read_batch(ids)
        if last:
            ids = ids[: ids.index(last) + 1]
        deletions = [id for id in ids if id not in found]
        texts = {id: PageText.of(found[id]) if id in found else PageText() for id in ids}
        self._record_texts(texts, urgent=urgent)
        self._unconfirmed = ids
        refusals = self.index.write(list(found.values()), deletions, digests) if ids else []
        self._record_outcome({id: stamps[id] for id in ids}, refusals)
        self.result.written += len(ids)
        self._unconfirmed = []
        return last or next(reversed(stamps)), refusals

    def _read_batch(self, ids: list[str]) -> tuple[dict[str, Document], Digests, str]:
        """Return the documents and their digests, and the last id read if not all of them fit."""
        found, digests, size = dict[str, Document](), dict[str, str](), 0
        max_size = BATCH_CHARACTERS * math.ceil(len(ids) / BULK_DOCUMENTS)
        for some in batches(ids, _READ_DOCUMENTS):
            for id, document, digest in documents.with_digests(self.catalog, self.collection, some):
                size += size_of(document)
                if found and size > max_size:
                    return found, digests, next(reversed(found))
                found[id], digests[id] = document, digest
                self._analyser.expect(document)
        return found, digests, ""

    def _record_texts(self, texts: dict[str, PageText], *, urgent: bool = False) -> None:
        """Queue changed pages for embedding, and stop their old text from matching by meaning."""
        with self.catalog.write() as connection:
            passages.record_texts(connection, self.collection, texts, urgent=urgent)

    def _record_outcome(self, stamps: dict[str, int], refusals: list[WriteFailure]) -> None:
        """Clear the pending rows that the engine accepted, and store why it refused others."""
        refused = {refusal.id: refusal.message for refusal in refusals}
        with self.catalog.write() as connection:
            accepted = {id: stamp for id, stamp in stamps.items() if id not in refused}
            pending.clear(connection, self.collection, accepted)
        if refused:
            with self.catalog.write() as connection:
                pending.save_refusals(connection, self.collection, refused)
        self.result.written -= len(refused)
        self.rejected.update(refusal.id for refusal in refusals if not refusal.temporary)
        if refusals:
            url = documents.url_of(self.catalog, refusals[0].id)
            self.result.problem = f"The search engine refused {url}: {refusals[0].message}"
