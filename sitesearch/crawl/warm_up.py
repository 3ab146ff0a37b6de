"""Gives a second core work while a command imports the crawl's code, which takes half a second."""

import gc
import importlib
import threading

from sitesearch.crawl.workers.process import start_spare_process


def warm_up() -> None:
    """Call this before importing the runner, which turns garbage collection on again."""
    gc.disable()  # importing makes many objects and no garbage
    start_spare_process("sitesearch.crawl.workers.parse_tasks", "sitesearch.extract.html")
    # Importing aiohttp reads the system's certificates, during which other threads can run.
    threading.Thread(target=importlib.import_module, args=["aiohttp"]).start()
