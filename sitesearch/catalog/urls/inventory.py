"""A site's page records joined with their backlinks and sitemaps, for reports."""

from collections.abc import Iterator

import sqlalchemy as sa
from msgspec import Struct

from sitesearch.catalog.sites.seeds import seed_entries
from sitesearch.catalog.urls.backlinks import backlinks, decode
from sitesearch.catalog.urls.pages import RECORD_COLUMNS, as_record, pages
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Reason


class InventoryRow(Struct, frozen=True):
    """A page record, with the pages and the sitemap that lead to it."""

    page: PageRecord
    referrers: tuple[str, ...]  # the first few pages that link to it
    sitemap: str  # the URL of the sitemap that lists it, if one does


def urls(connection: sa.Connection, site_id: int, reason: Reason | None = None) -> list[str]:
    """List the site's URLs in order, perhaps only those with a reason."""
    query = sa.select(pages.c.url).where(pages.c.site_id == site_id)
    if reason is not None:
        query = query.where(pages.c.reason == reason)
    return list(connection.scalars(query.order_by(pages.c.url)))


def rows(connection: sa.Connection, site_id: int) -> Iterator[InventoryRow]:
    """Yield the site's pages by URL."""
    listed = sa.and_(
        seed_entries.c.site_id == site_id,
        seed_entries.c.id == pages.c.id,
        seed_entries.c.kind == "sitemap",
    )
    query = (
        sa.select(*RECORD_COLUMNS, backlinks.c.referrers, seed_entries.c.source)
        .select_from(pages.outerjoin(backlinks).outerjoin(seed_entries, listed))
        .where(pages.c.site_id == site_id)
        .order_by(pages.c.url)
    )
    for row in connection.execute(query.execution_options(yield_per=1000)):
        yield InventoryRow(as_record(row), decode(row.referrers), row.source or "")
