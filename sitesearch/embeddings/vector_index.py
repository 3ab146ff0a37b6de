"""A collection's vectors on this machine, kept equal to the catalog's.

Most are in a memory-mapped file. Those of pages that have changed since it was written are in
memory, until there are enough of them to write the file again.
"""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.urls import passages, vectors
from sitesearch.embeddings.files import vector_file
from sitesearch.embeddings.passages import HASH_BYTES
from sitesearch.embeddings.segment import Match, Segment
from sitesearch.embeddings.segment_file import read_segment, write_segment
from sitesearch.model.access import Audience, may_read

# The file is written again when this many pages have changed, or a tenth of a smaller one's.
_MAX_CHANGED_PAGES, _MIN_CHANGED_PAGES = 2000, 100
_MAX_PASSAGES_IN_MEMORY = 20_000
_CACHED_VISITORS = 32


@dataclass(frozen=True)
class Snapshot:
    """The vectors as of one version of the collection."""

    version: int
    in_file: Segment | None
    is_current: NDArray[np.bool_]  # for each page of the file
    in_memory: Segment | None = None
    audiences: Mapping[bytes, Audience] = field(default_factory=dict)  # of the private pages, by id
    groups: frozenset[str] | None = None  # leave out the private pages that are for none of these

    @cached_property
    def readable_by(self) -> Callable[[frozenset[str]], "Snapshot"]:
        """Gives this snapshot with only the pages that the members of some groups may read."""
        if not self.audiences:
            return lambda groups: self
        return lru_cache(_CACHED_VISITORS)(lambda groups: replace(self, groups=groups))

    @cached_property
    def passage_count(self) -> int:
        return sum(int(segment.lengths[current].sum()) for segment, current in self._segments)

    @property
    def dimensions(self) -> int:
        return next((int(segment.vectors.shape[1]) for segment, _ in self._segments), 0)

    def nearest(self, query: NDArray[np.float32], count: int) -> list[Match]:
        """Return the `count` pages nearest to a query's vector, the nearest first."""
        # Segments choose pages by an estimate for their best passage, so ask for more.
        found = (s.nearest(query, count * 2, current) for s, current in self._segments)
        return sorted(chain(*found), key=lambda match: (-match.page, match.id))[:count]

    @cached_property
    def _segments(self) -> list[tuple[Segment, NDArray[np.bool_]]]:
        """Each segment that has pages to look at, and which of its pages those are."""
        found = (
            [(self.in_file, self.is_current & self._readable(self.in_file))] if self.in_file else []
        )
        found += [(self.in_memory, self._readable(self.in_memory))] if self.in_memory else []
        return [(segment, chosen) for segment, chosen in found if chosen.any()]

    def _readable(self, segment: Segment) -> NDArray[np.bool_]:
        if (groups := self.groups) is None:
            return np.ones(len(segment.ids), np.bool_)
        hidden = {each for each in set(self.audiences.values()) if not may_read(groups, each)}
        return np.array([self.audiences.get(id) not in hidden for id in segment.ids.tolist()])


class VectorIndex:
    """Gives snapshots of one collection's vectors from one model. Threads may share it."""

    def __init__(self, catalog: Catalog, collection: str, vectors_key: str) -> None:
        self._catalog, self._collection, self._key = catalog, collection, vectors_key
        self._path = vector_file(catalog.environment, collection)
        self._lock = threading.Lock()
        self._snapshot: Snapshot | None = None
        self._numbers: dict[bytes, int] = {}  # the place of each page in the file

    def snapshot(self, version: int, wait: float) -> Snapshot | None:
        """Return the vectors as of `version` or later.

        If another thread takes over `wait` seconds to bring them up to date, return the latest.
        """
        latest = self._snapshot
        if (latest is None or latest.version < version) and self._lock.acquire(timeout=wait):
            try:
                self._update(version)
            finally:
                self._lock.release()
        return self._snapshot

    def _update(self, version: int) -> None:
        old = self._snapshot
        if old and old.version >= version:
            return
        with self._catalog.read() as connection:
            changed = passages.changes_after(
                connection, self._collection, old.version if old else 0
            )
        old = old or self._from_file(read_segment(self._path), 0, is_current=False)
        is_current, missing, audiences = old.is_current.copy(), [], dict(old.audiences)
        for id, (page_version, audience) in changed.items():
            if audience:
                audiences[id.encode()] = sys.intern(audience)
            else:
                audiences.pop(id.encode(), None)
            number = self._numbers.get(id.encode())
            is_in_file = False
            if old.in_file and number is not None:
                is_in_file = is_current[number] = old.in_file.versions[number] == page_version
            if not is_in_file:
                missing.append(id)
        pieces: Iterable[Segment] = self._read(missing)
        if old.in_memory:
            is_kept = [id.decode() not in changed for id in old.in_memory.ids.tolist()]
            pieces = chain(old.in_memory.pieces(np.array(is_kept)), pieces)
        # Read only as much into memory as may stay there.
        allowed = min(max(len(is_current) // 10, _MIN_CHANGED_PAGES), _MAX_CHANGED_PAGES)
        pages, size, read = int((~is_current).sum()), 0, []
        for piece in (pieces := iter(pieces)):
            read.append(piece)
            pages, size = pages + len(piece.ids), size + len(piece.vectors)
            if pages > allowed or size > _MAX_PASSAGES_IN_MEMORY:
                break
        if pages > allowed or size > _MAX_PASSAGES_IN_MEMORY:
            kept = old.in_file.pieces(is_current) if old.in_file else ()
            written = write_segment(self._path, chain(kept, read, pieces))
            self._snapshot = replace(
                self._from_file(written, version, is_current=True), audiences=audiences
            )
        else:
            in_memory = Segment.joined(read) if read else None
            self._snapshot = Snapshot(version, old.in_file, is_current, in_memory, audiences)

    def _from_file(self, segment: Segment | None, version: int, *, is_current: bool) -> Snapshot:
        self._numbers = {id: n for n, id in enumerate(segment.ids.tolist())} if segment else {}
        return Snapshot(version, segment, np.full(len(self._numbers), is_current))

    def _read(self, ids: list[str]) -> Iterator[Segment]:
        """Yield the catalog's vectors of these pages, a few pages at a time."""
        for batch in batches(ids, 200):
            with self._catalog.read() as connection:
                rows = list(passages.passage_hashes(connection, self._collection, batch))
                hashes = {id: _split(joined) for id, _, joined in rows}
                found = vectors.by_hash(connection, self._key, set(chain(*hashes.values())))
            # A page lacks vectors only if it has changed again, and the next update reads it then.
            if rows := [row for row in rows if all(map(found.__contains__, hashes[row[0]]))]:
                own = [found[hash] for id, _, _ in rows for hash in hashes[id]]
                yield Segment(
                    np.array([id.encode() for id, _, _ in rows]),
                    np.array([version for _, version, _ in rows], np.int64),
                    np.array([len(hashes[id]) for id, _, _ in rows], np.int64),
                    np.frombuffer(b"".join(own), np.int8).reshape(len(own), -1),
                )


def _split(hashes: bytes) -> list[bytes]:
    return [hashes[start : start + HASH_BYTES] for start in range(0, len(hashes), HASH_BYTES)]
