"""The migration from schema version 4 to 5.

Version 5 can look up the pages that point to a given page. It stores alerts, the cause of each held
change, why a ping was not fetched, when pings were last accepted or refused, and a hash of each
sitemap and feed.
"""

from typing import TYPE_CHECKING

import sqlalchemy as sa

if TYPE_CHECKING:
    from alembic.operations import Operations


def upgrade(operations: "Operations") -> None:
    _add_alerts(operations)
    _add_arrivals(operations)
    for new in (
        sa.Column("digest", sa.Text, nullable=False, server_default=""),
        sa.Column("stampless_digest", sa.Text, nullable=False, server_default=""),
        sa.Column("unfinished_since", sa.Float, nullable=False, server_default="0"),
    ):
        operations.add_column("seed_files", new)
    for table, name in {"staged_changes": "cause", "pings": "skipped"}.items():
        operations.add_column(table, sa.Column(name, sa.Text, nullable=False, server_default=""))
    for column, condition in {
        "target": "target != ''",
        "canonical": "canonical != '' AND canonical != url",
    }.items():
        operations.create_index(
            f"ix_pages_{column}",
            "pages",
            [column],
            sqlite_where=sa.text(condition),
            postgresql_where=sa.text(condition),
            postgresql_using="hash",
        )


def _add_alerts(operations: "Operations") -> None:
    texts = ("root", "kind", "text", "decision", "end_text")
    operations.create_table(
        "alerts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("site_id", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        sa.Column("subjects", sa.JSON, nullable=False),
        sa.Column("occurred_at", sa.Float, nullable=False),
        sa.Column("opened_at", sa.Float, nullable=False),
        sa.Column("ended_at", sa.Float),
        sqlite_autoincrement=True,
    )
    alert = sa.ForeignKey("alerts.id", ondelete="CASCADE")
    operations.create_table(
        "alert_deliveries",
        sa.Column("alert_id", sa.Integer, alert, primary_key=True),
        sa.Column("receiver", sa.Text, primary_key=True),
        sa.Column("has_end", sa.Boolean, nullable=False),
    )


def _add_arrivals(operations: "Operations") -> None:
    collection = sa.ForeignKey("collections.name", ondelete="CASCADE")
    operations.create_table(
        "arrivals",
        sa.Column("collection", sa.Text, collection, primary_key=True),
        sa.Column("site_id", sa.Integer, primary_key=True),
        sa.Column("source", sa.Text, primary_key=True),
        sa.Column("accepted_at", sa.Float, nullable=False),
        sa.Column("refused_at", sa.Float, nullable=False),
        sa.Column("refusal", sa.Text, nullable=False),
    )
    operations.execute(
        "INSERT INTO arrivals SELECT collection, site_id, source, max(pinged_at), 0, '' "
        "FROM pings JOIN sites ON sites.id = site_id WHERE source != 'owner' "
        "GROUP BY collection, site_id, source"
    )
