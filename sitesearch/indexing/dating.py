"""Giving a site's pages the dates that its feeds, sitemaps and headers state."""

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls import pages, pending, server_dates
from sitesearch.model.verdict import Reason
from sitesearch.policy.dating import ServerDates, trusted_dates


def date_pages(catalog: Catalog, site_id: int) -> None:
    """Store the trusted dates that have changed, and mark their pages as pending."""
    with catalog.read() as connection:
        stored = server_dates.of_site(connection, site_id)
        crawled = list(server_dates.crawled_pages(connection, site_id))
        wanted = trusted_dates(crawled, server_dates.dated_entries(connection, site_id), stored)
    for ids in batches(
        id for id, dates in wanted.items() if dates != stored.get(id, ServerDates())
    ):
        with catalog.write() as connection:
            sites.lock_row(connection, site_id)
            records = pages.with_ids(connection, site_id, ids)  # another run may have deleted some
            server_dates.save(connection, site_id, {page.id: wanted[page.id] for page in records})
            indexed = [page.id for page in records if page.reason is Reason.INDEXED]
            pending.add_pages(connection, site_id, indexed)
