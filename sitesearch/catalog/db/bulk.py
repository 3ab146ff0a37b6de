"""Running a statement for many rows or values at once.

On SQLite, SQLAlchemy's work on each parameter takes longer than the statement itself. These
functions avoid most of it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import chain
from operator import itemgetter
from typing import Any

import sqlalchemy as sa
from sqlalchemy.sql.compiler import SQLCompiler

_MIN_ROWS = 20


def is_in(
    connection: sa.Connection, column: sa.ColumnElement[str], values: Iterable[str]
) -> sa.ColumnElement[bool]:
    """Return the condition that a text column has one of a batch of values."""
    if connection.dialect.name != "sqlite":
        return column.in_(list(values))
    listed = sa.func.json_each(json.dumps(list(values))).table_valued("value")
    return column.in_(sa.select(listed.c.value))


def execute_many(
    connection: sa.Connection, statement: sa.Insert | sa.Delete, rows: Sequence[Mapping[str, Any]]
) -> None:
    """Run a statement once for each row of parameters.

    It is compiled only once if the caller passes the same object each time.
    """
    if connection.dialect.name == "sqlite" and len(rows) >= _MIN_ROWS:
        compiled = _compile(statement, connection.dialect, tuple(rows[0]))
        names = compiled.positiontup or []
        if rows[0].keys() >= set(names):  # otherwise SQLAlchemy must fill in defaults
            columns = [_converted(compiled, name, map(itemgetter(name), rows)) for name in names]
            connection.exec_driver_sql(compiled.string, list(zip(*columns, strict=True)))
            return
    if rows:
        connection.execute(statement, rows)


def execute_with_values(connection: sa.Connection, sql: str, rows: Sequence[Sequence[Any]]) -> int:
    """Run SQL once, with a batch of rows in the place of `{values}`. Returns its row count.

    Both databases name their columns column1, column2 and so on. SQLite's driver gives up Python's
    global lock around each run of a statement, and a run for each row would keep interrupting the
    crawl's thread.
    """
    if not rows:
        return 0
    placeholder = "?" if connection.dialect.paramstyle == "qmark" else "%s"
    row = f"({', '.join([placeholder] * len(rows[0]))})"
    statement = sql.format(values=f"VALUES {', '.join([row] * len(rows))}")
    return connection.exec_driver_sql(statement, tuple(chain.from_iterable(rows))).rowcount


@lru_cache(maxsize=100)
def _compile(
    statement: sa.Insert | sa.Delete, dialect: sa.Dialect, names: tuple[str, ...]
) -> SQLCompiler:
    return statement.compile(dialect=dialect, column_keys=list(names), for_executemany=True)


def _converted(compiled: SQLCompiler, name: str, values: Iterable[Any]) -> Iterable[Any]:
    """Convert one parameter's values for the driver, and each distinct one only once."""
    column_type = compiled.binds[name].type.dialect_impl(compiled.dialect)
    if (convert := column_type.bind_processor(compiled.dialect)) is None:
        return values
    return map(cache(convert) if column_type.hashable else convert, values)
