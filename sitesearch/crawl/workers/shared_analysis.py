"""Shares the text analysis of a run's last flush with a worker, whose core is idle by then."""

import asyncio
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from sitesearch.crawl.workers.analysis_tasks import analysis_task
from sitesearch.crawl.workers.process import Worker
from sitesearch.index.analysis import Analyser, Terms, analyse
from sitesearch.index.batches import size_of
from sitesearch.model.document import Document

_CHUNK_CHARACTERS = 200_000
_CHUNKS_AT_WORKER = 3  # so that it has the next one when it finishes one
_LONGEST_WAIT = 2.0  # seconds for the worker's answer, after which the flush does the work itself
# The event loop carries the worker's messages, and needs the interpreter often for that.
_SWITCH_SECONDS = 0.0005


@contextmanager
def shared_analysis(worker: Worker) -> Iterator[Analyser]:
    """Give an analyser for a flush that runs in another thread than the event loop."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield _SharedAnalyser(worker)
    finally:
        sys.setswitchinterval(usual)


@dataclass
class _Chunk:
    """Documents that are analysed together, by whichever of the two processes claims them first."""

    documents: list[Document] = field(default_factory=list)
    size: int = 0
    answer: Future[list[Terms]] = field(default_factory=Future)  # cancelled if the flush claims it
    terms: list[Terms] | None = None


class _SharedAnalyser(Analyser):
    """The worker takes chunks from the front. Whenever the flush would wait, it takes the last."""

    def __init__(self, worker: Worker) -> None:
        self._worker, self._loop = worker, asyncio.get_running_loop()
        self._room_at_worker = asyncio.Semaphore(_CHUNKS_AT_WORKER)
        self._filling = _Chunk()
        self._offered: deque[_Chunk] = deque()
        # By the identity of a document, since a later batch may have another version of its page.
        self._places: dict[int, tuple[_Chunk, int]] = {}

    def expect(self, document: Document) -> None:
        chunk = self._filling
        self._places[id(document)] = chunk, len(chunk.documents)
        chunk.documents.append(document)
        chunk.size += size_of(document)
        if chunk.size >= _CHUNK_CHARACTERS:
            self._filling = _Chunk()
            self._offered.append(chunk)
            asyncio.run_coroutine_threadsafe(self._offer(chunk), self._loop)

    def analyse(self, document: Document) -> Terms:
        chunk, at = self._places.pop(id(document), (None, 0))
        if chunk is None or chunk is self._filling:
            return analyse(document)
        while not chunk.answer.done() and self._offered:
            if (last := self._offered.pop()).answer.cancel():
                last.terms = [*map(analyse, last.documents)]
        if chunk.terms is None:
            with suppress(TimeoutError):
                chunk.terms = chunk.answer.result(_LONGEST_WAIT)
            chunk.terms = chunk.terms or [*map(analyse, chunk.documents)]
        while self._offered and self._offered[0].terms:
            self._offered.popleft()
        return chunk.terms[at]

    async def _offer(self, chunk: _Chunk) -> None:
        async with self._room_at_worker:
            if not chunk.answer.set_running_or_notify_cancel():
                return
            try:
                terms = await self._worker.call(analysis_task(chunk.documents))
            except Exception:  # the flush analyses them itself, and reports what goes wrong then
                terms = []
            chunk.answer.set_result(terms)
