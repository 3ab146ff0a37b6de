"""The migration from schema version 4 to 5.

Version 5 can look up the pages that point to a given page, and stores alerts.
"""

from typing import TYPE_CHECKING

import sqlalchemy as sa

if TYPE_CHECKING:
    from alembic.operations import Operations


def upgrade(operations: "Operations") -> None:
    _add_alerts(operations)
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
