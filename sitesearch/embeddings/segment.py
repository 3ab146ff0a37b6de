"""An unchanging set of pages' vectors, and the search for the nearest pages in it.

The signs of a vector's numbers, one bit each, are compared with the query's for every passage. For
the passages with the most equal signs, the signs also give an estimate of the similarity. Only the
pages with the best estimates are scored exactly, so a search reads few of the vectors.
"""

import mmap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

# At least this many passages get an estimate, or this share of them all.
_MIN_CANDIDATES, _CANDIDATE_SHARE = 1500, 1 / 250
_BEST_PASSAGES = 3  # a page's similarity is the mean of this many
_CHUNK = 16_384  # passages at a time, which keeps the work in the processor's cache
_SAMPLE = 20_000
_FEW_CURRENT = 0.9  # as a share of the pages


def quantize(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    """Scale each row into signed bytes. That keeps its direction, which is all that is compared."""
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    scaled = np.nan_to_num(vectors * (127 / np.maximum(largest, 1e-30)))
    return np.asarray(np.rint(scaled), np.int8)


@dataclass(frozen=True)
class Match:
    """One page's similarity to a query."""

    id: str
    page: float  # the mean of its best passages
    best: float  # of its best passage
    passage: int  # the number of that passage


@dataclass(frozen=True)
class Signs:
    """What a search keeps in memory, derived from a segment's vectors."""

    norms: NDArray[np.float32]
    bits: NDArray[np.uint64]  # a row for every 64 dimensions, and a column for each passage

    @classmethod
    def of(cls, vectors: NDArray[np.int8]) -> "Signs":
        sample = vectors[:: len(vectors) // _SAMPLE + 1].astype(np.float32)
        # Signs are taken around the mean direction, since some models' vectors all lean one way.
        centre = (sample / _norms(sample)[:, None]).mean(axis=0)
        norms, bits = [], []
        for start in range(0, len(vectors), _CHUNK):
            chunk = vectors[start : start + _CHUNK].astype(np.float32)
            norms.append(_norms(chunk))
            bits.append(_pack(chunk > centre * norms[-1][:, None]).T)
        return cls(np.concatenate(norms), np.ascontiguousarray(np.concatenate(bits, axis=1)))


@dataclass(frozen=True)
class Segment:
    """Some pages with their vectors, which may be mapped from a file."""

    ids: NDArray[np.bytes_]
    versions: NDArray[np.int64]  # of each page's row in the catalog
    lengths: NDArray[np.int64]  # how many passages each page has
    vectors: NDArray[np.int8]  # a row for each passage, page after page
    stored_signs: Signs | None = None
    mapping: mmap.mmap | None = None  # of the file that holds `vectors`

    @classmethod
    def joined(cls, segments: Sequence["Segment"]) -> "Segment":
        columns = zip(*((s.ids, s.versions, s.lengths, s.vectors) for s in segments), strict=True)
        ids, versions, lengths, vectors = map(np.concatenate, columns)
        return cls(ids, versions, lengths, vectors)

    @cached_property
    def signs(self) -> Signs:
        return self.stored_signs or Signs.of(self.vectors)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        """The row at which each page begins, and then the number of rows."""
        return np.concatenate([[0], np.cumsum(self.lengths)])

    def pieces(self, keep: NDArray[np.bool_]) -> Iterator["Segment"]:
        """Yield copies of the pages for which `keep` is true, a few at a time."""
        kept = np.flatnonzero(keep)
        for start in range(0, len(kept), 1000):
            pages = kept[start : start + 1000]
            vectors = self.vectors[self._rows_of(pages)]
            self.release()
            yield Segment(self.ids[pages], self.versions[pages], self.lengths[pages], vectors)

    def nearest(
        self, query: NDArray[np.float32], count: int, is_current: NDArray[np.bool_]
    ) -> Iterator[Match]:
        """Yield up to `count` of the current pages: those with the passages nearest to `query`."""
        rows = self._candidates(query, is_current)
        pages = self.starts.searchsorted(rows, "right") - 1
        rows, pages = rows[is_current[pages]], pages[is_current[pages]]
        pages = pages[np.argsort(-self._estimates(rows, query), kind="stable")]
        pages = pages[np.sort(np.unique(pages, return_index=True)[1])[:count]]
        similarities, end = self._similarities(self._rows_of(pages), query).tolist(), 0
        self.release()
        for id, length in zip(self.ids[pages].tolist(), self.lengths[pages].tolist(), strict=True):
            own, end = similarities[end : end + length], end + length
            best = sorted(own)[-_BEST_PASSAGES:]
            yield Match(id.decode(), sum(best) / len(best), best[-1], own.index(best[-1]))

    def release(self) -> None:
        """Stop the parts of the file that were read from counting as this process's memory."""
        if self.mapping:
            self.mapping.madvise(mmap.MADV_DONTNEED)

    def _candidates(
        self, query: NDArray[np.float32], is_current: NDArray[np.bool_]
    ) -> NDArray[np.intp]:
        """Return the rows of the passages whose signs differ least from the query's."""
        size = len(self.vectors)
        wanted = max(_MIN_CANDIDATES, int(size * _CANDIDATE_SHARE))
        if size <= wanted:
            return np.arange(size)
        bits, own = self.signs.bits, _pack(query[None] > 0).T
        distances = np.empty(size, np.uint16)
        for start in range(0, size, _CHUNK):
            differing = np.bitwise_count(bits[:, start : start + _CHUNK] ^ own)
            differing.sum(axis=0, dtype=np.uint16, out=distances[start : start + _CHUNK])
        if is_current.mean() < _FEW_CURRENT:  # the others would crowd them out
            rows = np.flatnonzero(np.repeat(is_current, self.lengths))
            if len(rows) > wanted:
                rows = rows[np.argpartition(distances[rows], wanted)[:wanted]]
            return np.sort(rows)
        # A sample gives the limit in a tenth of the time that selecting among them all would take.
        step = size // _SAMPLE + 1
        limit = np.partition(distances[::step], wanted // step)[wanted // step]
        rows = np.flatnonzero(distances <= limit)
        return np.sort(rows[np.argsort(distances[rows], kind="stable")[:wanted]])

    def _estimates(self, rows: NDArray[np.intp], query: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return numbers that are in about the same order as the passages' similarities."""
        packed = np.ascontiguousarray(self.signs.bits[:, rows].T).view(np.uint8)
        signs = np.unpackbits(packed, axis=1, count=len(query)).astype(np.float32)
        return np.asarray(np.einsum("ij,j->i", signs, query))

    def _similarities(
        self, rows: NDArray[np.intp], query: NDArray[np.float32]
    ) -> NDArray[np.float32]:
        products = np.einsum("ij,j->i", self.vectors[rows].astype(np.float32), query)
        return np.asarray(products / self.signs.norms[rows])

    def _rows_of(self, pages: NDArray[np.intp]) -> NDArray[np.intp]:
        lengths = self.lengths[pages]
        shifts = self.starts[pages] - (np.cumsum(lengths) - lengths)
        return np.asarray(np.repeat(shifts, lengths) + np.arange(lengths.sum()))


def _norms(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1))


def _pack(signs: NDArray[np.bool_]) -> NDArray[np.uint64]:
    packed = np.packbits(signs, axis=1)
    return np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)
