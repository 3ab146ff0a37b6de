"""Which of a site's indexed pages are private."""

from collections.abc import Iterator

import sqlalchemy as sa

from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls.pages import pages
from sitesearch.model.verdict import Reason
from sitesearch.policy.access import Access, AccessRules


def of_site(connection: sa.Connection, site_id: int) -> Iterator[tuple[str, Access]]:
    """Yield the URL of each private page in order, with who may read it and why."""
    if (settings := sites.settings_of(connection, site_id)) is None:
        return
    query = sa.select(*pages.c["url", "imported", "groups", "private_reason"])
    query = query.filter_by(site_id=site_id, reason=Reason.INDEXED).order_by(pages.c.url)
    if not (settings.groups or settings.access == "members" or settings.has_credentials):
        query = query.where((pages.c.groups != "") | (pages.c.private_reason != ""))
    rules = AccessRules(settings)
    for row in connection.execute(query.execution_options(yield_per=2000)):
        if (access := rules.of(row)).audience:
            yield row.url, access
