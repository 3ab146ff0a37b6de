"""Recording what a poll from the scheduler's own process has found."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog, Connection
from sitesearch.catalog.scheduling import jobs, runs
from sitesearch.catalog.scheduling.jobs import Job, JobState
from sitesearch.catalog.sites import seeds, sites
from sitesearch.catalog.urls import pages
from sitesearch.jobs.scheduling.schedule import ScheduleState
from sitesearch.model.run import RunCounts, RunStatus

if TYPE_CHECKING:
    from sitesearch.crawl.polling.poll import PollResult


def record_poll(
    catalog: Catalog,
    state: ScheduleState,
    claimed: Sequence[Job],
    found: "PollResult | None",
    now: float,
) -> list[Job]:
    """Queue a run for each job whose files have changed, and end the others, which are returned.

    `found` is None if the poll could not tell. Only a run stores a changed file's digest, so each
    poll finds the change again until a run has dealt with it.
    """
    site, ended = state.site, []
    with catalog.write() as connection:
        for job in claimed:
            if not jobs.lock_if_unchanged(connection, job):
                continue
            if found is None or job.kind in found.changed:
                jobs.save(connection, job, state=JobState.QUEUED, queued_at=now)
                continue
            problems = found.failures.get(job.kind, ())
            outcome = RunStatus.FAILED if problems else RunStatus.SUCCEEDED
            failures = job.failures + 1 if problems else 0
            ending = {"outcome": outcome, "failures": failures, "problems": problems}
            ended.append(jobs.save(connection, job, state=JobState.IDLE, ended_at=now, **ending))
            _add_to_history(connection, state, ended[-1])
        if found:
            sites.note_answers(connection, site.id, found.robots, found.not_before)
            seeds.save_validators(connection, site.id, found.revalidated)
    return ended


def _add_to_history(connection: Connection, state: ScheduleState, job: Job) -> None:
    """Store a failed poll as a run, and the first good one after it, since alerts go by runs.

    The others would only crowd the history and the events.
    """
    last = state.runs.get(job.kind.spider)
    if not (job.problems or (last and last.status is not RunStatus.SUCCEEDED)):
        return
    run = runs.add(connection, job.site_id, job.kind.spider, "", job.sent_at)
    by_reason = pages.count_by_reason(connection, job.site_id)
    counts = RunCounts(reasons={reason.value: count for reason, count in by_reason.items()})
    ending = {"status": job.outcome, "problems": job.problems, "finished_at": job.ended_at}
    runs.finish(connection, replace(run, counts=counts, **ending))
