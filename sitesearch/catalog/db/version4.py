"""The migration from schema version 3 to 4.

Version 4 stores who may read each page, which pages are translations or versions of one page, and
the dates that feeds, sitemaps and headers give.
"""

import json
from typing import TYPE_CHECKING

import sqlalchemy as sa

if TYPE_CHECKING:
    from alembic.operations import Operations

_CREDENTIALS = ("auth", "headers", "cookies", "signature_agent")
_NOT_COMPARED = "It has not been compared with what a visitor with no credentials gets yet."


def upgrade(operations: "Operations") -> None:
    for table, names in {
        "pages": ("language", "version", "translation_key", "groups", "private_reason"),
        "backlinks": ("audience",),
        "page_passages": ("audience",),
        "seed_entries": ("published", "updated"),
    }.items():
        for name in names:
            column = sa.Column(name, sa.Text, nullable=False, server_default="")
            operations.add_column(table, column)
    _add_page_table(operations, "variants", "variant")
    _add_page_table(operations, "server_dates", "published", "modified", "digest")
    _protect_pages(operations.get_bind())


def _add_page_table(operations: "Operations", table: str, *columns: str) -> None:
    operations.create_table(
        table,
        sa.Column("site_id", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in columns),
        sa.ForeignKeyConstraint(
            ["site_id", "id"], ["pages.site_id", "pages.id"], ondelete="CASCADE"
        ),
    )


def _protect_pages(connection: sa.Connection) -> None:
    """Make private what was crawled with credentials, and put every site's token in doubt.

    A token that was ever rotated has certainly been shown.
    """
    hide = "UPDATE pages SET private_reason = :reason WHERE site_id = :id AND NOT imported"
    note = "INSERT INTO installation (name, value) VALUES (:name, '') ON CONFLICT DO NOTHING"
    names = set(connection.scalars(sa.text("SELECT name FROM installation")))
    sites = connection.execute(sa.text('SELECT id, "key", settings, scheduled FROM sites')).all()
    for site_id, key, settings, is_scheduled in sites:
        if any(map(json.loads(settings).get, _CREDENTIALS)):
            hidden = connection.execute(sa.text(hide), {"reason": _NOT_COMPARED, "id": site_id})
            if hidden.rowcount and is_scheduled:
                _request_crawl(connection, site_id)
        host = key.partition("/")[0]
        name = f"token shown {host}" if f"token {host}" in names else f"token in doubt {key}"
        connection.execute(sa.text(note), {"name": name})
    # Who may read a page also bears on its site's duplicates and link texts.
    connection.execute(sa.text("UPDATE sites SET revision = revision + 1"))


def _request_crawl(connection: sa.Connection, site_id: int) -> None:
    """Have every page compared now, or the public ones would be missing from search for days."""
    request = (
        "INSERT INTO jobs (site_id, kind, state, id, node, requested, stopping, queued_at, sent_at,"
        " ended_at, not_before, failures, problems, output)"
        " VALUES (:id, 'site', 'idle', '', '', true, false, 0, 0, 0, 0, 0, '[]', '')"
        " ON CONFLICT (site_id, kind) DO UPDATE SET requested = true"
    )
    for statement in (request, "UPDATE runs SET resumable = false WHERE site_id = :id"):
        connection.execute(sa.text(statement), {"id": site_id})
