"""Which passages each indexed page has, and how far they have been embedded.

A flush records each document's text hash here. A page whose text has changed loses its passages at
once, and waits in this table's queue until an embedder gives it new ones.
"""

import time
from collections.abc import Iterator, Mapping
from enum import IntEnum

import sqlalchemy as sa
from msgspec import Struct, structs

from sitesearch.catalog.db.bulk import is_in
from sitesearch.catalog.db.database import FreeText, batches, metadata, store, upsert
from sitesearch.model.access import Audience, audience_of
from sitesearch.model.document import Document, text_hash


class Stage(IntEnum):
    """How far a page has been embedded. Embedders take the lowest stage first."""

    URGENT = 0  # nothing yet, and someone has just asked for this page by its address
    WAITING = 1  # nothing yet
    STARTED = 2  # its first passages
    DONE = 3
    SKIPPED = 4  # the model is not used for its language
    REMOVED = 5  # it has left the index; the row tells running services so


page_passages = sa.Table(
    "page_passages",
    metadata,
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("text_hash", sa.Text, nullable=False),  # "" once the page has left the index
    sa.Column("stage", sa.Integer, nullable=False),
    sa.Column("claimed_until", sa.Float(53), nullable=False),
    sa.Column("hashes", sa.LargeBinary, nullable=False),  # of its embedded passages, end to end
    sa.Column("version", sa.BigInteger, nullable=False),  # the collection's, when this last changed
    sa.Column("audience", sa.Text, nullable=False),
    sa.Index("page_passages_queue", "collection", "stage"),
    sa.Index("page_passages_changes", "collection", "version"),
)

embedding_states = sa.Table(
    "embedding_states",
    metadata,
    sa.Column("collection", sa.Text, primary_key=True),
    sa.Column("version", sa.BigInteger, nullable=False),  # grows with each change of its passages
    sa.Column("model", sa.Text, nullable=False, default=""),  # the model that the stages refer to
    sa.Column("problem", FreeText, nullable=False, default=""),  # why embedding is not going on
)

_STATE = sa.select(*embedding_states.c["version", "model", "problem"]).filter_by(
    collection=sa.bindparam("collection")
)


class EmbeddingState(Struct, frozen=True):
    """A collection's row of `embedding_states`."""

    version: int = 0
    model: str = ""
    problem: str = ""


class PagePassages(Struct, frozen=True):
    """What an embedder has made of one page."""

    text_hash: str
    stage: Stage
    hashes: bytes = b""


class PageText(Struct, frozen=True):
    """What a flush records of one document. With no hash, the page has left the index."""

    hash: str = ""
    audience: Audience = ""

    @classmethod
    def of(cls, document: Document) -> "PageText":
        return cls(text_hash(document), audience_of(document.groups))


def record_texts(
    connection: sa.Connection,
    collection: str,
    texts: Mapping[str, PageText],
    *,
    urgent: bool = False,
) -> None:
    """Queue the pages whose text differs from what was recorded."""
    changed = dict(texts)
    for ids in batches(texts):
        query = sa.select(page_passages.c.id, page_passages.c.text_hash).where(
            page_passages.c.collection == collection, is_in(connection, page_passages.c.id, ids)
        )
        known = dict(connection.execute(query).all())
        for id in ids:
            if known.get(id, "") == changed[id].hash:
                del changed[id]
    if not changed:
        return
    version = _next_version(connection, collection)
    stage = Stage.URGENT if urgent else Stage.WAITING
    rows = [
        {
            "collection": collection,
            "id": id,
            "text_hash": text.hash,
            "stage": stage if text.hash else Stage.REMOVED,
            "claimed_until": 0,
            "hashes": b"",
            "version": version,
            "audience": text.audience,
        }
        for id, text in sorted(changed.items())
    ]
    store(connection, page_passages, rows)


def state(connection: sa.Connection, collection: str) -> EmbeddingState:
    row = connection.execute(_STATE, {"collection": collection}).first()
    return EmbeddingState(*row) if row else EmbeddingState()


def stage_counts(connection: sa.Connection, collection: str) -> dict[Stage, int]:
    """Return how many of the collection's pages are at each stage."""
    query = sa.select(page_passages.c.stage, sa.func.count()).filter_by(collection=collection)
    rows = connection.execute(query.group_by(page_passages.c.stage))
    return dict.fromkeys(Stage, 0) | {Stage(stage): count for stage, count in rows}


def waiting_collections(connection: sa.Connection) -> list[str]:
    """List the collections with pages that are not yet wholly embedded, the most urgent first."""
    own = page_passages.c.collection == embedding_states.c.collection
    lowest = sa.select(sa.func.min(page_passages.c.stage)).where(own).scalar_subquery()
    query = sa.select(embedding_states.c.collection).where(lowest < Stage.DONE).order_by(lowest)
    return list(connection.scalars(query))


