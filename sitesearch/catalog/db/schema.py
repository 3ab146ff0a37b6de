"""Opening the catalog, which creates its tables or migrates those of an earlier release."""

import importlib

import sqlalchemy as sa

from sitesearch.catalog.access import nodes
from sitesearch.catalog.db import migrations
from sitesearch.catalog.db.database import Catalog, metadata
from sitesearch.catalog.db.locks import lock
from sitesearch.config.environment import Environment
from sitesearch.model.errors import CatalogError

# The modules of the catalog that define tables.
TABLE_MODULES = (
    "access.installation",
    "monitoring.alerts",
    "monitoring.analytics",
    "monitoring.events",
    "scheduling.arrivals",
    "scheduling.jobs",
    "scheduling.pings",
    "scheduling.runs",
    "sites.collections",
    "sites.seeds",
    "sites.sites",
    "urls.applied_changes",
    "urls.backlinks",
    "urls.contents",
    "urls.pages",
    "urls.passages",
    "urls.pending",
    "urls.server_dates",
    "urls.staged_changes",
    "urls.variants",
    "urls.vectors",
)

_version = sa.table("schema_version", sa.column("version"))


def open_catalog(environment: Environment, *, check_node: bool = True) -> Catalog:
    """Open the catalog at the newest schema version.

    With `check_node`, a machine that disagrees with the others on a PostgreSQL catalog is refused.
    """
    catalog = Catalog(environment)
    if stored_version(catalog) != migrations.newest_version():
        with lock(catalog, "schema"):
            if (version := stored_version(catalog)) is None:
                _create(catalog)
            else:
                _upgrade(catalog, version)
    if catalog.shared and check_node:
        nodes.check_machine(catalog)
    return catalog


def stored_version(catalog: Catalog) -> int | None:
    """Return the catalog's schema version, or None if its tables have not been created."""
    with catalog.read() as connection:
        if not sa.inspect(connection).has_table(_version.name):
            return None
        return connection.execute(sa.select(_version.c.version)).scalar()


def all_tables() -> sa.MetaData:
    """Import every module that defines a table, and return the complete schema."""
    for module in TABLE_MODULES:
        importlib.import_module(f"sitesearch.catalog.{module}")
    return metadata


def _create(catalog: Catalog) -> None:
    if not catalog.shared:
        with catalog.read() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
    with catalog.write() as connection:
        all_tables().create_all(connection, checkfirst=False)
        connection.exec_driver_sql("CREATE TABLE schema_version (version INTEGER NOT NULL)")
        connection.execute(_version.insert().values(version=migrations.newest_version()))


def _upgrade(catalog: Catalog, version: int) -> None:
    """Run all missing steps in one transaction, so that a failure changes nothing."""
    if version > migrations.newest_version():
        raise CatalogError(
            f"The catalog at {catalog.location} is from a later release of sitesearch "
            f"(schema version {version}). Upgrade sitesearch here too."
        )
    with catalog.read() as connection, connection.begin():
        if not catalog.shared:
            # SQLite alters a table by dropping and copying it, which must not cascade.
            connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
            connection.exec_driver_sql("BEGIN IMMEDIATE")
        migrations.migrate(connection, migrations.STEPS[version - 1 :])
        connection.execute(_version.update().values(version=migrations.newest_version()))
    catalog.close()  # later connections check foreign keys again
