"""The migration from schema version 3 to 4.

Version 4 stores who may read each page, and which pages are translations or versions of one page.
"""

from typing import TYPE_CHECKING

import sqlalchemy as sa

if TYPE_CHECKING:
    from alembic.operations import Operations


def upgrade(operations: "Operations") -> None:
    for name in ("language", "version", "translation_key", "groups", "private_reason"):
        operations.add_column("pages", sa.Column(name, sa.Text, nullable=False, server_default=""))
    operations.create_table(
        "variants",
        sa.Column("site_id", sa.Integer, primary_key=True),
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("variant", sa.Text, nullable=False),
        sa.ForeignKeyConstraint(
            ["site_id", "id"], ["pages.site_id", "pages.id"], ondelete="CASCADE"
        ),
    )
