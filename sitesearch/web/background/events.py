"""The service sends the events that crawls left waiting, and those of its own changes."""

import asyncio
import logging

from sitesearch.indexing.events import send_events
from sitesearch.web.service import Service

logger = logging.getLogger(__name__)

_PAUSE_SECONDS, _ROUND_SECONDS = 10, 2


async def keep_sending_events(service: Service) -> None:
    told = ""
    while service.environment.keeps_events:
        refusal = await asyncio.to_thread(send_events, service.catalog, _ROUND_SECONDS)
        if refusal and refusal != told:
            logger.warning("%s", refusal)
        told = refusal
        await asyncio.sleep(_PAUSE_SECONDS)
