"""Collections, with their search keys and tuning."""

import secrets

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog, metadata, upsert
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
)


def ensure(catalog: Catalog, name: str) -> Collection:
    """Return the collection of that name, and create it if it does not exist."""
    if not NAME.fullmatch(name):
        raise ConfigError(f"{name!r} cannot name a collection. Use {NAME_RULE}.")
    if found := _select(catalog, collections.c.name == name):
        return found[0]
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


def list_all(catalog: Catalog) -> list[Collection]:
    """List all collections, by name."""
    return _select(catalog, sa.true())


def rotate_key(catalog: Catalog, name: str) -> None:
    """Give the collection a new search key. The old one stops working."""
    _update(catalog, name, search_key=_new_key())


def set_tuning(catalog: Catalog, name: str, tuning: Tuning) -> None:
    _update(catalog, name, tuning=msgspec.json.encode(tuning).decode())


def index_identity(catalog: Catalog, name: str) -> str:
    """Return the identity of the index that was last flushed to, or "" before any flush."""
    with catalog.read() as connection:
        query = sa.select(collections.c.index_identity).where(collections.c.name == name)
        return connection.scalar(query) or ""


def set_index_identity(catalog: Catalog, name: str, identity: str) -> None:
    _update(catalog, name, index_identity=identity)


def _new_key() -> str:
    return secrets.token_hex(16)


def _update(catalog: Catalog, name: str, **values: str) -> None:
    with catalog.write() as connection:
        connection.execute(collections.update().where(collections.c.name == name).values(values))


def _select(catalog: Catalog, condition: sa.ColumnElement[bool]) -> list[Collection]:
    with catalog.read() as connection:
        rows = connection.execute(collections.select().where(condition).order_by("name"))
        return [
            Collection(row.name, row.search_key, msgspec.json.decode(row.tuning, type=Tuning))
            for row in rows
        ]
