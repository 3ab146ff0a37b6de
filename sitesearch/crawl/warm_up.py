"""Gives a second core work while a command imports the crawl's code, which takes half a second."""

import gc
import importlib
import sys
import threading

from sitesearch.crawl.workers.process import start_spare_process

_threads: list[threading.Thread] = []


def warm_up(*, full_crawl: bool) -> None:
    """Call this just before importing the runner, which then calls `end_warm_up`."""
    if "sitesearch.crawl.runner" in sys.modules:  # there is no import to wait for
        return
    gc.disable()  # importing makes many objects and no garbage
    _threads.append(thread := threading.Thread(target=_prepare, args=[2 if full_crawl else 1]))
    thread.start()


def end_warm_up() -> None:
    while _threads:
        _threads.pop().join()
    gc.freeze()  # what is imported by now lives for good
    gc.enable()


def _prepare(workers: int) -> None:
    # Importing aiohttp reads the system's certificates, during which other threads can run.
    importlib.import_module("aiohttp")
    for _ in range(workers):
        start_spare_process("sitesearch.crawl.workers.parse_tasks", "sitesearch.extract.html")
