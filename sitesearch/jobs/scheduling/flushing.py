"""Flushing the changes that an outage, a killed crawl or an edit of the settings left pending."""

from collections.abc import Callable

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls import pending
from sitesearch.indexing.flushing import flush
from sitesearch.indexing.postprocessing import postprocess

# While a run of a site is alive, the site's changes that are younger than this are left to it.
LEFT_BEHIND_AFTER = 60.0
ALIVE_WITHIN = 5.0  # a run counts as running for this many seconds after a heartbeat


def flush_left_behind(
    catalog: Catalog, now: float, should_continue: Callable[[], bool] = lambda: True
) -> list[str]:
    """Flush the collections whose pending changes no run is taking care of.

    Returns one message for each collection whose flush went wrong.
    """
    with catalog.read() as connection:
        changed = sites.not_deduplicated(connection)
        busy = {run.site_id for run in runs.alive(connection, now - ALIVE_WITHIN)}
    for site_id in changed:
        if site_id not in busy and should_continue() and (site := sites.get(catalog, site_id)):
            postprocess(catalog, site, analyse=False)  # a removed page's duplicate takes over
    with catalog.read() as connection:
        oldest = pending.oldest_change_times(connection)
    waiting = {
        name
        for (name, site_id), at in oldest.items()
        if site_id not in busy or now - at > LEFT_BEHIND_AFTER
    }
    results = [flush(catalog, name, should_continue=should_continue) for name in waiting]
    return [result.problem for result in results if result.problem]
