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
    ended = (each for each in RunStatus if each not in (RunStatus.RUNNING, RunStatus.INTERRUPTED))
    latest = runs.latest_with_status(connection, ended)
    crawls = runs.latest_with_status(connection, [RunStatus.SUCCEEDED, RunStatus.FAILED], "site")
    successes = runs.latest_with_status(connection, [RunStatus.SUCCEEDED], "site")
    ends = {id: success.finished_at or 0 for id, success in successes.items()}
    known = connection.execute(sa.select(sites.c.id, sites.c.root, sites.c.collection)).all()
    waiting = sa.select(pending.c.collection, sa.func.count()).group_by(pending.c.collection)
    return Figures(
        sites=[
            SiteFigures(root, collection, latest.get(id), crawls.get(id), ends.get(id, 0))
            for id, root, collection in known
        ],
        running=len(runs.alive(connection, now - runs.SILENCE)),
        pending={site.collection: 0 for site in known}
        | {row[0]: row[1] for row in connection.execute(waiting)},
        events=events.count(connection),
    )
