"""Copying every row from one catalog to another, whichever database each is in."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.access.installation import installation
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.schema import all_tables
from sitesearch.model.errors import CatalogError

_BATCH = 200
_sqlite_sequence = sa.table("sqlite_sequence", sa.column("name"), sa.column("seq"))


@contextmanager
def snapshot(catalog: Catalog) -> Iterator[sa.Connection]:
    """Give a connection that sees the catalog as it is at one moment, while writers go on."""
    with catalog.read() as connection:
        if catalog.shared:
            connection.execution_options(isolation_level="REPEATABLE READ")
        else:
            connection.exec_driver_sql("BEGIN")
        yield connection


def is_empty(connection: sa.Connection) -> bool:
    """Whether the catalog has only been opened, and holds no data yet."""
    tables = (table for table in all_tables().sorted_tables if table is not installation)
    return not any(connection.execute(table.select().limit(1)).first() for table in tables)


def transfer(source: sa.Connection, target: sa.Connection) -> int:
    """Replace the target's rows with the source's, verify them, and return their number.

    All of it happens in the target's transaction, so a failure leaves the target as it was.
    """
    tables, total = all_tables().sorted_tables, 0
    for table in reversed(tables):
        target.execute(table.delete())
    for table in tables:
        sent = 0
        for rows in _batches(source, table):
            target.execute(table.insert(), [row._asdict() for row in rows])
            sent += _checksum(rows)
            total += len(rows)
        if sum(map(_checksum, _batches(target, table))) != sent:
            raise CatalogError(
                f"The copy of the table {table.name} differs from the original, so it was undone. "
                "Please report this."
            )
        if (column := table.autoincrement_column) is not None:
            _set_last_id(target, column, _last_id(source, column))
    return total


def _batches(connection: sa.Connection, table: sa.Table) -> Iterator[Sequence[sa.Row[Any]]]:
    return connection.execute(table.select().execution_options(yield_per=_BATCH)).partitions()


def _checksum(rows: Sequence[sa.Row[Any]]) -> int:
    """Sum the rows' hashes, so that the order in which a database gives them plays no part."""
    encoded = (msgspec.msgpack.encode(tuple(row), order="sorted") for row in rows)
    return sum(int.from_bytes(hashlib.sha256(row).digest()) for row in encoded)


def _last_id(connection: sa.Connection, column: sa.Column[int]) -> int:
    """Return the highest id ever assigned, since a deleted row's id must not be used again."""
    from_sequence: sa.Select[Any]
    if connection.dialect.name == "sqlite":
        from_sequence = sa.select(_sqlite_sequence.c.seq).filter_by(name=column.table.name)
    else:
        from_sequence = sa.select(sa.func.pg_sequence_last_value(_sequence(column)))
    return max(
        connection.scalar(query) or 0 for query in (from_sequence, sa.select(sa.func.max(column)))
    )


def _set_last_id(connection: sa.Connection, column: sa.Column[int], value: int) -> None:
    # The sequence is never lowered, because PostgreSQL would not undo that if the transaction
    # failed.
    if not (value := max(value, _last_id(connection, column))):
        return
    if connection.dialect.name == "sqlite":
        connection.execute(_sqlite_sequence.delete().filter_by(name=column.table.name))
        connection.execute(_sqlite_sequence.insert().values(name=column.table.name, seq=value))
    else:
        connection.execute(sa.select(sa.func.setval(_sequence(column), value)))


def _sequence(column: sa.Column[int]) -> sa.Function[Any]:
    return sa.func.pg_get_serial_sequence(column.table.name, column.name)
