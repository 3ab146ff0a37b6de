"""Delivering what an outage of the search engine, or a killed crawl, has left pending."""

from collections.abc import Callable

import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.urls.pending import pending
from sitesearch.indexing.flushing import flush
from sitesearch.model.run import RunStatus

# While anything runs, younger changes are left to the run that made them.
LEFT_BEHIND_AFTER = 60.0


def flush_left_behind(
    catalog: Catalog, now: float, go_on: Callable[[], bool] = lambda: True
) -> list[str]:
    """Returns what went wrong, for each collection where something did."""
    run = runs.runs.c
    live = sa.exists().where(run.status == RunStatus.RUNNING.value, run.heartbeat_at > now - 5)
    oldest = sa.select(pending.c.collection, sa.func.min(pending.c.stamp))
    with catalog.read() as connection:
        stamps = connection.execute(oldest.group_by(pending.c.collection)).all()
        quiet = bool(stamps) and not connection.scalar(sa.select(live))
    waiting = [name for name, stamp in stamps if quiet or now - stamp / 1e9 > LEFT_BEHIND_AFTER]
    deliveries = [flush(catalog, name, go_on=go_on) for name in waiting]
    return [delivery.problem for delivery in deliveries if delivery.problem]
