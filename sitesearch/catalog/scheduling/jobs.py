"""The scheduler's jobs. Each site has one row for each kind, so no job can be queued twice."""

from collections.abc import Collection
from enum import StrEnum
from typing import Any

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import FreeText, Problems, metadata, upsert
from sitesearch.catalog.sites.sites import SiteIds, lock_row, of_sites, site_column
from sitesearch.model.run import Problem, RunStatus


class JobKind(StrEnum):
    """What a job fetches. The values are stored in the catalog."""

    CRAWL = "site"
    SITEMAP = "sitemap"
    FEED = "feed"
    PINGS = "pings"  # the pages that pings and IndexNow have named

    @property
    def spider(self) -> str:
        """The name of the spider that runs this kind of job."""
        return "pages" if self is JobKind.PINGS else self.value


class JobState(StrEnum):
    """Where a job is in its cycle, which runs in this order and then returns to IDLE."""

    IDLE = "idle"
    POLLING = "polling"  # a scheduler polls the site, and queues the job only if that is needed
    QUEUED = "queued"
    SENT = "sent"  # it was sent to a process or a node, which has not begun it yet
    RUNNING = "running"
    EXITED = "exited"  # its process has ended, and the scheduler has yet to read the outcome


UNDER_WAY = (JobState.SENT, JobState.RUNNING, JobState.EXITED)


class Job(msgspec.Struct, frozen=True, kw_only=True):
    """The current job of one site and kind, with the outcome of the one before it."""

    site_id: int
    kind: JobKind
    state: JobState = JobState.IDLE
    id: str = ""  # new each time that the job is sent; its run stores this as `job`
    node: str = ""  # a Scrapyd's address without its login, or empty for a subprocess
    requested: bool = False  # the owner asked for it, so the crawl window does not apply
    stopping: bool = False  # the owner asked for it to stop
    queued_at: float = 0
    sent_at: float = 0
    ended_at: float = 0
    not_before: float = 0  # the next job for pings waits until then, to throttle those fetches
    outcome: RunStatus | None = None  # how the last job of this site and kind ended
    failures: int = 0  # the number of consecutive failures
    problems: tuple[Problem, ...] = ()  # why the last job failed, or why this one waits
    output: str = ""  # the end of what its process printed


jobs = sa.Table(
    "jobs",
    metadata,
    site_column(),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("id", sa.Text, nullable=False),
    sa.Column("node", sa.Text, nullable=False),
    sa.Column("requested", sa.Boolean, nullable=False),
    sa.Column("stopping", sa.Boolean, nullable=False),
    sa.Column("queued_at", sa.Float, nullable=False),
    sa.Column("sent_at", sa.Float, nullable=False),
    sa.Column("ended_at", sa.Float, nullable=False),
    sa.Column("not_before", sa.Float, nullable=False),
    sa.Column("outcome", sa.Text),
    sa.Column("failures", sa.Integer, nullable=False),
    sa.Column("problems", Problems, nullable=False),
    sa.Column("output", FreeText, nullable=False),
)


def in_state(connection: sa.Connection, states: Collection[JobState]) -> list[Job]:
    return _select(connection, jobs.c.state.in_([state.value for state in states]))


def queued(connection: sa.Connection, kinds: Collection[JobKind], limit: int) -> list[Job]:
    """List the queued jobs of these kinds, in the order in which they are to be sent."""
    return _select(connection, *_is_queued(kinds), limit=limit)


def list_all(connection: sa.Connection, which: SiteIds = None) -> list[Job]:
    """List the jobs of every site, or of the given ones."""
    return _select(connection, of_sites(jobs.c.site_id, which))


def unsettled_sites(connection: sa.Connection) -> set[int]:
    """Return the ids of the sites with a job that waits, is under way, or did not succeed."""
    unsettled = (jobs.c.state != JobState.IDLE.value) | (
        jobs.c.outcome != RunStatus.SUCCEEDED.value
    )
    return set(connection.scalars(sa.select(jobs.c.site_id).where(unsettled)))


def get(connection: sa.Connection, site_id: int, kind: JobKind) -> Job:
    """Return the site's job of this kind, or a new idle one if it has never had any."""
    new = Job(site_id=site_id, kind=kind)
    return next(iter(_select(connection, *_row(new))), new)


def save(connection: sa.Connection, job: Job, **changes: Any) -> Job:
    """Store the job with these changes, and return the changed job.

    The caller must call `sites.lock_row` before reading a job that it means to change.
    """
    job = msgspec.structs.replace(job, **changes)
    values = msgspec.to_builtins(job) | {"problems": job.problems}
    insert = upsert(connection, jobs).values(values)
    connection.execute(insert.on_conflict_do_update(jobs.primary_key, set_=values))
    return job


def lock_if_unchanged(connection: sa.Connection, job: Job) -> bool:
    """Lock the job's site, and return whether the stored job still equals this one.

    It differs if the owner has stopped or requested the job since it was read.
    """
    return lock_row(connection, job.site_id) and get(connection, job.site_id, job.kind) == job


def advance(
    connection: sa.Connection, job: Job, old: JobState, new: JobState, output: str = ""
) -> bool:
    """Move a job from one state to the next, on behalf of the job's own process.

    Returns False if the scheduler has given the job up, or its site has been removed.
    """
    update = jobs.update().where(*_row(job), jobs.c.id == job.id, jobs.c.state == old.value)
    return bool(connection.execute(update.values(state=new.value, output=output)).rowcount)


def set_problems_of_queued(
    connection: sa.Connection, kinds: Collection[JobKind], problems: tuple[Problem, ...]
) -> None:
    """Record why the queued jobs of these kinds have to wait."""
    # The dispatcher repeats this at every tick, so rows that already say so are not rewritten.
    # They are compared as text, because PostgreSQL cannot compare JSON.
    differs = sa.cast(jobs.c.problems, sa.Text) != sa.cast(sa.literal(problems, Problems), sa.Text)
    connection.execute(jobs.update().where(*_is_queued(kinds), differs).values(problems=problems))


def _is_queued(kinds: Collection[JobKind]) -> tuple[sa.ColumnElement[bool], ...]:
    return jobs.c.state == JobState.QUEUED.value, jobs.c.kind.in_([kind.value for kind in kinds])


def _select(
    connection: sa.Connection, *conditions: sa.ColumnElement[bool], limit: int | None = None
) -> list[Job]:
    """List jobs in the order in which they are to be sent: requested ones, then the oldest."""
    order = jobs.c.requested.desc(), jobs.c.queued_at
    rows = connection.execute(jobs.select().where(*conditions).order_by(*order).limit(limit))
    return [msgspec.convert(row, Job, from_attributes=True) for row in rows]


def _row(job: Job) -> tuple[sa.ColumnElement[bool], ...]:
    return jobs.c.site_id == job.site_id, jobs.c.kind == job.kind.value
