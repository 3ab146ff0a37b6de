"""Events that wait for the search server. Each is stored with the change that it tells of."""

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

KEPT = 250_000  # in a long outage the oldest give way

events = sa.Table(
    "events",
    metadata,
    sa.Column("id", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
    sa.Column("body", sa.LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)
_decode = msgspec.msgpack.Decoder(Event).decode


def note_verdicts(
    connection: sa.Connection,
    site: StoredSite,
    run_id: int,
    changes: Iterable[tuple[PageRecord | None, PageRecord, Reason]],
) -> None:
    """Each page as it was and as it is, with the latest verdict on it. No news makes no event."""
    if not _wanted(connection):
        return
    root, now = site.scope.root, time.time()
    news = [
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
    _add(connection, news)


def note_runs(connection: sa.Connection, ended: Iterable[Run]) -> None:
    if _wanted(connection):
        for run in ended:
            query = sa.select(sites.c.root, sites.c.collection).where(sites.c.id == run.site_id)
            at = run.finished_at or run.heartbeat_at
            for root, collection in connection.execute(query).all():
                _add(connection, [RunEnded(at=at, site=root, collection=collection, run=run)])


def oldest(connection: sa.Connection, limit: int) -> Mapping[int, Event]:
    rows = connection.execute(events.select().order_by(events.c.id).limit(limit))
    return {row.id: _decode(row.body) for row in rows}


def clear(connection: sa.Connection, ids: Iterable[int]) -> None:
    _delete(connection, events.c.id.in_(list(ids)))


def count(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.count()).select_from(events)) or 0


def _wanted(connection: sa.Connection) -> bool:
    return bool(connection.get_execution_options()["keeps_events"])


def _add(connection: sa.Connection, new: Sequence[Event]) -> None:
    if new:
        connection.execute(events.insert(), [{"body": msgspec.msgpack.encode(e)} for e in new])
        newest = connection.scalar(sa.select(sa.func.max(events.c.id))) or 0
        _delete(connection, events.c.id <= newest - KEPT)


def _delete(connection: sa.Connection, which: sa.ColumnElement[bool]) -> None:
    # Rows that another transaction holds are on their way out, so no crawl waits for them.
    free = sa.select(events.c.id).where(which).with_for_update(skip_locked=True)
    connection.execute(events.delete().where(events.c.id.in_(free)))
