"""The download handler of polls, which bounds the memory that they take from the service."""

import asyncio

import aiohttp

from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.frontier.entry import Purpose
from sitesearch.crawl.http.handler import HttpHandler
from sitesearch.model.run import RunStatus

MAX_BYTES_HELD = 64_000_000  # by all polls together
SMALL_FILE = 500_000  # a file up to this size is always read

_bytes_held: dict["PollHandler", int] = {}  # a poll reads one file at a time


class PollHandler(HttpHandler):
    """Gives up a large file while other polls hold too much. A run then makes that poll."""

    async def _read(
        self, reply: aiohttp.ClientResponse, purpose: Purpose, deadline: asyncio.Timeout
    ) -> bytes:
        try:
            return await super()._read(reply, purpose, deadline)
        finally:
            _bytes_held.pop(self, None)

    def _note_size(self, size: int) -> None:
        _bytes_held[self] = size
        if size > SMALL_FILE and sum(_bytes_held.values()) > MAX_BYTES_HELD:
            self.result.halt(RunStatus.PAUSED)
            raise RequestCancelled
