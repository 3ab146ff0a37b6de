"""Reading what the schedule depends on, in four queries however many sites there are."""

from collections import defaultdict

import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import jobs, runs
from sitesearch.catalog.scheduling.jobs import Job, JobKind
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.seeds import seed_files
from sitesearch.jobs.scheduling.schedule import ScheduleState
from sitesearch.model.run import Run


def read_states(catalog: Catalog, site_id: int | None = None) -> list[ScheduleState]:
    """Of every site, or of one."""

    def chosen(column: sa.Column[int]) -> sa.ColumnElement[bool]:
        return sa.true() if site_id is None else column == site_id

    site, run = sites.sites.c.id, runs.runs.alias("latest").c
    latest = sa.union_all(
        *(
            sa.select(
                sa.select(sa.func.max(run.id))
                .where(run.site_id == site, run.spider == kind.spider)
                .scalar_subquery()
            )
            .select_from(sites.sites)
            .where(chosen(site))
            for kind in (JobKind.CRAWL, JobKind.SITEMAP, JobKind.FEED)
        )
    )
    listed = sa.select(seed_files.c.site_id, seed_files.c.kind).where(chosen(seed_files.c.site_id))
    runs_of: defaultdict[int, dict[str, Run]] = defaultdict(dict)
    jobs_of: defaultdict[int, dict[JobKind, Job]] = defaultdict(dict)
    listings_of: defaultdict[int, set[str]] = defaultdict(set)
    with catalog.read() as connection:
        for job in jobs.select(connection, chosen(jobs.jobs.c.site_id)):
            jobs_of[job.site_id][job.kind] = job
        for found in runs.select(connection, runs.runs.c.id.in_(latest)):
            runs_of[found.site_id][found.spider] = found
        for row in connection.execute(listed.distinct()):
            listings_of[row.site_id].add(row.kind)
    return [
        ScheduleState(
            stored, runs_of[stored.id], jobs_of[stored.id], frozenset(listings_of[stored.id])
        )
        for stored in sites.listing(catalog, chosen(site))
    ]
