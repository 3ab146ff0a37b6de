"""Figures on the whole installation, cheap enough to take at each scrape: no page is read."""

import sqlalchemy as sa
from msgspec import Struct

from sitesearch.catalog.monitoring import events
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites.sites import sites
from sitesearch.catalog.urls.pending import pending
from sitesearch.model.run import Run, RunStatus


class SiteFigures(Struct, frozen=True):
    root: str
    collection: str
    latest: Run | None  # the latest run that came to an end by itself, and so counted the pages
    last_crawl: Run | None  # the latest full crawl that succeeded or failed
    succeeded_at: float  # the end of the latest full crawl that succeeded, or 0


class Figures(Struct, frozen=True):
    sites: list[SiteFigures]
    running: int
    pending: dict[str, int]  # by collection
    events: int


def figures(connection: sa.Connection, now: float) -> Figures:
    run = runs.runs.c

    def newest(*conditions: sa.ColumnElement[bool]) -> dict[int, Run]:
        ids = sa.select(sa.func.max(run.id)).where(*conditions).group_by(run.site_id)
        found = runs.select(connection, run.id.in_(ids.correlate(None)))
        return {each.site_id: each for each in found}

    latest = newest(run.status.not_in([RunStatus.RUNNING.value, RunStatus.INTERRUPTED.value]))
    full = run.spider == "site"
    crawls = newest(full, run.status.in_([RunStatus.SUCCEEDED.value, RunStatus.FAILED.value]))
    successes = newest(full, run.status == RunStatus.SUCCEEDED.value)
    ends = {id: success.finished_at or 0 for id, success in successes.items()}
    known = connection.execute(sa.select(sites.c.id, sites.c.root, sites.c.collection)).all()
    alive = run.status == RunStatus.RUNNING.value, run.heartbeat_at > now - runs.SILENCE
    waiting = sa.select(pending.c.collection, sa.func.count()).group_by(pending.c.collection)
    return Figures(
        sites=[
            SiteFigures(root, collection, latest.get(id), crawls.get(id), ends.get(id, 0))
            for id, root, collection in known
        ],
        running=len(runs.select(connection, *alive)),
        pending={site.collection: 0 for site in known}
        | {row[0]: row[1] for row in connection.execute(waiting)},
        events=events.count(connection),
    )
