"""Which of a site's indexed pages are private."""

from collections.abc import Iterator

import sqlalchemy as sa

from sitesearch.catalog.db.bulk import is_in
from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.urls.pages import pages
from sitesearch.model.access import groups_in
from sitesearch.model.document import page_id
from sitesearch.model.verdict import Reason
from sitesearch.policy.access import Access


def of_site(connection: sa.Connection, site_id: int) -> Iterator[tuple[str, Access]]:
    """Yield the URL of each private page in order, with who may read it and why."""
    rules = access_rules(connection, site_id)
    query = sa.select(*pages.c["url", "canonical", "imported", "groups", "private_reason"])
    query = query.filter_by(site_id=site_id, reason=Reason.INDEXED).order_by(pages.c.url)
    if not rules.hides_by_settings:
        query = query.where((pages.c.groups != "") | (pages.c.private_reason != ""))
    for row in connection.execute(query.execution_options(yield_per=2000)):
        if (access := rules.of(row)).audience:
            yield row.url, access


def own_groups(connection: sa.Connection, urls: list[str]) -> dict[str, tuple[str, ...]]:
    """Return the groups that a pipeline or an import has given to any of one batch of URLs."""
    query = sa.select(pages.c.url, pages.c.groups).where(
        is_in(connection, pages.c.id, map(page_id, urls)), pages.c.groups != ""
    )
    return {url: groups_in(groups) for url, groups in connection.execute(query)}
