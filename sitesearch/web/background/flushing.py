"""The task that flushes the changes that an outage or a killed crawl has left pending."""

import asyncio
import logging
import threading
import time

from sitesearch.jobs.scheduling.flushing import flush_left_behind
from sitesearch.model.errors import SitesearchError
from sitesearch.model.terminal import printable
from sitesearch.web.service import Service

logger = logging.getLogger(__name__)

MIN_INTERVAL, MAX_INTERVAL = 3.0, 30.0


async def flush_pending_changes(service: Service) -> None:
    """Flush every few seconds. While flushes fail, back off, and log only the first failure."""
    stopped, interval = threading.Event(), MIN_INTERVAL
    try:
        while True:
            await asyncio.sleep(interval)
            try:
                problems = await asyncio.to_thread(
                    flush_left_behind, service.catalog, time.time(), lambda: not stopped.is_set()
                )
            except SitesearchError as error:
                problems = [str(error)]
            if problems and interval == MIN_INTERVAL:
                logger.warning("Changes stay pending. %s", printable(problems[0]))
            interval = min(2 * interval, MAX_INTERVAL) if problems else MIN_INTERVAL
    finally:
        stopped.set()
