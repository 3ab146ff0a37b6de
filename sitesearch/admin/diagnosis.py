"""Diagnosing a page on behalf of a long-lived process, such as the service."""

import os
import signal
import subprocess
import sys
import threading

import msgspec

from sitesearch.explain.diagnosis import Diagnosis
from sitesearch.jobs.runners.base import output_tail
from sitesearch.model.errors import ErrorCode, SitesearchError

TIMEOUT_SECONDS = 55  # proxies commonly give up after 60
_slots = threading.BoundedSemaphore(2)


def diagnose_page(url: str) -> Diagnosis:
    """Fetch a page in a dry run, and say why it is or is not indexed.

    This runs `sitesearch diagnose` in a subprocess, because Scrapy can start only once in each
    process. The subprocess finds the catalog through the environment that it inherits.
    """
    if not _slots.acquire(timeout=3):
        raise SitesearchError(
            "Two other pages are being diagnosed. Try again in a moment.", ErrorCode.QUEUE_FULL
        )
    try:
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "sitesearch", "diagnose", "--json", "--", url],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        ) as process:
            try:
                output, log = process.communicate(timeout=TIMEOUT_SECONDS)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                raise SitesearchError(
                    f"{url} took over {TIMEOUT_SECONDS} seconds to fetch. "
                    "Check that the site is up.",
                    ErrorCode.LIMIT_REACHED,
                ) from None
    finally:
        _slots.release()
    if not output:
        message = output_tail(log) or f"{url} could not be diagnosed."
        raise SitesearchError(message, ErrorCode.JOB_FAILED)
    return msgspec.json.decode(output, type=Diagnosis)
