"""The task that runs the scheduler, which starts crawls, polls and fetches of pinged pages."""

import asyncio
import logging
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from sitesearch.jobs.scheduling.dispatcher import Dispatcher
from sitesearch.model.errors import CatalogError, SitesearchError
from sitesearch.model.run import message_of
from sitesearch.model.terminal import printable
from sitesearch.web.service import Service

logger = logging.getLogger(__name__)

SHORTEST_PAUSE, BUSY_PAUSE, IDLE_PAUSE, OUTAGE_PAUSE = 0.05, 0.2, 1.0, 5.0


async def run_jobs(service: Service) -> None:
    """Tick the dispatcher in a thread of its own: often while jobs run, and when work is queued."""
    try:
        dispatcher = Dispatcher(service.catalog)
    except SitesearchError as error:
        logger.error("No job can run. %s", error)
        return
    loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "jobs")
    work_queued = service.work_queued
    try:
        while True:
            work_queued.clear()
            try:
                ended = await loop.run_in_executor(thread, dispatcher.tick)
            except CatalogError as error:
                logger.error("The schedule waits. %s", error)
                await asyncio.sleep(OUTAGE_PAUSE)
                continue
            for job in (job for job in ended or () if job.problems):
                error_text = printable(message_of(job.problems))
                logger.warning("The %s job of site %s: %s", job.kind, job.site_id, error_text)
            busy = ended is None or ended or dispatcher.under_way
            # This pause cannot be cut short, so a flood of pings cannot make ticks come faster.
            await asyncio.sleep(BUSY_PAUSE if busy else SHORTEST_PAUSE)
            if not busy:
                with suppress(TimeoutError):
                    async with asyncio.timeout(IDLE_PAUSE):
                        await work_queued.wait()
    finally:
        await loop.run_in_executor(thread, dispatcher.close)
        thread.shutdown(wait=False)
