"""Counts for many sites or collections at once, for the lists that show them side by side."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from sitesearch.catalog.sites.sites import sites
from sitesearch.catalog.urls.pages import pages
from sitesearch.catalog.urls.staged_changes import staged_changes
from sitesearch.model.verdict import Reason


def sites_by_collection(connection: sa.Connection) -> Counter[str]:
    """Count the sites of each collection."""
    return _count(connection, sites.c.collection)


def indexed_by_site(connection: sa.Connection, site_ids: Sequence[int]) -> Counter[int]:
    """Count the indexed pages of each of these sites."""
    chosen = pages.c.site_id.in_(site_ids), pages.c.reason == Reason.INDEXED
    return _count(connection, pages.c.site_id, *chosen)


def indexed_in_collection(connection: sa.Connection, collection: str) -> int:
    """Count a collection's indexed pages. One that nested sites share counts once."""
    query = sa.select(sa.func.count(pages.c.id.distinct())).select_from(pages.join(sites))
    chosen = sites.c.collection == collection, pages.c.reason == Reason.INDEXED
    return connection.scalar(query.where(*chosen)) or 0


def held_by_site(connection: sa.Connection) -> Counter[int]:
    """Count, for each site, the changes that the guard holds."""
    return _count(connection, staged_changes.c.site_id, staged_changes.c.held)


def held_by_run(connection: sa.Connection) -> Counter[int]:
    """Count the held changes by the run that staged them last."""
    return _count(connection, staged_changes.c.run_id, staged_changes.c.held)


def _count(
    connection: sa.Connection, column: sa.Column[Any], *conditions: sa.ColumnElement[bool]
) -> Counter[Any]:
    query = sa.select(column, sa.func.count()).where(*conditions).group_by(column)
    return Counter({row[0]: row[1] for row in connection.execute(query)})
