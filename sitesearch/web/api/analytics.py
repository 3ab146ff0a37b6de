"""Telling queries from the keystrokes that lead to them, and counting them in batches.

A query waits in memory for a few seconds, in case its visitor is still typing it.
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
from sitesearch.catalog.monitoring.analytics import CLICK, MISS, OTHERS, SEARCH, VISIT, Event
from sitesearch.model.errors import CatalogError
from sitesearch.model.terminal import printable

logger = logging.getLogger(__name__)

WAIT = 10.0  # seconds in which a query can still prove to be a keystroke
PAUSE = 2.0  # a visitor who stops for this long has read the results
MAX_QUERY = 100
MAX_VISITORS = 5000
MAX_EVENTS = 20_000
_EACH_VISITOR = 8  # an office is one visitor, as far as we can tell


@dataclass(slots=True)
class _Query:
    text: str
    at: float
    found: bool
    submitted: bool  # it came as a search, and not as a request for suggestions
    longest: int = 0  # the length of the longest text that the backspace key made this from
    clicked: bool = False

    @property
    def counts(self) -> bool:
        mostly_erased = 2 * len(self.text) <= self.longest
        return self.clicked or (not mostly_erased and (self.submitted or not self.found))

    def leads_to(self, later: "_Query") -> bool:
        """Whether this was only a step on the way to `later`."""
        if self.clicked or (self.submitted and not later.submitted):
            return False
        paused = later.at - self.at >= PAUSE
        if later.text.startswith(self.text):
            return not (paused and self.submitted and later.text[len(self.text)] == " ")
        mended = later.text.startswith(self.text[: max(3, len(self.text) - 2)])
        return not paused and (mended or self.text.startswith(later.text))


class Recorder:
    """Threads may share it. Only `flush` touches the catalog.

    `visitor` is any number that is the same for one visitor's requests. It is never stored.
    """

    def __init__(self, catalog: Catalog, clock: Callable[[], float] = time.time) -> None:
        self._catalog, self._clock = catalog, clock
        self._lock = threading.Lock()
        self._waiting: OrderedDict[tuple[str, int], list[_Query]] = OrderedDict()
        self._events: Counter[Event] = Counter()
        self._expired_on: date | None = None

    def searched(
        self, collection: str, visitor: int, q: str, *, found: bool, submitted: bool
    ) -> None:
        if text := _tidy(q):
            with self._lock:
                self._wait(collection, visitor, _Query(text, self._clock(), found, submitted))

    def clicked(self, collection: str, visitor: int, q: str, url: str, *, suggested: bool) -> None:
        text, now = _tidy(q), self._clock()
        with self._lock:
            self._count(collection, now, VISIT, url)
            self._count(collection, now, CLICK, text)
            waiting = any(w.text == text for w in self._waiting.get((collection, visitor), ()))
            # A search that no longer waits has been counted. A suggestion has not.
            if text and (waiting or suggested):
                self._wait(collection, visitor, _Query(text, now, True, False, clicked=True))

    def flush(self, *, everything: bool = False) -> None:
        """Write the queries that have waited long enough. If the catalog is away, keep them."""
        now = self._clock()
        with self._lock:
            for key, queries in list(self._waiting.items()):
                for query in [q for q in queries if everything or now - q.at >= WAIT]:
                    queries.remove(query)
                    self._settle(key[0], query)
                if not queries:
                    del self._waiting[key]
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
                    self._add(event, amount)

    def _wait(self, collection: str, visitor: int, query: _Query) -> None:
        queries = self._waiting.setdefault((collection, visitor), [])
        for same in queries:
            if same.text == query.text:  # submitted, clicked, filtered or loaded again
                same.found = query.found or (same.found and same.submitted)
                same.clicked |= query.clicked
                if query.submitted and not same.submitted:
                    same.at, same.submitted, same.longest = query.at, True, 0
                return
        if not query.clicked:
            steps = [earlier for earlier in queries if earlier.leads_to(query)]
            queries[:] = [earlier for earlier in queries if earlier not in steps]
            if not query.submitted and any(kept.text.startswith(query.text) for kept in queries):
                return  # a query that was read is being erased
            erased = [step for step in steps if step.text.startswith(query.text)]
            query.longest = max((max(len(s.text), s.longest) for s in erased), default=0)
        queries.append(query)
        if len(queries) > _EACH_VISITOR:
            self._settle(collection, queries.pop(0))
        if len(self._waiting) > MAX_VISITORS:
            (name, _), oldest = self._waiting.popitem(last=False)
            for evicted in oldest:
                self._settle(name, evicted)

    def _settle(self, collection: str, query: _Query) -> None:
        if query.counts:
            for kind in (SEARCH,) if query.found else (SEARCH, MISS):
                self._count(collection, query.at, kind, query.text)

    def _count(self, collection: str, at: float, kind: str, text: str) -> None:
        self._add(Event(collection, _day(at), kind, text), 1)

    def _add(self, event: Event, amount: int) -> None:
        if len(self._events) >= MAX_EVENTS and event not in self._events:
            event = Event(event.collection, event.day, event.kind, OTHERS)
        self._events[event] += amount


def _tidy(q: str) -> str:
    return printable(" ".join(q.lower().split()))[:MAX_QUERY]


def _day(at: float) -> date:
    return datetime.fromtimestamp(at, UTC).date()
