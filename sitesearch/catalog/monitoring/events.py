"""The outbox of events that have yet to be sent to the search server.

Each event is stored in the same transaction as the change that it describes.
"""

import time
from collections.abc import Iterable, Mapping, Sequence

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import metadata
from sitesearch.catalog.sites.sites import StoredSite, sites
from sitesearch.model.event import Event, RunEnded, VerdictChanged
from sitesearch.model.fetch import PageRecord
from sitesearch.model.run import Run
from sitesearch.model.verdict import Reason

MAX_EVENTS = 250_000  # in a long outage, the oldest events beyond this number are deleted

events = sa.Table(
    "events",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)
_decode = msgspec.msgpack.Decoder(Event).decode


def add_verdict_changes(
    connection: sa.Connection,
    site: StoredSite,
    run_id: int,
    changes: Iterable[tuple[PageRecord | None, PageRecord, Reason]],
) -> None:
    """Add an event for each page that is new, has a new reason, or began or ceased to fail.

    Each change holds the old page record, the new one, and the reason of the latest verdict.
    """
    if not _is_enabled(connection):
        return
    root, now = site.scope.root, time.time()
    new_events = [
        VerdictChanged(
            at=now,
            site=root,
            collection=site.settings.collection,
            run_id=run_id,
            url=page.url,
            reason=latest if page.failure else page.reason,
            previous=old.reason if old else None,
            indexed=page.reason is Reason.INDEXED,
            failing=bool(page.failure),
            evidence=page.failure or page.evidence,
            status=page.status,
        )
        for old, page, latest in changes
        if not old or (old.reason, bool(old.failure)) != (page.reason, bool(page.failure))
    ]
    _add(connection, new_events)


def add_ended_runs(connection: sa.Connection, ended: Iterable[Run]) -> None:
    """Add an event for each of these runs, which have ended."""
    if _is_enabled(connection):
        for run in ended:
            query = sa.select(sites.c.root, sites.c.collection).where(sites.c.id == run.site_id)
            at = run.finished_at or run.heartbeat_at
            for root, collection in connection.execute(query).all():
                _add(connection, [RunEnded(at=at, site=root, collection=collection, run=run)])


def oldest(connection: sa.Connection, limit: int) -> Mapping[int, Event]:
    """Return the oldest waiting events, by id."""
    rows = connection.execute(events.select().order_by(events.c.id).limit(limit))
    return {row.id: _decode(row.body) for row in rows}


def clear(connection: sa.Connection, ids: Iterable[int]) -> None:
    """Delete events that have been sent."""
    _delete(connection, events.c.id.in_(list(ids)))


def count(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(events)) or 0


def _is_enabled(connection: sa.Connection) -> bool:
    return bool(connection.get_execution_options()["keeps_events"])


def _add(connection: sa.Connection, new: Sequence[Event]) -> None:
    if new:
        connection.execute(events.insert(), [{"body": msgspec.msgpack.encode(e)} for e in new])
        newest = connection.scalar(sa.select(sa.func.max(events.c.id))) or 0
        _delete(connection, events.c.id <= newest - MAX_EVENTS)


def _delete(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    # Rows that another transaction has locked are being deleted by it. Skipping them means that no
    # crawl waits for that transaction.
    unlocked = sa.select(events.c.id).where(which).with_for_update(skip_locked=True)
    connection.execute(events.delete().where(events.c.id.in_(unlocked)))
