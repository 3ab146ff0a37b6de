"""Backup, restore, and the copy from SQLite to PostgreSQL.

A backup of either database is one SQLite file.
"""

import os
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa
from msgspec import Struct

from sitesearch.catalog.access import installation, nodes
from sitesearch.catalog.db.database import SQLITE_FILE, Catalog
from sitesearch.catalog.db.migrations import newest_version
from sitesearch.catalog.db.schema import open_catalog, stored_version
from sitesearch.catalog.db.transfer import is_empty, snapshot, transfer
from sitesearch.catalog.monitoring import alerts
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites.collections import collections, index_states
from sitesearch.config.environment import Environment
from sitesearch.model.errors import CatalogError, ConfigError, ErrorCode

_ALIVE_WITHIN = 10.0  # a run counts as running for this many seconds after a heartbeat


class RestoreResult(Struct, frozen=True):
    """What a restore did, for the command to report."""

    rows: int
    same_secret: bool  # False if the backup was made under another secret than this machine's
    dropped: set[str]  # the collections that the backup does not have


def back_up(environment: Environment, file: Path) -> int:
    """Write a snapshot of the catalog to a file, and return the number of rows.

    The file is written under another name and then renamed, so it is never seen half written.
    """
    if file.exists() and not _is_catalog(file):
        raise ConfigError(f"{file} exists and is not a backup. Name a new file.")
    if file.resolve() == (environment.data_dir / SQLITE_FILE).resolve():
        raise ConfigError(f"{file} is the catalog itself. Name a new file.")
    if not environment.database_url:
        _require_sqlite(environment)
    with (
        closing(open_catalog(environment)) as catalog,
        _temporary_environment(file.parent) as temporary,
    ):
        with closing(open_catalog(temporary)) as copy:
            with copy.read() as connection:
                connection.exec_driver_sql("PRAGMA journal_mode = DELETE")  # no side files
            with snapshot(catalog) as source, copy.write() as target:
                if is_empty(source):
                    raise ConfigError(
                        f"The catalog at {catalog.location} is empty, so no backup was made. "
                        "Check SITESEARCH_DATA_DIR and SITESEARCH_DATABASE_URL."
                    )
                rows = transfer(source, target)
                nodes.set_shared_settings(
                    target, {nodes.SECRET: nodes.secret_fingerprint(environment)}
                )
        with (unfinished := temporary.data_dir / SQLITE_FILE).open("rb") as written:
            os.fsync(written.fileno())
        unfinished.replace(file)
    return rows


def restore(environment: Environment, file: Path, *, overwrite: bool) -> RestoreResult:
    """Replace the catalog's rows with a backup's. Each index is rebuilt at its next flush."""
    if not file.is_file():
        raise ConfigError(f"There is no file {file}. Check its path.")
    if not _is_catalog(file, thoroughly=True):
        raise ConfigError(f"{file} is not a backup of a catalog, or is damaged. Use another one.")
    with _migrated_copy(file, environment) as backup:
        if overwrite and not environment.database_url:
            _set_aside_if_damaged(environment.data_dir / SQLITE_FILE)
        with closing(open_catalog(environment)) as catalog:
            owner = installation.identifier(catalog)
        with closing(open_catalog(environment)) as catalog, catalog.write() as target:
            if not overwrite and not is_empty(target):
                raise ConfigError(
                    f"The catalog at {catalog.location} is not empty. To lose what it holds and "
                    "put the backup in its place, add --replace."
                )
            _require_no_crawl(target)
            before = set(target.scalars(sa.select(collections.c.name)))
            kept = nodes.shared_settings(environment)
            # An installation that has indices stays their owner, whichever made the backup.
            if any(state.index_identity for state in index_states(target).values()):
                kept[installation.IDENTIFIER] = owner
            is_ours = installation.get(backup, installation.IDENTIFIER) == owner
            keeping = alerts.keeping_open_alerts(target) if is_ours else nullcontext()
            with backup.read() as source, keeping:
                rows = transfer(source, target)
            runs.pause_running(target)
            nodes.set_shared_settings(target, kept)
            target.execute(collections.update().values(index_identity="outdated"))
            dropped = before.difference(target.scalars(sa.select(collections.c.name)))
        secret = installation.get(backup, nodes.SECRET)
    return RestoreResult(rows, secret in (None, nodes.secret_fingerprint(environment)), dropped)


