"""The schedule without the service: run what is due, wait for it, and return."""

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
    JobKind.SWEEP: "check of stale pages",
}


def run_due(
    catalog: Catalog, report: Callable[[str], None], clock: Callable[[], float] = time.time
) -> bool:
    """False if anything failed. It waits for its own jobs, and not for an earlier call's."""
    ours: list[Job] = []
    latest: dict[tuple[int, JobKind], Job] = {}
    with closing(Dispatcher(catalog, clock, once=True)) as dispatcher:
        while True:
            if dispatcher.tick() is not None:
                ours += dispatcher.sent
                for job in _ended(catalog, ours):
                    latest[job.site_id, job.kind] = job
                    report(_describe(catalog, job))
                if not ours and (dispatcher.node_problem or not dispatcher.waiting):
                    break
            time.sleep(0.2)
    undelivered = flush_left_behind(catalog, clock())
    for problem in undelivered:
        report(problem)
    failed = any(job.problems for job in latest.values())
    return not (failed or undelivered or dispatcher.file.problem or dispatcher.node_problem)


def _ended(catalog: Catalog, ours: list[Job]) -> list[Job]:
    """Take those that have ended out of `ours`. Another dispatcher may have concluded them."""
    ended = []
    with catalog.read() as connection:
        for sent in list(ours):
            job = jobs.get(connection, sent.site_id, sent.kind)
            if job.id != sent.id or job.state not in UNDER_WAY:
                ours.remove(sent)
                ended += [job] if job.id == sent.id else []
    return ended


def _describe(catalog: Catalog, job: Job) -> str:
    site = sites.get(catalog, job.site_id)
    root = site.scope.root if site else "a removed site"
    return f"{root}: {_NAMES[job.kind]} {job.outcome}. {message_of(job.problems)}".strip()
