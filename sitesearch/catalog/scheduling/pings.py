"""The ping queue: the pages that pings and IndexNow have named, and the result for each."""

from collections.abc import Iterable, Sequence

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import FreeText, batches, metadata, store
from sitesearch.catalog.sites.sites import site_column, sites
from sitesearch.model.document import page_id

PING, INDEXNOW, OWNER = "ping", "indexnow", "owner"
QUEUED, FETCHING = "queued", "fetching"
MAX_HISTORY = 10_000  # finished pages that are kept for each site, beside those in the queue


class PingedPage(msgspec.Struct, frozen=True, kw_only=True):
    """A page that a ping, an IndexNow request or the owner has asked to have fetched."""

    site_id: int
    url: str
    source: str = PING  # who made the waiting request, or else the latest one
    pinged_at: float = 0
    signature: str = ""  # a hash of the page as a visitor last saw it
    views: int = 0  # the number of pings since it was last fetched
    due_at: float | None = None  # set only while it is in the queue
    job: str = ""  # the job's id, set only while it is being fetched
    fetched_at: float = 0
    backoff_level: int = 0  # rises while fetches follow closely on each other
    tries: int = 0  # the number of consecutive failed fetches
    undiscovered: bool = False  # it had no page record when it was queued
    reason: str = ""  # its verdict, as a reason code
    evidence: str = ""
    skipped: str = ""  # why the latest request led to no fetch, if it did not

    @property
    def status(self) -> str:
        """The page's state for display: "fetching", "queued" or a reason code."""
        return FETCHING if self.job else QUEUED if self.due_at is not None else self.reason


pings = sa.Table(
    "pings",
    metadata,
    site_column(),
    sa.Column("id", sa.Text, primary_key=True),  # the page's id
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("source", sa.Text, nullable=False),
    sa.Column("pinged_at", sa.Float, nullable=False),
    sa.Column("signature", sa.Text, nullable=False),
    sa.Column("views", sa.Integer, nullable=False),
    sa.Column("due_at", sa.Float, index=True),
    sa.Column("job", sa.Text, nullable=False, index=True),
    sa.Column("fetched_at", sa.Float, nullable=False),
    sa.Column("backoff_level", sa.Integer, nullable=False),
    sa.Column("tries", sa.Integer, nullable=False),
    sa.Column("undiscovered", sa.Boolean, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("evidence", FreeText, nullable=False),
    sa.Column("skipped", sa.Text, nullable=False),
    sa.Index("ix_pings_site_id_pinged_at", "site_id", "pinged_at"),
)

# The IndexNow keys whose key file has been found on a site.
indexnow_keys = sa.Table(
    "indexnow_keys",
    metadata,
    site_column(),
    sa.Column("digest", sa.Text, primary_key=True),  # a hash of the key and its file's URL
    sa.Column("verified_at", sa.Float, nullable=False),
)


def latest(
    connection: sa.Connection, collection: str, site_id: int | None = None, limit: int = 50
) -> list[PingedPage]:
    """List the most recently pinged pages of a collection or of one site, the newest first."""
    query = _QUERY.where(_in_scope(collection, site_id)).order_by(pings.c.pinged_at.desc())
    return _read(connection, query.limit(limit))


def find(connection: sa.Connection, site_id: int, urls: Iterable[str]) -> dict[str, PingedPage]:
    """Return the rows of those URLs that have one, by URL."""
    return {
        row.url: row
        for ids in batches(map(page_id, urls))
        for row in _read(connection, _QUERY.where(pings.c.site_id == site_id, pings.c.id.in_(ids)))
    }


def save(connection: sa.Connection, rows: Sequence[PingedPage]) -> None:
    store(connection, pings, [{"id": page_id(r.url), **msgspec.structs.asdict(r)} for r in rows])


def queue_length(connection: sa.Connection, site_id: int, source: str) -> int:
    """Count the site's queued pages that came from this source."""
    waiting = pings.c.site_id == site_id, pings.c.source == source, pings.c.due_at.is_not(None)
    return connection.scalar(sa.select(sa.func.count()).where(*waiting)) or 0


def sites_with_due_pages(connection: sa.Connection, now: float) -> list[int]:
    """List the ids of the sites with pages that are due, the longest waiting first."""
    # Grouping by an expression, and not by the column, makes SQLite use the index on due_at.
    site = (pings.c.site_id + sa.literal_column("0")).label("site")
    query = sa.select(site).where(pings.c.due_at <= now).group_by(site)
    return list(connection.scalars(query.order_by(sa.func.min(pings.c.due_at))))


def due(
    connection: sa.Connection, site_id: int, source: str, now: float, limit: int
) -> list[PingedPage]:
    """List the site's due pages from one source: undiscovered pages first, then the newest.

    In that order, no backlog delays a page that was just published.
    """
    query = _QUERY.where(pings.c.site_id == site_id, pings.c.source == source)
    query = query.where(pings.c.due_at <= now).limit(limit)
    return _read(connection, query.order_by(pings.c.undiscovered.desc(), pings.c.due_at.desc()))


def of_job(connection: sa.Connection, job: str) -> list[PingedPage]:
    """List the pages that a job is fetching."""
    return _read(connection, _QUERY.where(pings.c.job == job))


def trim_history(connection: sa.Connection, site_id: int) -> None:
    """Delete the site's oldest finished pages beyond MAX_HISTORY."""
    finished = pings.c.site_id == site_id, pings.c.due_at.is_(None), pings.c.job == ""
    newest = sa.select(pings.c.pinged_at).where(*finished).order_by(pings.c.pinged_at.desc())
    if (cutoff := connection.scalar(newest.offset(MAX_HISTORY).limit(1))) is not None:
        connection.execute(pings.delete().where(*finished, pings.c.pinged_at <= cutoff))


def key_verified_at(connection: sa.Connection, site_id: int, digest: str) -> float | None:
    """Return when an IndexNow key was last verified, or None if it is not on record."""
    query = sa.select(indexnow_keys.c.verified_at).where(*_key(site_id, digest))
    return connection.execute(query).scalar()


def set_key_verified(
    connection: sa.Connection, site_id: int, digest: str, at: float | None
) -> None:
    """Record when an IndexNow key was verified. With None as the time, delete the key."""
    connection.execute(indexnow_keys.delete().where(*_key(site_id, digest)))
    if at is not None:
        store(
            connection, indexnow_keys, [{"site_id": site_id, "digest": digest, "verified_at": at}]
        )


_QUERY = sa.select(*(pings.c[name] for name in PingedPage.__struct_fields__))


def _read(connection: sa.Connection, query: sa.Executable) -> list[PingedPage]:
    return [PingedPage(**row) for row in connection.execute(query).mappings()]


def _in_scope(collection: str, site_id: int | None) -> sa.ColumnElement[bool]:
    if site_id is not None:
        return pings.c.site_id == site_id
    return pings.c.site_id.in_(sa.select(sites.c.id).where(sites.c.collection == collection))


def _key(site_id: int, digest: str) -> tuple[sa.ColumnElement[bool], ...]:
    return indexnow_keys.c.site_id == site_id, indexnow_keys.c.digest == digest
