"""The migration from schema version 4 to 5.

Version 5 can look up the pages that point to a given page.
"""

from typing import TYPE_CHECKING

import sqlalchemy as sa

if TYPE_CHECKING:
    from alembic.operations import Operations


def upgrade(operations: "Operations") -> None:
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
