"""Reading what the schedule depends on, in four queries however many sites there are."""

from collections import defaultdict

import sqlalchemy as sa

from sitesearch.catalog import jobs, runs, sites
from sitesearch.catalog.database import Catalog
from sitesearch.catalog.jobs import Job, Kind
from sitesearch.catalog.listings import sources
from sitesearch.jobs.schedule import Facts
from sitesearch.model.run import Run


def read_facts(catalog: Catalog, site_id: int | None = None) -> list[Facts]:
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
            for kind in (Kind.CRAWL, Kind.SITEMAP, Kind.FEED)
        )
    )
    listed = sa.select(sources.c.site_id, sources.c.kind).where(chosen(sources.c.site_id))
    runs_of: defaultdict[int, dict[str, Run]] = defaultdict(dict)
    jobs_of: defaultdict[int, dict[Kind, Job]] = defaultdict(dict)
    listings_of: defaultdict[int, set[str]] = defaultdict(set)
    with catalog.read() as connection:
        for job in jobs.select(connection, chosen(jobs.jobs.c.site_id)):
            jobs_of[job.site_id][job.kind] = job
        for found in runs.select(connection, runs.runs.c.id.in_(latest)):
            runs_of[found.site_id][found.spider] = found
        for row in connection.execute(listed.distinct()):
            listings_of[row.site_id].add(row.kind)
    return [
        Facts(stored, runs_of[stored.id], jobs_of[stored.id], frozenset(listings_of[stored.id]))
        for stored in sites.listing(catalog, chosen(site))
    ]
