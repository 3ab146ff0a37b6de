"""Delivering what an outage of the search engine, or a killed crawl, has left pending."""

from collections.abc import Callable

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.urls import pending
from sitesearch.indexing.flushing import flush

# While anything runs, younger changes are left to the run that made them.
LEFT_BEHIND_AFTER = 60.0
ALIVE_WITHIN = 5.0  # a run counts as running for this many seconds after a heartbeat


def flush_left_behind(
    catalog: Catalog, now: float, go_on: Callable[[], bool] = lambda: True
) -> list[str]:
    """Returns what went wrong, for each collection where something did."""
    with catalog.read() as connection:
        oldest = pending.oldest_change_times(connection)
        quiet = bool(oldest) and not runs.alive(connection, now - ALIVE_WITHIN)
    waiting = [name for name, at in oldest.items() if quiet or now - at > LEFT_BEHIND_AFTER]
    deliveries = [flush(catalog, name, go_on=go_on) for name in waiting]
    return [delivery.problem for delivery in deliveries if delivery.problem]
