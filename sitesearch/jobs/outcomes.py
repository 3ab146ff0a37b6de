"""Writing down how a job ended."""

import sqlalchemy as sa
from msgspec.structs import replace

from sitesearch.catalog import jobs, runs, sites
from sitesearch.catalog.database import Catalog
from sitesearch.catalog.jobs import UNDER_WAY, Job, Kind, State
from sitesearch.jobs import errands
from sitesearch.jobs.runner import Exit
from sitesearch.model.run import Run, Status

_LOST = "Its process or its node died. It is sent again."
_NO_RUN = (
    "It ended before it began a run. See its log, and check that the node has this "
    "installation's catalog."
)


def run_of(connection: sa.Connection, job: Job) -> Run | None:
    return next(iter(runs.select(connection, runs.runs.c.job == job.id, limit=1)), None)


def conclude(catalog: Catalog, sent: Job, ending: Exit, now: float) -> Job | None:
    """The job as it now stands, or None if it is no longer the one that was sent."""
    with catalog.write() as connection:
        sites.claim(connection, sent.site_id)
        job = jobs.get(connection, sent.site_id, sent.kind)
        if job.id != sent.id or job.state not in UNDER_WAY:
            return None
        run = run_of(connection, job)
        if run and run.status is Status.RUNNING:
            run = replace(run, status=Status.INTERRUPTED, finished_at=run.heartbeat_at)
            runs.finish(connection, run)
        asked = sa.select(runs.runs.c.stop_requested).where(runs.runs.c.job == job.id)
        stopped = job.stopping or connection.scalar(asked)
        status, error = (Status.STOPPED, "") if stopped else _verdict(job, run, ending)
        # A run of pages fails when none could be indexed, which says nothing against the site.
        useful = job.kind is Kind.SWEEP and run is not None and run.tally.checked > 0
        if job.kind is Kind.PINGS:
            useful = errands.conclude_pinged(connection, job.site_id, job.id, run, now)
        if useful and status is Status.FAILED:
            status, error = Status.SUCCEEDED, ""
        unfinished = status in (Status.PAUSED, Status.INTERRUPTED)
        return jobs.save(
            connection,
            job,
            state=State.IDLE,
            requested=job.requested and (unfinished or job.stopping),
            stopping=False,
            ended_at=now,
            outcome=status,
            failures=job.failures + 1 if error else 0,
            error=error,
            cursor=job.cursor if status is Status.SUCCEEDED else "",
        )


def _verdict(job: Job, run: Run | None, ending: Exit) -> tuple[Status, str]:
    if run is None:
        return (
            (Status.INTERRUPTED, _LOST)
            if ending.lost
            else (Status.FAILED, ending.output or _NO_RUN)
        )
    if run.status is Status.FAILED:
        traceback = f"\n{ending.output}" if "Traceback" in ending.output else ""
        return Status.FAILED, run.message + traceback
    if run.status is Status.INTERRUPTED:
        return Status.INTERRUPTED, f"{_LOST}\n{ending.output}".strip()
    # A signal stops a subprocess when its machine shuts down. On Scrapyd, it is how one cancels.
    if run.status is Status.STOPPED and (ending.lost or not job.node):
        return Status.INTERRUPTED, _LOST
    return run.status, ""
