"""Opening the catalog: making its tables, or migrating those of an earlier release."""

import importlib

import sqlalchemy as sa

from sitesearch.catalog import nodes
from sitesearch.catalog.database import Catalog, metadata
from sitesearch.catalog.locks import lock
from sitesearch.config.environment import Environment

# The newest revision in migrations/.
VERSION = "0001"

# The modules of this package that define tables.
SUBJECTS = (
    "analytics",
    "collections",
    "contents",
    "events",
    "inbound",
    "installation",
    "jobs",
    "listings",
    "pages",
    "pending",
    "pings",
    "proposals",
    "runs",
    "sites",
)

_version = sa.table("alembic_version", sa.column("version_num"))


def open_catalog(environment: Environment, *, check_node: bool = True) -> Catalog:
    catalog = Catalog(environment)
    if stored_version(catalog) != VERSION:
        with lock(catalog, "schema"):
            if stored_version(catalog) is None:
                _create(catalog)
    if catalog.shared and check_node:
        nodes.admit(catalog)
    return catalog


def stored_version(catalog: Catalog) -> str | None:
    with catalog.read() as connection:
        if not sa.inspect(connection).has_table(_version.name):
            return None
        return connection.execute(sa.select(_version.c.version_num)).scalar()


def all_tables() -> sa.MetaData:
    for subject in SUBJECTS:
        importlib.import_module(f"{__package__}.{subject}")
    return metadata


def _create(catalog: Catalog) -> None:
    """Make the newest schema directly, which spares a first crawl the import of Alembic."""
    if not catalog.shared:
        with catalog.read() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    with catalog.write() as connection:
        all_tables().create_all(connection, checkfirst=False)
        connection.exec_driver_sql(
            "CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL PRIMARY KEY)"
        )
        connection.execute(_version.insert().values(version_num=VERSION))
