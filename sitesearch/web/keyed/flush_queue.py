"""The ids of the documents that were sent over HTTP, and have yet to be flushed."""

import asyncio
from collections.abc import Sequence
from itertools import islice


class FlushQueue:
    """Holds each id once, and gives the collections turns. Only the event loop may use it."""

    def __init__(self) -> None:
        self._ids: dict[str, dict[str, None]] = {}  # by collection, in the order of arrival
        self._added = asyncio.Event()

    def add(self, collection: str, ids: Sequence[str]) -> None:
        if ids:
            self._ids.setdefault(collection, {}).update(dict.fromkeys(ids))
            self._added.set()

    async def take(self, limit: int) -> tuple[str, list[str]]:
        """Wait for ids, and return a collection with up to `limit` of its oldest."""
        while not self._ids:
            self._added.clear()
            await self._added.wait()
        collection = next(iter(self._ids))
        waiting = iter(self._ids.pop(collection))
        taken = list(islice(waiting, limit))
        self.add(collection, list(waiting))
        return collection, taken
