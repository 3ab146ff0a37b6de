"""The connection to the catalog: SQLite by default, PostgreSQL when a URL is given."""

import copy
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import islice
from typing import Any, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from sitesearch.catalog.db.bulk import execute_many
from sitesearch.config.environment import Environment
from sitesearch.model.errors import CatalogError, ConfigError, ErrorCode
from sitesearch.model.run import Problem
from sitesearch.model.terminal import printable

T = TypeVar("T")

# For annotations outside the catalog, which only pass a connection on to the catalog's functions.
Connection = sa.Connection

SQLITE_FILE = "catalog.sqlite3"
# PostgreSQL ends the locks and the write transaction of a process that is frozen for this long.
LEASE_SECONDS = 30

# Both ends drop a connection that is silent for 30 seconds. That is what ends the locks and
# transactions of a machine that vanishes, which would otherwise last for over two hours.
_KEEPALIVES = {"keepalives_idle": "15", "keepalives_interval": "5", "keepalives_count": "3"}
_TCP_TIMEOUT = {"tcp_user_timeout": "30000"}
_CLIENT_SETTINGS = {
    **_KEEPALIVES,
    **_TCP_TIMEOUT,
    "connect_timeout": "10",
    "client_encoding": "utf8",
    "application_name": "sitesearch",
}
_SERVER_SETTINGS = {
    **{f"tcp_{name}": value for name, value in _KEEPALIVES.items()},
    **_TCP_TIMEOUT,
    "idle_session_timeout": "0",  # a lock sets its own, and other connections wait in the pool
}

metadata = sa.MetaData()


class FreeText(sa.TypeDecorator[str]):
    """The column type for text from a site or a visitor, which replaces unprintable characters.

    PostgreSQL refuses NUL, and both databases refuse lone surrogates.
    """

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and printable(value)


class Problems(sa.TypeDecorator[tuple[Problem, ...]]):
    """The column type for the problems of a run or a job, stored as JSON.

    A message may quote a site, so it is cleaned like `FreeText`.
    """

    impl = sa.JSON
    hashable = False
    cache_ok = True

    def process_bind_param(self, value: tuple[Problem, ...] | None, dialect: sa.Dialect) -> Any:
        return [{"code": each.code, "message": printable(each.message)} for each in value or ()]

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> tuple[Problem, ...]:
        return tuple(Problem(ErrorCode(each["code"]), each["message"]) for each in value)


class Catalog:
    """An open catalog, which hands out connections and transactions.

    The queries are functions in the other modules of this package, one module for each subject.
    """

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.shared = bool(environment.database_url)  # True for PostgreSQL
        self.engine = _postgres(environment) if self.shared else _sqlite(environment)
        self.engine.update_execution_options(keeps_events=environment.keeps_events)
        # Fencing checks, which every write transaction runs first. Each raises LockLost if the
        # lock that it watches has been lost. See `locks.lock`.
        self.fences: list[Callable[[sa.Connection], None]] = []

    @property
    def location(self) -> str:
        """Where the catalog is, without any password."""
        url = self.engine.url
        return url.set(query={}).render_as_string() if self.shared else str(url.database)

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """Give a connection for queries that change nothing."""
        with self._as_catalog_errors(), self.engine.connect() as connection:
            yield connection

    @contextmanager
    def write(self) -> Iterator[sa.Connection]:
        """Give a connection inside one transaction.

        Keep it short: SQLite has one writer at a time.
        """
        with self._as_catalog_errors(), self.engine.begin() as connection:
            if self.shared:
                connection.exec_driver_sql(
                    f"SET LOCAL idle_in_transaction_session_timeout = '{LEASE_SECONDS}s'"
                )
            else:
                # Take the write lock now. A transaction that began by reading would fail on meeting
                # another writer, instead of waiting for it.
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            for fence in tuple(self.fences):
                fence(connection)
            yield connection

    def with_own_fences(self) -> Self:
        """Return a view of this catalog whose fences do not affect the writes of other threads."""
        view = copy.copy(self)
        view.fences = []
        return view

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _as_catalog_errors(self) -> Iterator[None]:
        """Turn the database errors that an operator can mend into a CatalogError with a remedy."""
        try:
            yield
        except DBAPIError as error:
            cause = str(error.orig).strip().split("\n")[0]
            state = getattr(error.orig, "sqlstate", "")
            if state == "42P07":  # a table of that name exists
                remedy = "Name a database in SITESEARCH_DATABASE_URL that no other program uses."
            elif state in ("42501", "3F000"):  # it is not permitted
                remedy = "Make the user in SITESEARCH_DATABASE_URL the owner of the database."
            elif isinstance(error, IntegrityError | ProgrammingError):
                raise
            elif "full" in cause or "space" in cause or "I/O" in cause:
                remedy = "Free some disk space, then run this again. What it holds is safe."
            elif self.shared:
                remedy = "Check that PostgreSQL is up and SITESEARCH_DATABASE_URL is right."
            else:
                remedy = "Check the file and its permissions, or restore it from a backup."
            raise CatalogError(
                f"The catalog at {self.location} failed: {cause}. {remedy}"
            ) from error


