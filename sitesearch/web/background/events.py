"""The task that sends the events of crawls, and of the service's changes, to the search server."""

import asyncio
import logging

from sitesearch.indexing.events import send_events
from sitesearch.web.service import Service

logger = logging.getLogger(__name__)

_INTERVAL_SECONDS, _SEND_SECONDS = 10, 2


async def send_pending_events(service: Service) -> None:
    """Send every few seconds, if events are on. A problem that repeats is logged only once."""
    last_problem = ""
    while service.environment.keeps_events:
        problem = await asyncio.to_thread(send_events, service.catalog, _SEND_SECONDS)
        if problem and problem != last_problem:
            logger.warning("%s", problem)
        last_problem = problem
        await asyncio.sleep(_INTERVAL_SECONDS)
