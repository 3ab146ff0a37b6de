"""The task that writes the documents that were sent over HTTP to the index, ahead of others."""

import asyncio
import threading
from contextlib import suppress
from functools import partial

from sitesearch.indexing.flusher import BATCH_DOCUMENTS
from sitesearch.indexing.flushing import flush
from sitesearch.model.errors import SitesearchError
from sitesearch.web.service import Service

RETRY_SECONDS = 60.0


async def flush_sent_documents(service: Service) -> None:
    """Flush them by their ids, so that they wait neither for a crawl nor behind its pages.

    They are pending in the catalog too. So whatever fails here, or is forgotten in a restart, is
    flushed and reported by the task for pending changes.
    """
    stopped = threading.Event()
    flush_ids = partial(
        flush,
        service.catalog,
        retry_for=RETRY_SECONDS,
        should_continue=lambda: not stopped.is_set(),
    )
    try:
        while True:
            collection, ids = await service.sent_documents.take(BATCH_DOCUMENTS)
            with suppress(SitesearchError):
                await asyncio.to_thread(flush_ids, collection, ids=ids)
    finally:
        stopped.set()
