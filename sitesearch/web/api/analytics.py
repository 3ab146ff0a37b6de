"""Counting searches and clicks, without counting the keystrokes that lead to a query.

Each query stays in a buffer for a few seconds, in case its visitor is still typing it.
"""

import logging
import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.monitoring import analytics
from sitesearch.catalog.monitoring.analytics import (
    CLICK,
    MISS,
    OTHERS,
    SEARCH,
    VISIT,
    AnalyticsEvent,
)
from sitesearch.model.errors import CatalogError
from sitesearch.model.terminal import printable

logger = logging.getLogger(__name__)

BUFFER_SECONDS = 10.0  # in this time a query can still prove to be only a keystroke
READING_SECONDS = 2.0  # a visitor who stops for this long has read the results
REPEAT_SECONDS = 1800.0  # for this long, a visitor can come back to a search that was counted
MAX_QUERY_LENGTH = 100
MAX_VISITORS = 5000
MAX_EVENTS = 20_000
MAX_REMEMBERED = 20_000
MAX_QUERIES_PER_VISITOR = 8  # several, because a whole office can look like one visitor


@dataclass(slots=True)
class _BufferedQuery:
    """A query that has not been counted yet."""

    text: str
    at: float
    found: bool  # it had results
    submitted: bool  # it came as a search, and not as a request for suggestions
    erased_from: int = 0  # the length of the longest text that was erased back to this one
    clicked: bool = False

    @property
    def should_count(self) -> bool:
        mostly_erased = 2 * len(self.text) <= self.erased_from
        return self.clicked or (not mostly_erased and (self.submitted or not self.found))

    def is_keystroke_before(self, later: "_BufferedQuery") -> bool:
        """Whether this text was only a step in typing the query `later`."""
        if self.clicked or (self.submitted and not later.submitted):
            return False
        paused = later.at - self.at >= READING_SECONDS
        if later.text.startswith(self.text):
            return not (paused and self.submitted and later.text[len(self.text)] == " ")
        corrected = later.text.startswith(self.text[: max(3, len(self.text) - 2)])
        return not paused and (corrected or self.text.startswith(later.text))


