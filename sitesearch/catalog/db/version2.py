"""The migration from schema version 1 to 2.

Version 2 renames tables, columns and the keys of packed records, stores the problems of runs and
jobs with their codes, and lets a site remember the Scrapy settings module that crawls it.
"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import batches

if TYPE_CHECKING:
    from alembic.operations import Operations

_TABLES = {
    "inbound": "backlinks",
    "listings": "seed_entries",
    "proposals": "staged_changes",
    "sources": "seed_files",
}
_COLUMNS = {
    "contents": {"outline": "parse_data"},
    "jobs": {"error": "output"},
    "pages": {"likeness": "soft_error_hash", "recipe": "extraction_hash"},
    "runs": {"tally": "counts"},
    "sites": {
        "folded_revision": "deduplicated_revision",
        "surveyed_revision": "analysed_revision",
    },
    "staged_changes": {
        "likeness": "soft_error_hash",
        "old_likeness": "old_soft_error_hash",
        "observation": "fetch_result",
    },
}
_HOLD = re.compile(r"(The guard holds .*\n.*sitesearch confirm .*)")


def upgrade(operations: "Operations") -> None:
    connection = operations.get_bind()
    for old, new in _TABLES.items():
        operations.rename_table(old, new)
    for table, columns in _COLUMNS.items():
        for old, new in columns.items():
            operations.alter_column(table, old, new_column_name=new)
    operations.add_column(
        "sites", sa.Column("settings_module", sa.Text, nullable=False, server_default="")
    )
    for table, text in (("runs", "message"), ("jobs", "output")):
        operations.add_column(
            table, sa.Column("problems", sa.JSON, nullable=False, server_default="[]")
        )
        _fill_problems(connection, table, text)
    with operations.batch_alter_table("runs", recreate="never") as runs:
        runs.drop_column("message")
    _repack(connection, "staged_changes", "fetch_result", ("site_id", "id"), _upgrade_fetch_result)
    _repack(connection, "events", "body", ("id",), _upgrade_event)


def _problems(message: str) -> list[dict[str, str]]:
    """Version 1 kept only a message. Of its parts, the console must still tell a hold apart."""
    return [
        {"code": "changes-held" if _HOLD.fullmatch(part) else "other", "message": part.strip()}
        for part in _HOLD.split(message)
        if part.strip()
    ]


def _fill_problems(connection: sa.Connection, name: str, text: str) -> None:
    keys = ("id",) if name == "runs" else ("site_id", "kind")
    table = sa.table(name, *map(sa.column, (*keys, text)), sa.column("problems", sa.JSON))
    query = sa.select(table.c[text], *(table.c[key] for key in keys)).where(table.c[text] != "")
    for message, *values in connection.execute(query).all():
        row = (table.c[key] == value for key, value in zip(keys, values, strict=True))
        connection.execute(table.update().where(*row).values(problems=_problems(message)))


def _repack(
    connection: sa.Connection,
    name: str,
    column: str,
    keys: tuple[str, ...],
    change: Callable[[dict[str, Any]], bool],
) -> None:
    """Apply `change` to each MessagePack record of a column. It returns whether it changed any."""
    table = sa.table(name, *map(sa.column, keys), sa.column(column, sa.LargeBinary))
    key = sa.tuple_(*(table.c[each] for each in keys))
    for batch in batches(connection.execute(sa.select(*key.clauses)).all(), 200):
        query = sa.select(table.c[column], *key.clauses).where(key.in_([*map(tuple, batch)]))
        for packed, *values in connection.execute(query).all():
            if change(record := msgspec.msgpack.decode(packed)):
                update = table.update().where(key == tuple(values))
                connection.execute(update.values({column: msgspec.msgpack.encode(record)}))


def _upgrade_fetch_result(result: dict[str, Any]) -> bool:
    result["parse_data"] = result.pop("outline")
    result["validators"]["extraction_hash"] = result["validators"].pop("recipe")
    if content := result["content"]:
        content["soft_error_hash"] = content.pop("likeness")
    return True


def _upgrade_event(event: dict[str, Any]) -> bool:
    if run := event.get("run"):
        run["counts"], run["problems"] = run.pop("tally"), _problems(run.pop("message"))
    return bool(run)
