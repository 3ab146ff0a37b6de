"""The migration from schema version 1 to 2.

Version 2 renames tables, columns and the keys of packed records, stores the problems of runs and
jobs with their codes, and lets a site remember the Scrapy project that crawls it.
"""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import msgspec
import sqlalchemy as sa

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
    "jobs": {"error": "output", "rest_until": "not_before"},
    "pages": {"likeness": "soft_error_hash", "recipe": "extraction_hash"},
    "pings": {"stranger": "undiscovered", "streak": "backoff_level"},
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
        if connection.dialect.name == "postgresql":
            _rename_constraints(connection, old, new)
    for table, columns in _COLUMNS.items():
        for old, new in columns.items():
            operations.alter_column(table, old, new_column_name=new)
    operations.add_column(
        "sites", sa.Column("project", sa.Text, nullable=False, server_default="{}")
    )
    for table in ("runs", "jobs"):
        operations.add_column(
            table, sa.Column("problems", sa.JSON, nullable=False, server_default="[]")
        )
    _fill_problems_of_runs(connection)
    _fill_problems_of_jobs(connection)
    with operations.batch_alter_table("runs", recreate="never") as runs:
        runs.drop_column("message")
    _repack(connection, "staged_changes", "fetch_result", ("site_id", "id"), _upgrade_fetch_result)
    _repack(connection, "events", "body", ("id",), _upgrade_event)


def _rename_constraints(connection: sa.Connection, old: str, new: str) -> None:
    """Give a renamed table's keys the names that they have in a new catalog.

    PostgreSQL names a constraint after its table, and keeps that name when the table is renamed.
    A later migration must find the same names in every catalog. Renaming a primary key also
    renames its index.
    """
    inspector = sa.inspect(connection)
    keys = [inspector.get_pk_constraint(new), *inspector.get_foreign_keys(new)]
    quote = connection.dialect.identifier_preparer.quote
    for name in (str(key["name"]) for key in keys):
        if name.startswith(f"{old}_"):
            renamed = new + name.removeprefix(old)
            connection.exec_driver_sql(
                f"ALTER TABLE {new} RENAME CONSTRAINT {quote(name)} TO {quote(renamed)}"
            )


def _problems(message: str) -> list[dict[str, str]]:
    """Turn a message of version 1 into problems with codes.

    Only a hold gets a code of its own, because the console must tell a hold from a failure.
    """
    return [
        {"code": "changes-held" if _HOLD.fullmatch(part) else "other", "message": part.strip()}
        for part in _HOLD.split(message)
        if part.strip()
    ]


def _fill_problems_of_runs(connection: sa.Connection) -> None:
    runs = sa.table("runs", sa.column("id"), sa.column("message"), sa.column("problems", sa.JSON))
    query = sa.select(runs.c.id, runs.c.message).where(runs.c.message != "")
    for id, message in connection.execute(query).all():
        connection.execute(runs.update().where(runs.c.id == id).values(problems=_problems(message)))


def _fill_problems_of_jobs(connection: sa.Connection) -> None:
    """Split the one text column of version 1 into a job's problems and its output.

    That column held the process's output while the job was in the state "exited". In every other
    state it held the reason why the job had failed or had to wait.
    """
    names = "site_id", "kind", "state", "output"
    jobs = sa.table("jobs", *map(sa.column, names), sa.column("problems", sa.JSON))
    query = sa.select(jobs).where(jobs.c.output != "", jobs.c.state != "exited")
    for job in connection.execute(query).all():
        update = jobs.update().where(jobs.c.site_id == job.site_id, jobs.c.kind == job.kind)
        connection.execute(update.values(problems=_problems(job.output), output=""))


def _repack(
    connection: sa.Connection,
    name: str,
    column: str,
    keys: tuple[str, ...],
    change: Callable[[dict[str, Any]], bool],
) -> None:
    """Apply `change` to each MessagePack record of a column.

    `change` edits the record in place, and returns whether it has to be stored again.
    """
    table = sa.table(name, *map(sa.column, keys), sa.column(column, sa.LargeBinary))
    key = sa.tuple_(*(table.c[each] for each in keys))
    # Each batch starts after the last key of the one before, so it is read through the index.
    query = sa.select(table.c[column], *key.clauses).order_by(*key.clauses).limit(200)
    rows = connection.execute(query).all()
    while rows:
        for packed, *values in rows:
            if change(record := msgspec.msgpack.decode(packed)):
                update = table.update().where(key == tuple(values))
                connection.execute(update.values({column: msgspec.msgpack.encode(record)}))
        rows = connection.execute(query.where(key > tuple(rows[-1][1:]))).all()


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
