"""Deleting all that the catalog holds of a collection, and telling running services so."""

import secrets

import sqlalchemy as sa

from sitesearch.catalog.access.installation import (
    SIGNING_SECRET_PREFIX,
    WRITE_KEY_PREFIX,
    installation,
)
from sitesearch.catalog.db.database import store
from sitesearch.catalog.db.schema import all_tables
from sitesearch.catalog.sites import moves, notes
from sitesearch.catalog.sites.collections import collections
from sitesearch.catalog.sites.sites import sites

_PREFIX = "deleted collection "


def delete(connection: sa.Connection, name: str) -> None:
    """Delete a collection with its sites and secrets, and every table's rows that name it."""
    site_ids = sa.select(sites.c.id).filter_by(collection=name).with_for_update()
    for site_id in connection.scalars(site_ids).all():
        notes.delete_all(connection, site_id)
    for table in reversed(all_tables().sorted_tables):
        if "collection" in table.c:
            connection.execute(table.delete().filter_by(collection=name))
    connection.execute(collections.delete().filter_by(name=name))
    keys = SIGNING_SECRET_PREFIX + name, WRITE_KEY_PREFIX + name
    connection.execute(installation.delete().where(installation.c.name.in_(keys)))
    moves.forget_collection(connection, name)
    store(connection, installation, [{"name": _PREFIX + name, "value": secrets.token_hex(6)}])


def marks(connection: sa.Connection) -> dict[str, str]:
    """Return, for each name that was ever deleted, a value that changes with each deletion."""
    rows = connection.execute(installation.select().where(installation.c.name.startswith(_PREFIX)))
    return {name.removeprefix(_PREFIX): mark for name, mark in rows}
