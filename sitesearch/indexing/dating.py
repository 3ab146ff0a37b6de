"""Giving a site's pages the dates that its feeds, sitemaps and headers state."""

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls import pages, pending, server_dates
from sitesearch.model.verdict import Reason
from sitesearch.policy.dating import ServerDates, SiteDates

BATCH = 1000


def date_pages(catalog: Catalog, site_id: int) -> None:
    """Store the trusted dates that have changed, and mark their pages as pending."""
    with catalog.read() as connection:
        site_dates = SiteDates(
            server_dates.headers(connection, site_id),
            server_dates.dated_entries(connection, site_id),
        )
    after = ""
    while True:
        with catalog.read() as connection:
            rows = server_dates.pages_after(connection, site_id, after, BATCH)
        if not rows:
            return
        after = rows[-1][0].id
        if changed := {
            page.id: dates for page, old in rows if (dates := site_dates.of(page, old)) != old
        }:
            _save(catalog, site_id, changed)


def _save(catalog: Catalog, site_id: int, dates: dict[str, ServerDates]) -> None:
    with catalog.write() as connection:
        sites.lock_row(connection, site_id)
        records = pages.with_ids(connection, site_id, dates)  # another run may have deleted some
        server_dates.save(connection, site_id, {page.id: dates[page.id] for page in records})
        indexed = [page.id for page in records if page.reason is Reason.INDEXED]
        pending.add_pages(connection, site_id, indexed)
