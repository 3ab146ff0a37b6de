"""The task that writes the counts of searches and clicks to the catalog."""

import asyncio
from contextlib import suppress

from sitesearch.model.errors import CatalogError
from sitesearch.web.service import Service

_INTERVAL_SECONDS = 2


async def write_analytics(service: Service) -> None:
    while True:
        # This comes first, or a deleted collection's counts could go to a new one of its name.
        with suppress(CatalogError):
            await asyncio.to_thread(service.forget_deleted_collections)
        await asyncio.to_thread(service.analytics.flush)
        await asyncio.sleep(_INTERVAL_SECONDS)
