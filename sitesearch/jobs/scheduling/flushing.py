"""Flushing the changes that an outage of the search engine, or a killed crawl, left pending."""

from collections.abc import Callable

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.urls import pending
from sitesearch.indexing.flushing import flush

# While any run is alive, changes younger than this are left to the run that made them.
LEFT_BEHIND_AFTER = 60.0
ALIVE_WITHIN = 5.0  # a run counts as running for this many seconds after a heartbeat


def flush_left_behind(
    catalog: Catalog, now: float, should_continue: Callable[[], bool] = lambda: True
) -> list[str]:
    """Flush the collections whose pending changes no run is taking care of.

    Returns one message for each collection whose flush went wrong.
    """
    with catalog.read() as connection:
        oldest = pending.oldest_change_times(connection)
        quiet = bool(oldest) and not runs.alive(connection, now - ALIVE_WITHIN)
    waiting = [name for name, at in oldest.items() if quiet or now - at > LEFT_BEHIND_AFTER]
    results = [flush(catalog, name, should_continue=should_continue) for name in waiting]
    return [result.problem for result in results if result.problem]
