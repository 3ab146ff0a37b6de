"""The frontier's queue, in which a URL can move forward while it waits."""

from collections import OrderedDict
from itertools import chain, islice

from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.policy.fetch_order import Priority


class EntryQueue:
    """Hands out entries by priority, and first in, first out within one priority."""

    def __init__(self) -> None:
        # The key is the URL, or the entry itself if it has a user's request: several of those may
        # wait for one URL.
        self._levels: list[OrderedDict[object, FrontierEntry]] = [OrderedDict() for _ in Priority]

    def __len__(self) -> int:
        return sum(map(len, self._levels))

    def append(self, entry: FrontierEntry) -> None:
        self._levels[Priority.NORMAL][entry if entry.request else entry.url] = entry

    def promote(self, url: str, priority: Priority) -> FrontierEntry | None:
        """Move the URL up to this priority, if it waits at a lower one. Returns its entry if so."""
        for level in self._levels[priority + 1 :]:
            if entry := level.pop(url, None):
                self._levels[priority][url] = entry
                return entry
        return None

    def discard(self, url: str) -> None:
        """Give up the URL, but no user's request for it."""
        for level in self._levels:
            level.pop(url, None)

    def pop(self) -> FrontierEntry | None:
        for level in self._levels:
            if level:
                return level.popitem(last=False)[1]
        return None

    def peek(self, count: int) -> list[FrontierEntry]:
        """List the next entries without taking them."""
        return list(islice(chain.from_iterable(level.values() for level in self._levels), count))
