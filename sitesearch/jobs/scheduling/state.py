"""Reading the schedule state from the catalog, in four queries however many sites there are."""

from collections import defaultdict

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import jobs, runs
from sitesearch.catalog.scheduling.jobs import Job, JobKind
from sitesearch.catalog.sites import seeds, sites
from sitesearch.catalog.sites.sites import SiteIds
from sitesearch.jobs.scheduling.schedule import ScheduleState
from sitesearch.model.run import Run

_SPIDERS = [kind.spider for kind in (JobKind.CRAWL, JobKind.SITEMAP, JobKind.FEED)]


def read_states(catalog: Catalog, which: SiteIds = None) -> list[ScheduleState]:
    """Return the schedule state of every site, or of the given ones."""
    runs_of: defaultdict[int, dict[str, Run]] = defaultdict(dict)
    jobs_of: defaultdict[int, dict[JobKind, Job]] = defaultdict(dict)
    with catalog.read() as connection:
        for job in jobs.list_all(connection, which):
            jobs_of[job.site_id][job.kind] = job
        for run in runs.latest_of_spiders(connection, _SPIDERS, which):
            runs_of[run.site_id][run.spider] = run
        kinds = seeds.kinds_by_site(connection, which)
    return [
        ScheduleState(site, runs_of[site.id], jobs_of[site.id], frozenset(kinds.get(site.id, ())))
        for site in sites.list_all(catalog, which)
    ]
