"""Moving events from the catalog to the search server."""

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
    """Start no batch after `seconds`. What is left waits for the next run or for the service.

    It never fails. It returns the server's refusal, if any, since that may concern events alone.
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
        pass  # the delivery of pages reports an outage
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
