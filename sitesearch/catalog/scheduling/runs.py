"""The history of runs, and the progress of those under way."""

import socket
from collections.abc import Iterable
from typing import Any

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog, Problems, metadata
from sitesearch.catalog.monitoring import events
from sitesearch.catalog.sites.sites import SiteIds, of_sites, sites
from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Run, RunCounts, RunStatus

MAX_HISTORY = 200  # runs that are kept for each site and spider
HEARTBEAT_TIMEOUT = 60.0  # a run sends a heartbeat every second; after this long it is dead
RESUME_WITHIN = 2 * 86400.0

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("site_id", sa.ForeignKey(sites.c.id, ondelete="CASCADE"), nullable=False),
    sa.Column("spider", sa.Text, nullable=False),
    sa.Column("job", sa.Text, nullable=False, index=True),
    sa.Column("node", sa.Text, nullable=False),
    sa.Column("status", sa.Text, nullable=False, index=True),
    sa.Column("started_at", sa.Float, nullable=False),
    sa.Column("since", sa.Float, nullable=False),
    sa.Column("heartbeat_at", sa.Float, nullable=False),
    sa.Column("finished_at", sa.Float),
    sa.Column("resumable", sa.Boolean, nullable=False),
    sa.Column("stop_requested", sa.Boolean, nullable=False, default=False),
    sa.Column("problems", Problems, nullable=False, default=()),
    sa.Column("counts", sa.JSON, nullable=False, default={}),
    sa.Index("ix_runs_site_id_spider", "site_id", "spider"),
    sqlite_autoincrement=True,
)


def begin(catalog: Catalog, site_id: int, spider: str, job: str, now: float, *, full: bool) -> Run:
    """Record the start of a run, and return it.

    For a `full` crawl, the caller must hold the site's crawl lock. If the previous full crawl is
    unfinished and recent, the new run resumes it by taking over its `since`.
    """
    same = runs.c.site_id == site_id, runs.c.spider == spider
    with catalog.write() as connection:
        mark_interrupted(connection, now)
        since = now
        if full:
            _interrupt(connection, *same)
            for last in _select(connection, *same, limit=1):
                # What a run read last before its credentials were refused must be read again.
                was_refused = any(p.code == ErrorCode.LOGIN_REFUSED for p in last.problems)
                if last.resumable and not was_refused and now - last.heartbeat_at < RESUME_WITHIN:
                    since = last.since
        return add(connection, site_id, spider, job, now, full_since=since if full else None)


def add(
    connection: sa.Connection,
    site_id: int,
    spider: str,
    job: str,
    now: float,
    full_since: float | None = None,
) -> Run:
    """Store a run that starts `now`, and return it. Only a full crawl has a `full_since`."""
    same = runs.c.site_id == site_id, runs.c.spider == spider
    insert = runs.insert().values(
        site_id=site_id,
        spider=spider,
        job=job,
        node=socket.gethostname(),
        status=RunStatus.RUNNING.value,
        started_at=now,
        since=now if full_since is None else full_since,
        heartbeat_at=now,
        resumable=full_since is not None,
    )
    run_id = connection.scalar(insert.returning(runs.c.id))
    newest = sa.select(runs.c.id).where(*same).order_by(runs.c.id.desc())
    oldest_kept = newest.offset(MAX_HISTORY - 1).limit(1).scalar_subquery()
    connection.execute(runs.delete().where(*same, runs.c.id < oldest_kept))
    return _select(connection, runs.c.id == run_id)[0]


def forbid_resuming(connection: sa.Connection, site_id: int) -> None:
    """Have the site's next full crawl check every page, even if the last one is unfinished."""
    unfinished = runs.update().where(runs.c.site_id == site_id, runs.c.resumable)
    connection.execute(unfinished.values(resumable=False))


def heartbeat(connection: sa.Connection, run_id: int, counts: RunCounts, now: float) -> bool:
    """Record that a run is alive, with its counts so far. Returns False if it should stop."""
    update = _update(
        run_id, counts, heartbeat_at=now, status=RunStatus.RUNNING.value, finished_at=None
    )
    return connection.scalar(update.returning(runs.c.stop_requested)) is False


def keep_alive(connection: sa.Connection, run_id: int, now: float) -> None:
    """Record that a running run's process is alive, and nothing else."""
    running = runs.c.id == run_id, runs.c.status == RunStatus.RUNNING.value
    connection.execute(runs.update().where(*running).values(heartbeat_at=now))


def finish(connection: sa.Connection, run: Run) -> None:
    """Store the final status, counts and problems of a run, and add its event."""
    ending = {name: getattr(run, name) for name in ("finished_at", "resumable", "problems")}
    update = _update(run.id, run.counts, status=run.status.value, heartbeat_at=run.finished_at)
    connection.execute(update.values(ending))
    events.add_ended_runs(connection, [run])


