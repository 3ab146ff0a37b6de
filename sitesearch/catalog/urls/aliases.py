"""Where an address leads that is not indexed, because it redirects or repeats another page."""

from collections.abc import Sequence

import sqlalchemy as sa

from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.sites.sites import sites
from sitesearch.catalog.urls.pages import pages
from sitesearch.model.access import MEMBERS, Audience, may_read
from sitesearch.model.document import page_id
from sitesearch.model.verdict import Reason

_ALIASES = (Reason.REDIRECT, Reason.DUPLICATE, Reason.CANONICAL)


def target_of(
    connection: sa.Connection, collection: str, urls: Sequence[str], groups: frozenset[str]
) -> str | None:
    """Return where the first of these addresses leads that these groups may know of."""
    places = {page_id(url): place for place, url in enumerate(urls)}
    query = sa.select(pages).join(sites, sites.c.id == pages.c.site_id)
    query = query.where(sites.c.collection == collection, pages.c.id.in_(places))
    rows = connection.execute(query.where(pages.c.reason.in_(_ALIASES), pages.c.target != ""))
    for row in sorted(rows, key=lambda row: places[row.id]):
        if may_read(groups, _audience(connection, row)):
            return str(row.target)
    return None


def _audience(connection: sa.Connection, row: sa.Row[tuple[object, ...]]) -> Audience:
    rules = access_rules(connection, row.site_id)
    if audience := rules.of(row).audience:
        return audience
    if row.eligible or rules.site.access == "public":
        return ""
    # Only a page with content is compared with what a visitor gets. So where the crawl is let in as
    # a member, any other address may be one that members alone know.
    has_private = sa.exists().where(pages.c.site_id == row.site_id, pages.c.private_reason != "")
    return (
        MEMBERS if rules.site.has_credentials or connection.scalar(sa.select(has_private)) else ""
    )
