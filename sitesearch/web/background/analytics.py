"""The task that writes the counts of searches and clicks to the catalog."""

import asyncio

from sitesearch.web.service import Service

_INTERVAL_SECONDS = 2


async def write_analytics(service: Service) -> None:
    while True:
        await asyncio.to_thread(service.analytics.flush)
        await asyncio.sleep(_INTERVAL_SECONDS)
