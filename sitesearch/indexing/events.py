"""Sending the events that wait in the catalog to the search server."""

import time
from contextlib import closing
from datetime import UTC, datetime

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.monitoring import events
from sitesearch.model.errors import EngineRefused, SitesearchError

BATCH = 1000
_TIMEOUT = 5


def send_events(catalog: Catalog, seconds: float) -> str:
    """Send waiting events, starting no new batch after `seconds`.

    What is left waits for the next run or for the service. No error is raised. If the server
    refuses the request, a message is returned, because the refusal may concern only events and so
    be reported nowhere else.
    """
    if not catalog.environment.keeps_events:
        return ""
    try:
        with lock(catalog, "events", wait=False) as held:
            if held:
                _send(catalog, seconds)
    except EngineRefused as error:
        return f"Events wait in the catalog. {error} SITESEARCH_EVENT_DAYS=0 turns them off."
    except SitesearchError:
        pass  # an outage is reported by the flush of the pages
    return ""


def _send(catalog: Catalog, seconds: float) -> None:
    from sitesearch.index.elasticsearch.events import EventIndex

    end, today = time.monotonic() + seconds, datetime.now(UTC).date()
    with closing(EventIndex(catalog.environment, today, _TIMEOUT)) as index:
        while time.monotonic() < end:
            with catalog.read() as connection:
                batch = events.oldest(connection, BATCH)
            if not batch:
                return
            index.write(batch.values())
            with catalog.write() as connection:
                events.clear(connection, batch)
