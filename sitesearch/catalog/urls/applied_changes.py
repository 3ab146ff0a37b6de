"""The risky changes that the guard has lately let through, which count against its limits."""

from collections.abc import Iterable

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import store
from sitesearch.catalog.urls.pages import page_table, pages
from sitesearch.model.document import page_id
from sitesearch.policy.decider import Risk
from sitesearch.policy.guard import WINDOW, StagedChange

applied_changes = page_table(
    "applied_changes",
    sa.Column("applied_at", sa.Float, nullable=False),
    sa.Column("change", sa.LargeBinary, nullable=False),
)
_decode = msgspec.msgpack.Decoder(StagedChange).decode


def add(
    connection: sa.Connection, site_id: int, changes: Iterable[StagedChange], now: float
) -> None:
    """Remember changes of stored pages, and forget those that are too old to count."""
    row = applied_changes.c
    too_old = row.site_id == site_id, row.applied_at <= now - WINDOW
    connection.execute(applied_changes.delete().where(*too_old))
    values = [
        {
            "site_id": site_id,
            "id": page_id(change.url),
            "applied_at": now,
            "change": msgspec.msgpack.encode(change),
        }
        for change in changes
        if change.risk is not Risk.ARRIVAL
    ]
    store(connection, applied_changes, values)


def recent(connection: sa.Connection, site_id: int, now: float) -> list[StagedChange]:
    """List the changes within the guard's window, except those of pages that have come back."""
    row = applied_changes.c
    query = sa.select(row.change, pages.c.soft_error_hash).join_from(applied_changes, pages)
    rows = connection.execute(query.where(row.site_id == site_id, row.applied_at > now - WINDOW))
    changes = ((_decode(packed), current) for packed, current in rows)
    # A removed page has no hash, and neither has the change that removed it.
    return [change for change, current in changes if change.soft_error_hash == current]


def latest_by_site(connection: sa.Connection, now: float) -> dict[int, float]:
    """Return the time of each site's last change within the guard's window."""
    row = applied_changes.c
    query = sa.select(row.site_id, sa.func.max(row.applied_at)).group_by(row.site_id)
    return dict(connection.execute(query.where(row.applied_at > now - WINDOW)).all())


def clear(connection: sa.Connection, site_id: int) -> None:
    connection.execute(applied_changes.delete().where(applied_changes.c.site_id == site_id))
