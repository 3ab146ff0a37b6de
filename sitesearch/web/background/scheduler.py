"""The service's background work that keeps the index fresh."""

import asyncio
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from sitesearch.jobs.scheduling.dispatcher import Dispatcher
from sitesearch.jobs.scheduling.flushing import flush_left_behind
from sitesearch.model.errors import CatalogError, SitesearchError
from sitesearch.model.run import message_of
from sitesearch.model.terminal import printable
from sitesearch.web.service import Service

logger = logging.getLogger(__name__)

SHORTEST_PAUSE, BUSY_PAUSE, IDLE_PAUSE, OUTAGE_PAUSE = 0.05, 0.2, 1.0, 5.0
FIRST_REDELIVERY, LAST_REDELIVERY = 3.0, 30.0


async def run_jobs(service: Service) -> None:
    try:
        dispatcher = Dispatcher(service.catalog)
    except SitesearchError as error:
        logger.error("No job can run. %s", error)
        return
    loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1, "jobs")
    woken = service.freshness.work_waits
    try:
        while True:
            woken.clear()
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
            # Under a flood of pings, rounds come no faster than this.
            await asyncio.sleep(BUSY_PAUSE if busy else SHORTEST_PAUSE)
            if not busy:
                with suppress(TimeoutError):
                    async with asyncio.timeout(IDLE_PAUSE):
                        await woken.wait()
    finally:
        await loop.run_in_executor(thread, dispatcher.close)
        thread.shutdown(wait=False)


async def redeliver(service: Service) -> None:
    stopped, pause = threading.Event(), FIRST_REDELIVERY
    try:
        while True:
            await asyncio.sleep(pause)
            try:
                problems = await asyncio.to_thread(
                    flush_left_behind, service.catalog, time.time(), lambda: not stopped.is_set()
                )
            except SitesearchError as error:
                problems = [str(error)]
            if problems and pause == FIRST_REDELIVERY:
                logger.warning("Changes stay pending. %s", printable(problems[0]))
            pause = min(2 * pause, LAST_REDELIVERY) if problems else FIRST_REDELIVERY
    finally:
        stopped.set()
