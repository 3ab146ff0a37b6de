"""The migration steps that lead from each schema version to the next."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import sqlalchemy as sa

from sitesearch.catalog.db import version2, version3, version4, version5

if TYPE_CHECKING:
    from alembic.operations import Operations

Step = Callable[["Operations"], None]

# Version 1 is the first. STEPS[0] leads from it to version 2, and so on. A change to any table, or
# to the meaning of a stored record, adds a step here and a sample in tests/catalog/releases.
STEPS: list[Step] = [version2.upgrade, version3.upgrade, version4.upgrade, version5.upgrade]


def newest_version() -> int:
    return len(STEPS) + 1


def migrate(connection: sa.Connection, steps: Sequence[Step]) -> None:
    """Run migration steps in the caller's transaction.

    Alembic's own runner is not used, because it needs a folder of scripts, and an egg deployed to
    Scrapyd has no folders.
    """
    from alembic.migration import MigrationContext
    from alembic.operations import Operations

    operations = Operations(MigrationContext.configure(connection))
    for step in steps:
        step(operations)