def use_model(connection: sa.Connection, collection: str, model: str) -> None:
    """Make this the collection's model. If it had another, all its pages are queued again."""
    if state(connection, collection).model != model:
        queued = {"stage": Stage.WAITING, "hashes": b"", "claimed_until": 0}
        queued["version"] = _next_version(connection, collection)
        embedded = page_passages.c.stage.between(Stage.STARTED, Stage.SKIPPED)
        rows = page_passages.update().filter_by(collection=collection).where(embedded)
        connection.execute(rows.values(queued))
        own = embedding_states.update().filter_by(collection=collection)
        connection.execute(own.values(model=model))


def set_problem(connection: sa.Connection, problem: str) -> None:
    """Store why embedding is not going on, or "" once it is."""
    changed = embedding_states.update().where(embedding_states.c.problem != problem)
    connection.execute(changed.values(problem=problem))


def claim(
    connection: sa.Connection, collection: str, limit: int, seconds: float
) -> dict[str, PagePassages]:
    """Take up to `limit` pages of the lowest stage that no other embedder has, for `seconds`."""
    now, columns = time.time(), page_passages.c
    query = sa.select(columns.id, columns.text_hash, columns.stage).filter_by(collection=collection)
    query = query.where(columns.stage < Stage.DONE, columns.claimed_until < now)
    query = query.order_by(columns.stage).limit(limit).with_for_update(skip_locked=True)
    rows = connection.execute(query).all()
    claimed = {id: PagePassages(text, Stage(at)) for id, text, at in rows if at == rows[0].stage}
    _set_claims(connection, collection, list(claimed), now + seconds)
    return claimed


def release(connection: sa.Connection, collection: str, ids: list[str]) -> None:
    """Give claimed pages back unchanged."""
    _next_version(connection, collection)  # for its lock, which orders all who wait for these rows
    _set_claims(connection, collection, ids, 0)


def save(
    connection: sa.Connection,
    collection: str,
    model: str,
    claimed: Mapping[str, PagePassages],
    results: Mapping[str, PagePassages],
) -> bool:
    """Store the results for claimed pages, except for a page that a flush has changed meanwhile.

    Return False, with nothing stored, if the collection has been given another model.
    """
    version = _next_version(connection, collection)
    if state(connection, collection).model != model:
        return False
    update = page_passages.update().filter_by(
        collection=collection, id=sa.bindparam("page"), text_hash=sa.bindparam("claimed")
    )
    rows = [
        {"page": id, "claimed": claimed[id].text_hash, **structs.asdict(result)}
        for id, result in sorted(results.items())
    ]
    connection.execute(update.values(version=version, claimed_until=0), rows)
    return True


def changes_after(
    connection: sa.Connection, collection: str, version: int
) -> dict[str, tuple[int, Audience]]:
    """Return, by id, the version and audience of each page that has changed since `version`."""
    query = sa.select(*page_passages.c["id", "version", "audience"]).filter_by(
        collection=collection
    )
    rows = connection.execute(query.where(page_passages.c.version > version))
    return {id: (changed_at, audience) for id, changed_at, audience in rows}


def passage_hashes(
    connection: sa.Connection, collection: str, ids: list[str]
) -> Iterator[tuple[str, int, bytes]]:
    """Yield the id, version and passage hashes of those among the pages that have passages."""
    columns = page_passages.c
    query = sa.select(columns.id, columns.version, columns.hashes).filter_by(collection=collection)
    rows = connection.execute(query.where(columns.id.in_(ids)).order_by(columns.id))
    return ((id, version, hashes) for id, version, hashes in rows if hashes)


def _set_claims(connection: sa.Connection, collection: str, ids: list[str], until: float) -> None:
    rows = page_passages.update().filter_by(collection=collection)
    connection.execute(rows.where(page_passages.c.id.in_(ids)).values(claimed_until=until))


def _next_version(connection: sa.Connection, collection: str) -> int:
    """Raise the collection's version, and return it.

    The row stays locked until the commit, so versions become visible in their order. A version is
    at least the time in nanoseconds, so none is used again after a backup has been restored.
    """
    now, current = sa.literal(time.time_ns(), sa.BigInteger), embedding_states.c.version
    insert = upsert(connection, embedding_states).values(collection=collection, version=now)
    later = sa.case((current < now, now), else_=current + 1)
    insert = insert.on_conflict_do_update(embedding_states.primary_key, set_={"version": later})
    return int(connection.scalar(insert.returning(current)))