def request_stop(connection: sa.Connection, site_id: int) -> int:
    """Ask the site's runs, on whichever node, to stop. Returns how many are running."""
    running = runs.c.site_id == site_id, runs.c.status == RunStatus.RUNNING.value
    return connection.execute(runs.update().where(*running).values(stop_requested=True)).rowcount


def is_crawling(connection: sa.Connection) -> bool:
    """Whether a full crawl of any site is under way."""
    running = sa.exists().where(runs.c.status == RunStatus.RUNNING.value, runs.c.resumable)
    return bool(connection.scalar(sa.select(running)))


def mark_interrupted(connection: sa.Connection, now: float) -> None:
    """Mark as interrupted every running run whose heartbeat has timed out."""
    _interrupt(connection, runs.c.heartbeat_at < now - HEARTBEAT_TIMEOUT)


def pause_running(connection: sa.Connection) -> None:
    """Mark as paused the runs that a backup shows under way. They did not die, as it would seem."""
    running = runs.update().where(runs.c.status == RunStatus.RUNNING.value)
    connection.execute(
        running.values(status=RunStatus.PAUSED.value, finished_at=runs.c.heartbeat_at)
    )


def history(
    connection: sa.Connection, site_id: int, spider: str | None = None, limit: int = 20
) -> list[Run]:
    """List the site's latest runs, of one spider or of all, the newest first."""
    which = sa.true() if spider is None else runs.c.spider == spider
    return _select(connection, runs.c.site_id == site_id, which, limit=limit)


def of_job(connection: sa.Connection, job_id: str) -> Run | None:
    """Return the run that a job started, if it has started one."""
    return next(iter(_select(connection, runs.c.job == job_id, limit=1)), None)


def stop_was_requested(connection: sa.Connection, job_id: str) -> bool:
    """Whether someone asked the run of this job to stop."""
    return bool(connection.scalar(sa.select(runs.c.stop_requested).where(runs.c.job == job_id)))


def alive(connection: sa.Connection, heartbeat_after: float) -> list[Run]:
    """List the running runs whose last heartbeat is later than this time, the newest first."""
    running = runs.c.status == RunStatus.RUNNING.value
    return _select(connection, running, runs.c.heartbeat_at > heartbeat_after)


def latest_of_spiders(
    connection: sa.Connection, spiders: Iterable[str], which: SiteIds = None
) -> list[Run]:
    """List the latest run of each of these spiders, for every site or for the given ones."""
    return _select(connection, _is_latest(spiders, which))


def unsettled_sites(connection: sa.Connection, spiders: Iterable[str]) -> set[int]:
    """Return the ids of the sites whose latest run of one of these spiders has not succeeded."""
    others = [status.value for status in RunStatus if status is not RunStatus.SUCCEEDED]
    query = sa.select(runs.c.site_id).where(runs.c.status.in_(others), _is_latest(spiders, None))
    return set(connection.scalars(query))


def _is_latest(spiders: Iterable[str], which: SiteIds) -> sa.ColumnElement[bool]:
    run = runs.alias("latest").c
    # One look-up in the index for each site and spider, however long the history is.
    ids = (
        sa.select(
            sa.select(sa.func.max(run.id))
            .where(run.site_id == sites.c.id, run.spider == spider)
            .scalar_subquery()
        )
        .select_from(sites)
        .where(of_sites(sites.c.id, which))
        for spider in spiders
    )
    return runs.c.id.in_(sa.union_all(*ids))


def latest_with_status(
    connection: sa.Connection, statuses: Iterable[RunStatus], spider: str | None = None
) -> dict[int, Run]:
    """Return, by site id, each site's latest run that has one of these statuses."""
    ids = sa.select(sa.func.max(runs.c.id)).group_by(runs.c.site_id)
    ids = ids.where(runs.c.status.in_([status.value for status in statuses]))
    if spider is not None:
        ids = ids.where(runs.c.spider == spider)
    return {run.site_id: run for run in _select(connection, runs.c.id.in_(ids.correlate(None)))}


def _select(
    connection: sa.Connection, *conditions: sa.ColumnElement[bool], limit: int | None = None
) -> list[Run]:
    """List the matching runs, the newest first."""
    query = runs.select().where(*conditions).order_by(runs.c.id.desc()).limit(limit)
    return [msgspec.convert(row, Run, from_attributes=True) for row in connection.execute(query)]


def _update(run_id: int, counts: RunCounts, **values: Any) -> sa.Update:
    update = runs.update().where(runs.c.id == run_id)
    return update.values(counts=msgspec.to_builtins(counts), **values)


def _interrupt(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> None:
    dead = runs.update().where(runs.c.status == RunStatus.RUNNING.value, *conditions)
    dead = dead.values(status=RunStatus.INTERRUPTED.value, finished_at=runs.c.heartbeat_at)
    if ids := connection.scalars(dead.returning(runs.c.id)).all():
        events.add_ended_runs(connection, _select(connection, runs.c.id.in_(ids)))
