"""The ids on which an index may disagree with the catalog.

A row says only "look at this id". Delivery writes or deletes the document as the catalog then has
it, so the same row serves a changed page, a removed site and a move between collections.
"""

import time
from collections.abc import Iterable, Mapping

import sqlalchemy as sa

from sitesearch.catalog.db.database import FreeText, metadata, store, upsert
from sitesearch.catalog.urls.pages import pages
from sitesearch.model.verdict import Reason

pending = sa.Table(
    "pending",
    metadata,
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("site_id", sa.Integer, nullable=False),
    # New at each change, so that a delivery clears only the change that it delivered.
    sa.Column("stamp", sa.BigInteger, nullable=False),
    sa.Column("refusal", FreeText, nullable=False),
)


def add(connection: sa.Connection, collection: str, site_id: int, ids: Iterable[str]) -> None:
    row = {"collection": collection, "site_id": site_id, "stamp": time.time_ns(), "refusal": ""}
    # Every writer takes these rows in the order of their ids, or PostgreSQL would deadlock.
    store(connection, pending, [{**row, "id": id} for id in sorted(set(ids))])


def add_site(connection: sa.Connection, collection: str, site_id: int) -> None:
    """Mark all of a site's indexed pages."""
    stamp = sa.literal(time.time_ns(), sa.BigInteger)
    rows = sa.select(sa.literal(collection), pages.c.id, pages.c.site_id, stamp, sa.literal(""))
    rows = rows.where(pages.c.site_id == site_id, pages.c.reason == Reason.INDEXED)
    insert = upsert(connection, pending).from_select(pending.c.keys(), rows.order_by(pages.c.id))
    connection.execute(insert.on_conflict_do_update(pending.primary_key, set_={"stamp": stamp}))


def take(
    connection: sa.Connection,
    collection: str,
    after: str,
    limit: int | None,
    ids: list[str] | None = None,
) -> dict[str, int]:
    """The next ids in order, each with its stamp."""
    query = sa.select(pending.c.id, pending.c.stamp).order_by(pending.c.id).limit(limit)
    query = query.where(pending.c.collection == collection, pending.c.id > after)
    rows = connection.execute(query if ids is None else query.where(pending.c.id.in_(ids)))
    return {row.id: row.stamp for row in rows}


def clear(connection: sa.Connection, collection: str, stamps: Mapping[str, int]) -> None:
    if stamps:
        delete = pending.delete().where(
            pending.c.collection == collection,
            pending.c.id == sa.bindparam("page"),
            pending.c.stamp == sa.bindparam("delivered"),
        )
        connection.execute(delete, [{"page": id, "delivered": at} for id, at in stamps.items()])


def note_refusals(connection: sa.Connection, collection: str, refusals: Mapping[str, str]) -> None:
    for id, message in sorted(refusals.items()):
        row = pending.c.collection == collection, pending.c.id == id
        connection.execute(pending.update().where(*row).values(refusal=message))


def count(connection: sa.Connection, collection: str, site_id: int | None = None) -> int:
    query = sa.select(sa.func.count()).where(pending.c.collection == collection)
    query = query if site_id is None else query.where(pending.c.site_id == site_id)
    return connection.scalar(query) or 0


def refusal(connection: sa.Connection, collection: str, id: str) -> str | None:
    """None unless the id is pending; then the engine's last word on it, if there is one."""
    query = sa.select(pending.c.refusal).where(
        pending.c.collection == collection, pending.c.id == id
    )
    return connection.execute(query).scalar()


def waiting_collections(connection: sa.Connection, site_id: int | None = None) -> list[str]:
    query = sa.select(pending.c.collection).distinct()
    which = sa.true() if site_id is None else pending.c.site_id == site_id
    return list(connection.scalars(query.where(which)))


def oldest_change_times(connection: sa.Connection) -> dict[str, float]:
    """Return, for each collection with pending changes, when the oldest of them was made."""
    query = sa.select(pending.c.collection, sa.func.min(pending.c.stamp))
    rows = connection.execute(query.group_by(pending.c.collection))
    return {collection: stamp / 1e9 for collection, stamp in rows}
