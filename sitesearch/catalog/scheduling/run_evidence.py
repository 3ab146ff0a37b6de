"""What the history of runs proves: when a site last worked, and whether jobs get to run."""

import sqlalchemy as sa

from sitesearch.catalog.scheduling.runs import runs
from sitesearch.model.run import RunStatus


def last_success(connection: sa.Connection, site_id: int, spider: str) -> float:
    """Return when the site's last successful run of this spider ended, or 0 if it has none."""
    query = sa.select(sa.func.max(runs.c.heartbeat_at))
    succeeded = query.filter_by(site_id=site_id, spider=spider, status=RunStatus.SUCCEEDED.value)
    return connection.scalar(succeeded) or 0


def outcomes(connection: sa.Connection, site_id: int, spider: str, after: float) -> list[bool]:
    """List True for each success and False for each failure after this time, the oldest first."""
    query = sa.select(runs.c.status == RunStatus.SUCCEEDED.value).where(
        runs.c.site_id == site_id,
        runs.c.spider == spider,
        runs.c.status.in_((RunStatus.SUCCEEDED.value, RunStatus.FAILED.value)),
        runs.c.heartbeat_at > after,
    )
    return list(connection.scalars(query.order_by(runs.c.id)))


def any_job_ran(connection: sa.Connection, after: float) -> bool:
    """Whether the run of any job has been alive after this time."""
    ran = sa.exists().where(runs.c.job != "", runs.c.heartbeat_at > after)
    return bool(connection.scalar(sa.select(ran)))
