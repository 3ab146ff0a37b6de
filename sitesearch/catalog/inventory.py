"""A site's pages together with who links to them and what lists them, for reports."""

from collections.abc import Iterator

import sqlalchemy as sa
from msgspec import Struct

from sitesearch.catalog.inbound import decode, inbound
from sitesearch.catalog.listings import listings
from sitesearch.catalog.pages import KNOWN, as_known, pages
from sitesearch.model.observation import Known
from sitesearch.model.verdict import Reason


class Item(Struct, frozen=True):
    page: Known
    referrers: tuple[str, ...]  # the first few
    sitemap: str  # that lists it


def items(
    connection: sa.Connection,
    site_id: int,
    reason: Reason | None = None,
    *,
    containing: str = "",
    offset: int = 0,
    limit: int | None = None,
) -> Iterator[Item]:
    """In the order of their URLs."""
    listed = sa.and_(
        listings.c.site_id == site_id, listings.c.id == pages.c.id, listings.c.kind == "sitemap"
    )
    query = (
        sa.select(*KNOWN, inbound.c.referrers, listings.c.source)
        .select_from(pages.outerjoin(inbound).outerjoin(listings, listed))
        .where(
            pages.c.site_id == site_id, sa.true() if reason is None else pages.c.reason == reason
        )
        .order_by(pages.c.url)
        .offset(offset)
        .limit(limit)
    )
    if containing:
        query = query.where(pages.c.url.icontains(containing, autoescape=True))
    for row in connection.execute(query.execution_options(yield_per=1000)):
        yield Item(as_known(row), decode(row.referrers), row.source or "")
