"""The connection to the catalog: SQLite by default, PostgreSQL when a URL is given."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from sitesearch.config.environment import Environment
from sitesearch.model.errors import CatalogError, ConfigError
from sitesearch.model.terminal import printable

T = TypeVar("T")

metadata = sa.MetaData()


class FreeText(sa.TypeDecorator[str]):
    """Text from a site or a visitor. PostgreSQL refuses NUL, and both refuse lone surrogates."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and printable(value)


class Catalog:
    """Hands out transactions. The queries are functions, one module for each subject."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.shared = bool(environment.database_url)
        self.engine = _postgres(environment) if self.shared else _sqlite(environment)

    @property
    def location(self) -> str:
        """Where the catalog is, without any password."""
        url = self.engine.url
        return url.set(query={}).render_as_string() if self.shared else str(url.database)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        with self._explained(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """One transaction. Keep it short: SQLite has one writer at a time."""
        with self._explained(), self.engine.begin() as connection:
            if not self.shared:
                # A transaction that reads first would fail, and not wait, on meeting a writer.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (IntegrityError, ProgrammingError):
            raise
        except DBAPIError as error:
            cause = str(error.orig).strip().split("\n")[0]
            if "full" in cause or "space" in cause or "I/O" in cause:
                remedy = "Free some disk space, then run this again. What it holds is safe."
            elif self.shared:
                remedy = "Check that PostgreSQL is up and SITESEARCH_DATABASE_URL is right."
            else:
                remedy = "Check the file and its permissions, or restore it from a backup."
            raise CatalogError(
                f"The catalog at {self.location} failed: {cause}. {remedy}"
            ) from error


def upsert(connection: sa.Connection, table: sa.Table) -> Any:
    """An INSERT with `on_conflict_do_update` and `on_conflict_do_nothing`, for either database."""
    if connection.dialect.name == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


def store(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows that all have the same columns, over any with the same primary key."""
    if rows:
        insert = upsert(connection, table)
        changes = {name: insert.excluded[name] for name in rows[0] if not table.c[name].primary_key}
        connection.execute(insert.on_conflict_do_update(table.primary_key, set_=changes), rows)


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Both databases limit the parameters of a statement."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def _sqlite(environment: Environment) -> sa.Engine:
    path = environment.folder() / "catalog.sqlite3"
    # It holds keys and private pages. SQLite gives its side files the same mode.
    with suppress(OSError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    engine = sa.create_engine(
        sa.URL.create("sqlite", database=str(path)),
        connect_args={"timeout": 120, "isolation_level": None},
        max_overflow=-1,
        hide_parameters=True,
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _: object) -> None:
        connection.execute("PRAGMA synchronous = NORMAL")
        connection.execute("PRAGMA foreign_keys = ON")

    return engine


def _postgres(environment: Environment) -> sa.Engine:
    example = "Write it as postgresql://user:password@host/database."
    try:
        url = sa.make_url(environment.database_url)
    except (ArgumentError, ValueError):
        raise ConfigError(f"SITESEARCH_DATABASE_URL is not a URL. {example}") from None
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise ConfigError(f"SITESEARCH_DATABASE_URL is not a PostgreSQL URL. {example}")
    try:
        return sa.create_engine(
            url.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            max_overflow=-1,
            hide_parameters=True,
            connect_args={"connect_timeout": 10},
        )
    except ImportError as error:
        raise ConfigError(
            "SITESEARCH_DATABASE_URL needs the PostgreSQL driver. "
            "Install sitesearch with its extra: pip install '.[postgres]'"
        ) from error