class AnalyticsRecorder:
    """Counts searches and clicks in memory, until `flush` writes them to the catalog.

    It is thread-safe. Its methods take as `visitor` any number that is the same for all of one
    visitor's requests. That number is never stored.
    """

    def __init__(self, catalog: Catalog, clock: Callable[[], float] = time.time) -> None:
        self._catalog, self._clock = catalog, clock
        self._lock = threading.Lock()
        self._buffer: OrderedDict[tuple[str, int], list[_BufferedQuery]] = OrderedDict()
        # When each visitor's queries were counted, by their hashes, the oldest first.
        self._counted_at: OrderedDict[int, float] = OrderedDict()
        self._events: Counter[AnalyticsEvent] = Counter()
        self._expired_on: date | None = None

    def record_search(
        self,
        collection: str,
        visitor: int,
        q: str,
        *,
        found: bool,
        submitted: bool,
        once: bool = False,
    ) -> None:
        """Record a query. `submitted` is False if the visitor sees only suggestions for it.

        With `once`, it may be a search that the visitor has opened again, as in a new tab. Other
        repeats count, because a whole office can look like one visitor.
        """
        text = _normalise(q)
        with self._lock:
            if text and not (once and self._was_counted(collection, visitor, text)):
                self._buffer_query(
                    collection, visitor, _BufferedQuery(text, self._clock(), found, submitted)
                )

    def record_click(
        self, collection: str, visitor: int, q: str, url: str, *, suggested: bool
    ) -> None:
        """Record a click on the page at `url`. `suggested` is True if the hit was a suggestion."""
        text, now = _normalise(q), self._clock()
        with self._lock:
            self._count_event(collection, now, VISIT, url)
            self._count_event(collection, now, CLICK, text)
            buffered = any(b.text == text for b in self._buffer.get((collection, visitor), ()))
            # A search that has left the buffer was counted then. A suggestion was not, so its first
            # click counts it.
            is_new = not self._was_counted(collection, visitor, text)
            if text and is_new and (buffered or suggested):
                self._buffer_query(
                    collection, visitor, _BufferedQuery(text, now, True, False, clicked=True)
                )

    def discard(self, collection: str) -> None:
        """Drop what has not been written of a collection that has been deleted."""
        with self._lock:
            for key in [key for key in self._buffer if key[0] == collection]:
                del self._buffer[key]
            for event in [event for event in self._events if event.collection == collection]:
                del self._events[event]

    def flush(self, *, include_recent: bool = False) -> None:
        """Write the counts, with the queries that have been in the buffer long enough.

        `include_recent` counts the other queries too. If the catalog is unavailable, the counts are
        kept for the next flush.
        """
        now = self._clock()
        with self._lock:
            for key, queries in list(self._buffer.items()):
                for query in [q for q in queries if include_recent or now - q.at >= BUFFER_SECONDS]:
                    queries.remove(query)
                    self._count_query(*key, query)
                if not queries:
                    del self._buffer[key]
            events, self._events = self._events, Counter()
        try:
            if self._expired_on != _day(now):
                analytics.expire(self._catalog, _day(now))
                self._expired_on = _day(now)
            if events:
                analytics.add(self._catalog, events)
        except CatalogError as error:
            logger.warning("Analytics will be written later. %s", error)
            with self._lock:
                for event, amount in events.items():
                    self._add_event(event, amount)

    def _buffer_query(self, collection: str, visitor: int, query: _BufferedQuery) -> None:
        queries = self._buffer.setdefault((collection, visitor), [])
        for same in queries:
            if same.text == query.text:  # it was submitted, clicked, filtered or loaded again
                same.found = query.found or (same.found and same.submitted)
                same.clicked |= query.clicked
                if query.submitted and not same.submitted:
                    same.at, same.submitted, same.erased_from = query.at, True, 0
                return
        if not query.clicked:
            keystrokes = [earlier for earlier in queries if earlier.is_keystroke_before(query)]
            queries[:] = [earlier for earlier in queries if earlier not in keystrokes]
            if not query.submitted and any(kept.text.startswith(query.text) for kept in queries):
                return  # the visitor is erasing a query whose results were read
            erased = [each for each in keystrokes if each.text.startswith(query.text)]
            query.erased_from = max((max(len(e.text), e.erased_from) for e in erased), default=0)
        queries.append(query)
        if len(queries) > MAX_QUERIES_PER_VISITOR:
            self._count_query(collection, visitor, queries.pop(0))
        if len(self._buffer) > MAX_VISITORS:
            key, oldest = self._buffer.popitem(last=False)
            for evicted in oldest:
                self._count_query(*key, evicted)

    def _count_query(self, collection: str, visitor: int, query: _BufferedQuery) -> None:
        if not query.should_count:
            return
        for kind in (SEARCH,) if query.found else (SEARCH, MISS):
            self._count_event(collection, query.at, kind, query.text)
        key = hash((collection, visitor, query.text))
        self._counted_at[key] = query.at
        self._counted_at.move_to_end(key)
        if len(self._counted_at) > MAX_REMEMBERED:
            self._counted_at.popitem(last=False)

    def _was_counted(self, collection: str, visitor: int, text: str) -> bool:
        at = self._counted_at.get(hash((collection, visitor, text)))
        return at is not None and self._clock() - at < REPEAT_SECONDS

    def _count_event(self, collection: str, at: float, kind: str, text: str) -> None:
        self._add_event(AnalyticsEvent(collection, _day(at), kind, text), 1)

    def _add_event(self, event: AnalyticsEvent, amount: int) -> None:
        if len(self._events) >= MAX_EVENTS and event not in self._events:
            event = AnalyticsEvent(event.collection, event.day, event.kind, OTHERS)
        self._events[event] += amount


def _normalise(q: str) -> str:
    return printable(" ".join(q.lower().split()))[:MAX_QUERY_LENGTH]


def _day(at: float) -> date:
    return datetime.fromtimestamp(at, UTC).date()
