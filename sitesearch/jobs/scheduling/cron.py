"""Running the schedule once without the service, as from cron."""

import time
from collections.abc import Callable
from contextlib import closing

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import jobs
from sitesearch.catalog.scheduling.jobs import UNDER_WAY, Job, JobKind
from sitesearch.catalog.sites import sites
from sitesearch.jobs.scheduling.dispatcher import Dispatcher
from sitesearch.jobs.scheduling.flushing import flush_left_behind
from sitesearch.model.run import message_of

_NAMES = {
    JobKind.CRAWL: "crawl",
    JobKind.SITEMAP: "sitemap poll",
    JobKind.FEED: "feed poll",
    JobKind.PINGS: "fetch of pinged pages",
}


def run_due(
    catalog: Catalog, report: Callable[[str], None], clock: Callable[[], float] = time.time
) -> bool:
    """Run the jobs that are due, wait for them, and flush. Returns False if anything failed.

    It waits only for the jobs that it sent, and not for those of an earlier call.
    """
    own_jobs: list[Job] = []
    latest: dict[tuple[int, JobKind], Job] = {}
    with closing(Dispatcher(catalog, clock, once=True)) as dispatcher:
        while True:
            if dispatcher.tick() is not None:
                own_jobs += dispatcher.sent
                for job in (*dispatcher.polled, *_pop_ended(catalog, own_jobs)):
                    latest[job.site_id, job.kind] = job
                    report(_describe(catalog, job))
                is_busy = own_jobs or len(dispatcher.poller)
                if not is_busy and (dispatcher.node_problem or not dispatcher.waiting):
                    break
            time.sleep(0.2)
    flush_problems = flush_left_behind(catalog, clock())
    for problem in flush_problems:
        report(problem)
    failed = any(job.problems for job in latest.values())
    return not (
        failed or flush_problems or dispatcher.config_watch.problem or dispatcher.node_problem
    )


def _pop_ended(catalog: Catalog, own_jobs: list[Job]) -> list[Job]:
    """Remove the jobs that have ended from `own_jobs`, and return them.

    Their state is read from the catalog, because another dispatcher may have recorded their end.
    """
    ended = []
    with catalog.read() as connection:
        for sent in list(own_jobs):
            job = jobs.get(connection, sent.site_id, sent.kind)
            if job.id != sent.id or job.state not in UNDER_WAY:
                own_jobs.remove(sent)
                ended += [job] if job.id == sent.id else []
    return ended


def _describe(catalog: Catalog, job: Job) -> str:
    site = sites.get(catalog, job.site_id)
    root = site.scope.root if site else "a removed site"
    return f"{root}: {_NAMES[job.kind]} {job.outcome}. {message_of(job.problems)}".strip()