def upsert(connection: sa.Connection, table: sa.Table) -> Any:
    """Make an INSERT that has `on_conflict_do_update` and `on_conflict_do_nothing`."""
    return _insert(connection.dialect.name, table)


def store(connection: sa.Connection, table: sa.Table, rows: Sequence[Mapping[str, Any]]) -> None:
    """Insert rows, or update those whose primary key exists. All must have the same columns."""
    if rows:
        statement = _store_statement(connection.dialect.name, table, tuple(rows[0]))
        execute_many(connection, statement, rows)


def batches(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Split items into lists, because both databases limit the parameters of a statement."""
    iterator = iter(items)
    while batch := list(islice(iterator, size)):
        yield batch


def _insert(dialect: str, table: sa.Table) -> Any:
    if dialect == "sqlite":
        from sqlalchemy.dialects import sqlite

        return sqlite.insert(table)
    from sqlalchemy.dialects import postgresql

    return postgresql.insert(table)


@lru_cache(maxsize=100)  # making it takes as long as storing twenty rows
def _store_statement(dialect: str, table: sa.Table, columns: tuple[str, ...]) -> Any:
    insert = _insert(dialect, table)
    changes = {name: insert.excluded[name] for name in columns if not table.c[name].primary_key}
    return insert.on_conflict_do_update(table.primary_key, set_=changes)


def _sqlite(environment: Environment) -> sa.Engine:
    path = environment.folder() / SQLITE_FILE
    # The file holds keys and private pages, so only its owner may read it. SQLite gives its side
    # files the same mode.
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
        # Ids are hashes, so each batch changes disk pages all over the indexes. With a checkpoint
        # only every 64 MB, each of those is copied from the write-ahead log once instead of many
        # times.
        connection.execute("PRAGMA wal_autocheckpoint = 16000")
        connection.execute("PRAGMA journal_size_limit = 67108864")

    return engine


def _postgres(environment: Environment) -> sa.Engine:
    example = "Write it as postgresql://user:password@host/database."
    try:
        url = sa.make_url(environment.database_url)
    except (ArgumentError, ValueError):
        raise ConfigError(f"SITESEARCH_DATABASE_URL is not a URL. {example}") from None
    if "@" in f"{url.host}{url.database}":  # messages would show the rest of the password
        raise ConfigError("SITESEARCH_DATABASE_URL has a stray @. In a password, write it as %40.")
    if url.get_backend_name() not in ("postgres", "postgresql"):
        raise ConfigError(f"SITESEARCH_DATABASE_URL is not a PostgreSQL URL. {example}")
    try:
        engine = sa.create_engine(
            url.set(drivername="postgresql+psycopg", query={**_CLIENT_SETTINGS, **url.query}),
            pool_pre_ping=True,
            max_overflow=-1,
            hide_parameters=True,
        )
    except ImportError as error:
        raise ConfigError(
            "SITESEARCH_DATABASE_URL needs the PostgreSQL driver. "
            "Install sitesearch with its extra: pip install '.[postgres]'"
        ) from error

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        encoding = connection.info.parameter_status("server_encoding")
        if encoding not in ("UTF8", "SQL_ASCII"):
            connection.close()
            raise ConfigError(
                f"The database {url.database} has the encoding {encoding}, which cannot hold "
                "every page. Make another with: createdb -T template0 -E UTF8 NAME"
            )
        connection.execute(
            "SELECT set_config(name, %s::json ->> name, false) "
            "FROM pg_settings WHERE name = ANY(%s)",  # only the settings that this server has
            (json.dumps(_SERVER_SETTINGS), list(_SERVER_SETTINGS)),
        )
        connection.commit()

    return engine
