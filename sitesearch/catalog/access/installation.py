"""Single values that belong to the whole installation, such as the admin key."""

import secrets

import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog, metadata, store, upsert

IDENTIFIER = "id"
# Each of these is followed by a collection's name.
WRITE_KEY_PREFIX, SIGNING_SECRET_PREFIX = "write_key ", "signing_secret "

installation = sa.Table(
    "installation",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)


def get(catalog: Catalog, name: str) -> str | None:
    with catalog.read() as connection:
        query = sa.select(installation.c.value).where(installation.c.name == name)
        return connection.execute(query).scalar()


def put(catalog: Catalog, name: str, value: str) -> None:
    with catalog.write() as connection:
        store(connection, installation, [{"name": name, "value": value}])


def set_default(catalog: Catalog, name: str, value: str) -> str:
    """Store `value` unless the name already has one, and return the stored value."""
    if (stored := get(catalog, name)) is not None:
        return stored
    with catalog.write() as connection:
        insert = upsert(connection, installation).values(name=name, value=value)
        connection.execute(insert.on_conflict_do_nothing())
    return set_default(catalog, name, value)


def identifier(catalog: Catalog) -> str:
    """Return the id by which an index names this installation as its owner."""
    return set_default(catalog, IDENTIFIER, secrets.token_hex(6))


def admin_key(catalog: Catalog) -> str:
    """Return the admin key, which is generated on first use."""
    return set_default(catalog, "admin_key", secrets.token_hex(32))


def signing_secret(catalog: Catalog, collection: str) -> str:
    """Return the secret for the collection's signed tokens, which is generated on first use."""
    return set_default(catalog, SIGNING_SECRET_PREFIX + collection, secrets.token_hex(32))


def signing_secrets(catalog: Catalog) -> dict[str, str]:
    """Return the signing secrets that have been generated, by collection."""
    query = sa.select(installation).where(installation.c.name.startswith(SIGNING_SECRET_PREFIX))
    with catalog.read() as connection:
        rows = connection.execute(query)
        return {name.removeprefix(SIGNING_SECRET_PREFIX): secret for name, secret in rows}


def rotate_signing_secret(catalog: Catalog, collection: str) -> None:
    put(catalog, SIGNING_SECRET_PREFIX + collection, secrets.token_hex(32))


def write_key(catalog: Catalog, collection: str) -> str:
    """Return the key that sends documents to the collection, which is generated on first use."""
    return set_default(catalog, WRITE_KEY_PREFIX + collection, secrets.token_hex(32))


def rotate_write_key(catalog: Catalog, collection: str) -> None:
    put(catalog, WRITE_KEY_PREFIX + collection, secrets.token_hex(32))


def rotate_admin_key(catalog: Catalog) -> None:
    put(catalog, "admin_key", secrets.token_hex(32))
