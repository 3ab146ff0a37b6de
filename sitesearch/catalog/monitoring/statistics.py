"""Statistics of the whole installation, for the metrics endpoint.

They read no row of the pages table, so they are cheap enough to take at each scrape.
"""

import sqlalchemy as sa
from msgspec import Struct

from sitesearch.catalog.monitoring import events
from sitesearch.catalog.scheduling import jobs, runs
from sitesearch.catalog.scheduling.jobs import Job, JobKind
from sitesearch.catalog.sites.collections import index_states
from sitesearch.catalog.sites.sites import sites
from sitesearch.catalog.urls.pending import pending
from sitesearch.model.run import Run, RunStatus


class SiteStatistics(Struct, frozen=True):
    """The latest runs of one site."""

    id: int
    root: str
    collection: str
    latest: Run | None  # the latest run that ended in good order, and so counted the site's pages
    last_crawl: Run | None  # the latest full crawl that succeeded or failed
    succeeded_at: float  # the end of the latest full crawl that succeeded, or 0


class Statistics(Struct, frozen=True):
    """The statistics of the whole installation."""

    sites: list[SiteStatistics]
    polls: list[Job]  # each site's job for its sitemaps and for its feeds, if it has been polled
    running: int  # the number of runs under way
    pending: dict[str, int]  # the number of pending changes in each collection
    repairs: dict[str, int]  # the number of documents ever repaired in each collection's index
    events: int  # the number of events that have yet to be sent


def read_statistics(connection: sa.Connection, now: float) -> Statistics:
    """Read the statistics of the whole installation."""
    ended = (each for each in RunStatus if each not in (RunStatus.RUNNING, RunStatus.INTERRUPTED))
    latest = runs.latest_with_status(connection, ended)
    crawls = runs.latest_with_status(connection, [RunStatus.SUCCEEDED, RunStatus.FAILED], "site")
    successes = runs.latest_with_status(connection, [RunStatus.SUCCEEDED], "site")
    ends = {id: success.finished_at or 0 for id, success in successes.items()}
    all_sites = connection.execute(sa.select(sites.c.id, sites.c.root, sites.c.collection)).all()
    waiting = sa.select(pending.c.collection, sa.func.count()).group_by(pending.c.collection)
    return Statistics(
        sites=[
            SiteStatistics(id, root, collection, latest.get(id), crawls.get(id), ends.get(id, 0))
            for id, root, collection in all_sites
        ],
        polls=[
            job
            for job in jobs.list_all(connection)
            if job.outcome and job.kind in (JobKind.SITEMAP, JobKind.FEED)
        ],
        running=len(runs.alive(connection, now - runs.HEARTBEAT_TIMEOUT)),
        pending={site.collection: 0 for site in all_sites}
        | {row[0]: row[1] for row in connection.execute(waiting)},
        repairs={name: state.repaired for name, state in index_states(connection).items()},
        events=events.count(connection),
    )
