"""The history of runs, and the progress of those under way."""

import socket
from typing import Any

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog, Problems, metadata
from sitesearch.catalog.monitoring import events
from sitesearch.catalog.sites.sites import sites
from sitesearch.model.run import Run, RunCounts, RunStatus

KEPT = 200  # for each site and spider
SILENCE = 60.0  # a run beats every second, so one that is silent this long is dead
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
    """A full crawl, whose caller holds the site's lock, goes on from an unfinished one."""
    same = runs.c.site_id == site_id, runs.c.spider == spider
    with catalog.write() as connection:
        mark_interrupted(connection, now)
        since = now
        if full:
            _interrupt(connection, *same)
            for last in select(connection, *same, limit=1):
                if last.resumable and now - last.heartbeat_at < RESUME_WITHIN:
                    since = last.since
        insert = runs.insert().values(
            site_id=site_id,
            spider=spider,
            job=job,
            node=socket.gethostname(),
            status=RunStatus.RUNNING.value,
            started_at=now,
            since=since,
            heartbeat_at=now,
            resumable=full,
        )
        run_id = connection.scalar(insert.returning(runs.c.id))
        newest = sa.select(runs.c.id).where(*same).order_by(runs.c.id.desc())
        oldest_kept = newest.offset(KEPT - 1).limit(1).scalar_subquery()
        connection.execute(runs.delete().where(*same, runs.c.id < oldest_kept))
        return select(connection, runs.c.id == run_id)[0]


def heartbeat(connection: sa.Connection, run_id: int, counts: RunCounts, now: float) -> bool:
    """Note a run's progress. False when it should stop."""
    update = _update(
        run_id, counts, heartbeat_at=now, status=RunStatus.RUNNING.value, finished_at=None
    )
    return connection.scalar(update.returning(runs.c.stop_requested)) is False


def finish(connection: sa.Connection, run: Run) -> None:
    ending = {name: getattr(run, name) for name in ("finished_at", "resumable", "problems")}
    update = _update(run.id, run.counts, status=run.status.value, heartbeat_at=run.finished_at)
    connection.execute(update.values(ending))
    events.note_runs(connection, [run])


def request_stop(connection: sa.Connection, site_id: int) -> int:
    """Ask the site's runs, on whichever node, to stop. Returns how many there are."""
    running = runs.c.site_id == site_id, runs.c.status == RunStatus.RUNNING.value
    return connection.execute(runs.update().where(*running).values(stop_requested=True)).rowcount


def is_crawling(connection: sa.Connection) -> bool:
    """Whether a full crawl of any site is under way."""
    running = sa.exists().where(runs.c.status == RunStatus.RUNNING.value, runs.c.resumable)
    return bool(connection.scalar(sa.select(running)))


def mark_interrupted(connection: sa.Connection, now: float) -> None:
    _interrupt(connection, runs.c.heartbeat_at < now - SILENCE)


def history(
    connection: sa.Connection, site_id: int, spider: str | None = None, limit: int = 20
) -> list[Run]:
    which = sa.true() if spider is None else runs.c.spider == spider
    return select(connection, runs.c.site_id == site_id, which, limit=limit)


def select(
    connection: sa.Connection, *conditions: sa.ColumnElement[bool], limit: int | None = None
) -> list[Run]:
    """The newest first."""
    query = runs.select().where(*conditions).order_by(runs.c.id.desc()).limit(limit)
    return [msgspec.convert(row, Run, from_attributes=True) for row in connection.execute(query)]


def _update(run_id: int, counts: RunCounts, **values: Any) -> sa.Update:
    update = runs.update().where(runs.c.id == run_id)
    return update.values(counts=msgspec.to_builtins(counts), **values)


def _interrupt(connection: sa.Connection, *conditions: sa.ColumnElement[bool]) -> None:
    dead = runs.update().where(runs.c.status == RunStatus.RUNNING.value, *conditions)
    dead = dead.values(status=RunStatus.INTERRUPTED.value, finished_at=runs.c.heartbeat_at)
    if ids := connection.scalars(dead.returning(runs.c.id)).all():
        events.note_runs(connection, select(connection, runs.c.id.in_(ids)))