def copy_to_postgres(environment: Environment) -> int:
    """Copy the data folder's SQLite catalog to PostgreSQL, and return the number of rows.

    The SQLite catalog is left as it is.
    """
    if not environment.database_url:
        raise ConfigError(
            "Set SITESEARCH_DATABASE_URL to the empty PostgreSQL database that is to take the "
            "catalog, as in postgresql://user:password@host/database."
        )
    _require_sqlite(environment)
    with (
        closing(open_catalog(replace(environment, database_url=""))) as old,
        closing(open_catalog(environment)) as new,
        old.write() as source,  # so that nothing is written there during the copy
        new.write() as target,
    ):
        if not is_empty(target):
            raise ConfigError(
                f"The catalog at {new.location} is not empty, so nothing was copied. "
                "Create a new database, and name it in SITESEARCH_DATABASE_URL."
            )
        _require_no_crawl(source)
        rows = transfer(source, target)
        nodes.set_shared_settings(target, nodes.shared_settings(environment))
    return rows


def _require_sqlite(environment: Environment) -> None:
    if not (environment.data_dir / SQLITE_FILE).exists():
        raise ConfigError(
            f"There is no SQLite catalog in {environment.data_dir}. "
            "Set SITESEARCH_DATA_DIR to the folder that holds it."
        )


def _require_no_crawl(connection: sa.Connection) -> None:
    if busy := runs.alive(connection, time.time() - _ALIVE_WITHIN):
        raise ConfigError(
            f"A crawl is under way on {busy[0].node}. Stop the service and every crawl, "
            "then run this again.",
            ErrorCode.ALREADY_CRAWLING,
        )


@contextmanager
def _temporary_environment(parent: Path) -> Iterator[Environment]:
    try:
        with tempfile.TemporaryDirectory(prefix=".sitesearch-", dir=parent) as folder:
            yield Environment(data_dir=Path(folder))
    except OSError as error:
        raise ConfigError(
            f"No file can be written in {parent}: {error.strerror}. Mend that, then run this again."
        ) from error


@contextmanager
def _migrated_copy(file: Path, environment: Environment) -> Iterator[Catalog]:
    """Open a copy of the backup, migrated like the catalog of any earlier release."""
    with _temporary_environment(environment.folder()) as temporary:
        try:
            with _read_only(file) as connection:
                connection.execute("VACUUM INTO ?", [str(temporary.data_dir / SQLITE_FILE)])
        except sqlite3.Error as error:
            raise CatalogError(
                f"{file} cannot be unpacked in {environment.data_dir}: {error}. Free some space."
            ) from error
        with closing(Catalog(temporary)) as unopened:
            if (stored_version(unopened) or 0) > newest_version():
                raise ConfigError(f"{file} is from a later release. Upgrade sitesearch first.")
        with closing(open_catalog(temporary)) as backup:
            yield backup


def _read_only(file: Path) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True))


def _is_catalog(file: Path, *, thoroughly: bool = False) -> bool:
    try:
        with _read_only(file) as connection:
            connection.execute("SELECT version, search_key FROM schema_version, collections")
            return not thoroughly or connection.execute("PRAGMA quick_check").fetchone() == ("ok",)
    except sqlite3.DatabaseError:
        return False


def _set_aside_if_damaged(file: Path) -> None:
    if not _is_catalog(file, thoroughly=True):
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):  # opening the catalog reports a file that stays in the way
                Path(f"{file}{suffix}").rename(f"{file}.damaged{suffix}")
