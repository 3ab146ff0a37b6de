"""The pending changes: the page ids for which an index may be out of date.

A row says only "look at this id". A flush writes or deletes the document according to what the
catalog holds by then. So the same kind of row serves for a changed page, a removed site and a move
between collections.
"""

import time
from collections.abc import Collection, Iterable, Mapping

import sqlalchemy as sa

from sitesearch.catalog.db.bulk import execute_many
from sitesearch.catalog.db.database import FreeText, batches, metadata, store, upsert
from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls.pages import pages
from sitesearch.model.verdict import Reason

pending = sa.Table(
    "pending",
    metadata,
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("site_id", sa.Integer, nullable=False),
    # The time of the change in nanoseconds. A flush clears the row only if the stamp is still the
    # one that it read, so a change made during the flush stays pending.
    sa.Column("stamp", sa.BigInteger, nullable=False),
    sa.Column("refusal", FreeText, nullable=False),
)
_CLEAR = pending.delete().filter_by(
    collection=sa.bindparam("name"), id=sa.bindparam("page"), stamp=sa.bindparam("flushed")
)


def add(connection: sa.Connection, collection: str, site_id: int, ids: Iterable[str]) -> None:
    """Mark these pages as pending."""
    row = {"collection": collection, "site_id": site_id, "stamp": time.time_ns(), "refusal": ""}
    # Every writer locks these rows in the order of their ids, or PostgreSQL would deadlock.
    store(connection, pending, [{**row, "id": id} for id in sorted(set(ids))])


def add_pages(connection: sa.Connection, site_id: int, ids: Collection[str]) -> None:
    """Mark pages as pending in the collection that their site is in now.

    The caller must have locked the site's row, so that the site cannot move meanwhile.
    """
    if ids and (settings := sites.settings_of(connection, site_id)):
        add(connection, settings.collection, site_id, ids)


def add_site(connection: sa.Connection, collection: str, site_id: int) -> None:
    """Mark all of a site's indexed pages as pending."""
    stamp = sa.literal(time.time_ns(), sa.BigInteger)
    rows = sa.select(sa.literal(collection), pages.c.id, pages.c.site_id, stamp, sa.literal(""))
    rows = rows.where(pages.c.site_id == site_id, pages.c.reason == Reason.INDEXED)
    insert = upsert(connection, pending).from_select(pending.c.keys(), rows.order_by(pages.c.id))
    connection.execute(insert.on_conflict_do_update(pending.primary_key, set_={"stamp": stamp}))


def stamps_after(
    connection: sa.Connection,
    collection: str,
    after: str,
    limit: int | None,
    ids: list[str] | None = None,
) -> dict[str, int]:
    """Return the pending ids that follow `after`, in order, each with its stamp.

    With `ids`, only those ids are considered.
    """
    query = sa.select(pending.c.id, pending.c.stamp).order_by(pending.c.id).limit(limit)
    query = query.where(pending.c.collection == collection, pending.c.id > after)
    rows = connection.execute(query if ids is None else query.where(pending.c.id.in_(ids)))
    return dict(rows.all())


def among(connection: sa.Connection, collection: str, ids: Iterable[str]) -> set[str]:
    """Return those of the ids that are pending."""
    return {
        id for batch in batches(ids) for id in stamps_after(connection, collection, "", None, batch)
    }


def clear(connection: sa.Connection, collection: str, stamps: Mapping[str, int]) -> None:
    """Delete the rows that were flushed, except those whose stamp has changed meanwhile."""
    rows = [{"name": collection, "page": id, "flushed": at} for id, at in stamps.items()]
    execute_many(connection, _CLEAR, rows)


def save_refusals(connection: sa.Connection, collection: str, refusals: Mapping[str, str]) -> None:
    """Store, by page id, the messages with which the search engine refused documents."""
    for id, message in sorted(refusals.items()):
        row = pending.c.collection == collection, pending.c.id == id
        connection.execute(pending.update().where(*row).values(refusal=message))


def count(connection: sa.Connection, collection: str, site_id: int | None = None) -> int:
    query = sa.select(sa.func.count()).where(pending.c.collection == collection)
    query = query if site_id is None else query.where(pending.c.site_id == site_id)
    return connection.scalar(query) or 0


def refusal(connection: sa.Connection, collection: str, id: str) -> str | None:
    """Return the search engine's last refusal of a pending page, or "" if there was none.

    Returns None if the page is not pending.
    """
    query = sa.select(pending.c.refusal).where(
        pending.c.collection == collection, pending.c.id == id
    )
    return connection.execute(query).scalar()


def waiting_collections(connection: sa.Connection, site_id: int | None = None) -> list[str]:
    """List the collections that have pending changes, of any site or of the given one."""
    which = sa.true() if site_id is None else pending.c.site_id == site_id
    # This jumps from one collection to the next. DISTINCT would read a crawl's whole backlog.
    query = sa.select(pending.c.collection).where(which).order_by(pending.c.collection).limit(1)
    found, last = [], ""
    while last := connection.scalar(query.where(pending.c.collection > last)) or "":
        found.append(last)
    return found


def oldest_change_times(connection: sa.Connection) -> dict[tuple[str, int], float]:
    """Return, by collection and site id, when the oldest of the pending changes was made."""
    keys = pending.c.collection, pending.c.site_id
    rows = connection.execute(sa.select(*keys, sa.func.min(pending.c.stamp)).group_by(*keys))
    return {(collection, site_id): stamp / 1e9 for collection, site_id, stamp in rows}
