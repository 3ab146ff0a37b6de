"""Helpers for tests of the polls that a scheduler makes in its own process."""

import time

from sitesearch.catalog.monitoring.statistics import read_statistics
from sitesearch.catalog.scheduling import jobs, runs
from sitesearch.catalog.scheduling.jobs import JobKind, JobState
from sitesearch.catalog.sites import seeds
from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.extract.seed_digest import seed_file_digest
from sitesearch.jobs.scheduling.schedule import MINUTE
from sitesearch.web.monitoring.metrics import _poll_metrics
from tests.support.freshness import add_site, job_of
from tests.support.pages import sitemap

MAP = sitemap("/a")


def as_crawled(catalog, url, **settings):
    """Store a site as a crawl leaves it, with MAP as its sitemap."""
    stored = add_site(catalog, url, **{"retries": 0, "recrawl": 0, **settings})
    address = f"{url}/sitemap.xml"
    file = SeedFile(
        address, "sitemap", 0, entries=1, digest=seed_file_digest(MAP.encode(), address)
    )
    with catalog.write() as connection:
        seeds.save_files(connection, stored.id, [file])
        runs.add(connection, stored.id, "site", "", time.time())
        connection.execute(runs.runs.update().values(status="succeeded"))
    return stored


def without_runs(scheduler):
    """Give the scheduler no place for runs, so that a job that needs one stays queued."""
    scheduler.dispatcher._runner.nodes = list
    return scheduler


def poll(scheduler, catalog, stored, after=16 * MINUTE):
    """Let time pass. Returns "run" if the sitemaps need one, or else how their poll ended."""
    scheduler.ahead += after
    dispatcher = scheduler.dispatcher
    while dispatcher.tick() is None or dispatcher.under_way:  # every job has its own time limit
        time.sleep(0.01)
    job = job_of(catalog, stored, JobKind.SITEMAP)
    if job.state is not JobState.QUEUED:
        return job.outcome
    with catalog.write() as connection:
        jobs.save(connection, job, state=JobState.IDLE)
    return "run"


def poll_gauges(catalog):
    with catalog.read() as connection:
        metrics = _poll_metrics(read_statistics(connection, time.time()))
    return {sample.name: sample.value for metric in metrics for sample in metric.samples}
