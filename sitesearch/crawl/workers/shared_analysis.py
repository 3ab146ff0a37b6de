"""Shares the text analysis of a run's last flush with a worker, whose core is idle by then."""

import asyncio
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial

from sitesearch.crawl.workers.analysis_tasks import analyse_all
from sitesearch.crawl.workers.process import Worker
from sitesearch.index.analysis import BatchAnalyser, Field, analyse
from sitesearch.index.batches import batches
from sitesearch.model.document import Document

_MIN_CHARACTERS = 300_000  # a smaller batch is analysed before the worker would answer
_CHUNK_CHARACTERS = 150_000
_WORKER_SHARE = 0.7  # the flush has other work too
# The event loop carries the worker's messages, and needs the interpreter often for that.
_SWITCH_SECONDS = 0.0005


@contextmanager
def shared_analysis(worker: Worker) -> Iterator[BatchAnalyser]:
    """Give an analyser for a flush that runs in another thread than the event loop."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    try:
        yield partial(_analyser, worker, asyncio.get_running_loop())
    finally:
        sys.setswitchinterval(usual)


def _analyser(
    worker: Worker, loop: asyncio.AbstractEventLoop, documents: Sequence[Document]
) -> Callable[[Document], dict[Field, str]]:
    """The worker starts at the batch's end, and the flush at its start.

    The flush never waits: it analyses each document that the worker has not finished or failed on.
    """
    if sum(len(document.body) for document in documents) < _MIN_CHARACTERS:
        return analyse
    answers: dict[str, Future[dict[str, dict[Field, str]]]] = {}
    share = documents[::-1][: int(len(documents) * _WORKER_SHARE)]
    for chunk in batches(share, _CHUNK_CHARACTERS):
        answer = asyncio.run_coroutine_threadsafe(worker.call(partial(analyse_all, chunk)), loop)
        answers |= dict.fromkeys((document.url for document in chunk), answer)

    def fields_of(document: Document) -> dict[Field, str]:
        answer = answers.pop(document.url, None)
        if answer and answer.done() and not (answer.cancelled() or answer.exception()):
            return answer.result().pop(document.url)
        return analyse(document)

    return fields_of
