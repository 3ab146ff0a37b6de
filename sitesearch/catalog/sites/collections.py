"""Collections, with their search keys and tuning."""

import secrets
from collections.abc import Callable
from functools import lru_cache

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog, metadata, upsert
from sitesearch.catalog.db.locks import lock
from sitesearch.config.environment import NAME, NAME_RULE
from sitesearch.model.collection import Collection, Tuning
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import DEFAULT_COLLECTION

collections = sa.Table(
    "collections",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("search_key", sa.Text, nullable=False, unique=True),
    sa.Column("tuning", sa.Text, nullable=False, default="{}"),
    # The identity of the index that the pages were flushed to. If a flush finds another index, it
    # rebuilds that one from the catalog.
    sa.Column("index_identity", sa.Text, nullable=False, default=""),
    sa.Column("compared_at", sa.Float, nullable=False, default=0),
    sa.Column("comparison_seconds", sa.Float, nullable=False, default=0),
    sa.Column("repaired", sa.BigInteger, nullable=False, default=0),
    sa.Column("repaired_at", sa.Float, nullable=False, default=0),
)


class IndexState(msgspec.Struct, frozen=True):
    """What the catalog knows of a collection's index."""

    index_identity: str = ""  # of the index that was last flushed to, or "" before any flush
    compared_at: float = 0  # when it was last compared with the catalog
    comparison_seconds: float = 0  # how long that took
    repaired: int = 0  # the number of documents that have ever been found to differ
    repaired_at: float = 0  # when the latest of those were found


def ensure(catalog: Catalog, name: str) -> Collection:
    """Return the collection of that name, and create it if it does not exist."""
    if not NAME.fullmatch(name):
        raise ConfigError(f"{name!r} cannot name a collection. Use {NAME_RULE}.")
    if found := find(catalog, name):
        return found
    with catalog.write() as connection:
        insert = upsert(connection, collections).on_conflict_do_nothing()
        connection.execute(insert, {"name": name, "search_key": _new_key()})
    return ensure(catalog, name)


def require(catalog: Catalog, name: str) -> Collection:
    """Return a collection that a user named, or raise ConfigError if there is none.

    The default collection is created when it is first asked for.
    """
    names = [collection.name for collection in list_all(catalog)]
    if name not in names and name != DEFAULT_COLLECTION:
        others = f"Choose one of: {', '.join(names)}." if names else "Crawl a site into it first."
        raise ConfigError(f"There is no collection named {name!r}. {others}")
    return ensure(catalog, name)


def find(catalog: Catalog, name: str) -> Collection | None:
    """Return the collection of that name, if there is one."""
    return next(iter(_select(catalog, collections.c.name == name)), None)


def list_all(catalog: Catalog) -> list[Collection]:
    """List all collections, by name."""
    return _select(catalog, sa.true())


def rotate_key(catalog: Catalog, name: str) -> None:
    """Give the collection a new search key. The old one stops working."""
    _update(catalog, name, search_key=_new_key())


def set_tuning(catalog: Catalog, name: str, tuning: Tuning) -> None:
    _update(catalog, name, tuning=msgspec.json.encode(tuning).decode())


def update_tuning(catalog: Catalog, name: str, change: Callable[[Tuning], Tuning]) -> Tuning:
    """Read, change and store the tuning under a lock, so that no concurrent change is lost."""
    require(catalog, name)  # so that no lock is made for an unknown name
    with lock(catalog, f"tuning {name}"):
        tuning = change(require(catalog, name).tuning)
        set_tuning(catalog, name, tuning)
    return tuning


def index_states(connection: sa.Connection, name: str | None = None) -> dict[str, IndexState]:
    """Return the state of every collection's index, or of the given one's, by name."""
    query = sa.select(collections.c.name, *collections.c[IndexState.__struct_fields__])
    rows = connection.execute(query if name is None else query.where(collections.c.name == name))
    return {name: IndexState(*state) for name, *state in rows}


def index_state(catalog: Catalog, name: str) -> IndexState:
    with catalog.read() as connection:
        return index_states(connection, name).get(name, IndexState())


def set_index_identity(catalog: Catalog, name: str, identity: str) -> None:
    _update(catalog, name, index_identity=identity)


def record_comparison(catalog: Catalog, name: str, at: float, seconds: float) -> None:
    _update(catalog, name, compared_at=at, comparison_seconds=seconds)


def record_repairs(catalog: Catalog, name: str, count: int, at: float) -> None:
    """Count documents in which the index was found to differ from the catalog."""
    _update(catalog, name, repaired=collections.c.repaired + count, repaired_at=at)


@lru_cache(maxsize=32)
def _decode_tuning(text: str) -> Tuning:
    """Every search reads its collection's tuning, which may have thousands of synonyms."""
    return msgspec.json.decode(text, type=Tuning)


def _new_key() -> str:
    return secrets.token_hex(16)


def _update(catalog: Catalog, name: str, **values: object) -> None:
    with catalog.write() as connection:
        connection.execute(collections.update().where(collections.c.name == name).values(values))


def _select(catalog: Catalog, condition: sa.ColumnElement[bool]) -> list[Collection]:
    with catalog.read() as connection:
        rows = connection.execute(collections.select().where(condition).order_by("name"))
        return [Collection(row.name, row.search_key, _decode_tuning(row.tuning)) for row in rows]
