"""The connection to the catalog: SQLite by default, PostgreSQL when a URL is given."""

import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, TypeVar

import sqlalchemy as sa
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError, ProgrammingError

from sitesearch.config.environment import Environment
from sitesearch.model.errors import CatalogError, ConfigError, ErrorCode
from sitesearch.model.run import Problem
from sitesearch.model.terminal import printable

T = TypeVar("T")

# For annotations outside the catalog, which only pass a connection on to the catalog's functions.
Connection = sa.Connection

SQLITE_FILE = "catalog.sqlite3"

# Both ends drop a connection that is silent for 30 seconds. That is what ends the locks and
# transactions of a machine that vanishes, which would otherwise last for over two hours.
_KEEPALIVES = {"keepalives_idle": "15", "keepalives_interval": "5", "keepalives_count": "3"}
_PATIENCE = {"tcp_user_timeout": "30000"}
_CLIENT_SETTINGS = {
    **_KEEPALIVES,
    **_PATIENCE,
    "connect_timeout": "10",
    "client_encoding": "utf8",
    "application_name": "sitesearch",
}
_SERVER_SETTINGS = {
    **{f"tcp_{name}": value for name, value in _KEEPALIVES.items()},
    **_PATIENCE,
    "idle_session_timeout": "0",  # a lock's connection is idle for as long as it is held
}

metadata = sa.MetaData()


class FreeText(sa.TypeDecorator[str]):
    """Text from a site or a visitor. PostgreSQL refuses NUL, and both refuse lone surrogates."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and printable(value)


class Problems(sa.TypeDecorator[tuple[Problem, ...]]):
    """The problems of a run or a job, as JSON. Their messages may quote a site."""

    impl = sa.JSON
    cache_ok = True

    def process_bind_param(self, value: tuple[Problem, ...] | None, dialect: sa.Dialect) -> Any:
        return [{"code": each.code, "message": printable(each.message)} for each in value or ()]

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> tuple[Problem, ...]:
        return tuple(Problem(ErrorCode(each["code"]), each["message"]) for each in value)


class Catalog:
    """Hands out transactions. The queries are functions, one module for each subject."""

    def __init__(self, environment: Environment) -> None:
        self.environment = environment
        self.shared = bool(environment.database_url)
        self.engine = _postgres(environment) if self.shared else _sqlite(environment)
        self.engine.update_execution_options(keeps_events=environment.keeps_events)
        # Checks that each write must pass first. They raise CatalogError.
        self.fences: list[Callable[[sa.Connection], None]] = []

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
            for fence in tuple(self.fences):
                fence(connection)
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _explained(self) -> Iterator[None]:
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
    path = environment.folder() / SQLITE_FILE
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
        # Ids are hashes, so each batch touches pages all over the indexes. Copying those from the
        # log less often, at 64 MB, copies each once.
        connection.execute("PRAGMA wal_autocheckpoint = 16000")
        connection.execute("PRAGMA journal_size_limit = 67108864")

    return engine


def _postgres(environment: Environment) -> sa.Engine:
    example = "Write it as postgresql://user:password@host/database."
    try:
        url = sa.make_url(environment.database_url)
    except (ArgumentError, ValueError):
        raise ConfigError(f"SITESEARCH_DATABASE_URL is not a URL. {example}") from None
    if "@" in f"{url.host}{url.database}":  # so the rest of the password would be shown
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
            "FROM pg_settings WHERE name = ANY(%s)",  # those that this version has
            (json.dumps(_SERVER_SETTINGS), list(_SERVER_SETTINGS)),
        )
        connection.commit()

    return engine
