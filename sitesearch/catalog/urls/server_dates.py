"""The dates that a site's feeds, sitemaps and headers give to its pages, where they are trusted."""

from collections.abc import Iterator, Mapping

import sqlalchemy as sa
from msgspec.structs import asdict

from sitesearch.catalog.db.database import store
from sitesearch.catalog.sites.seeds import seed_entries
from sitesearch.catalog.urls.pages import page_table, pages
from sitesearch.policy.dating import DatedEntry, DatedPage, ServerDates

server_dates = page_table(
    "server_dates",
    sa.Column("published", sa.Text, nullable=False),
    sa.Column("modified", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
)


def of_site(connection: sa.Connection, site_id: int) -> dict[str, ServerDates]:
    """Return the stored dates of the site's pages, by page id."""
    rows = connection.execute(server_dates.select().where(server_dates.c.site_id == site_id))
    return {id: ServerDates(*dates) for _, id, *dates in rows}


def crawled_pages(connection: sa.Connection, site_id: int) -> Iterator[DatedPage]:
    """Yield the site's eligible pages, without the imported ones."""
    query = sa.select(*(pages.c[name] for name in DatedPage.__struct_fields__))
    query = query.where(pages.c.site_id == site_id, pages.c.eligible, ~pages.c.imported)
    return (DatedPage(*row) for row in connection.execute(query))


def dated_entries(connection: sa.Connection, site_id: int) -> Iterator[DatedEntry]:
    """Yield the entries of the site's sitemaps and feeds that have a date, by URL."""
    entry = seed_entries.c
    query = sa.select(
        pages.c.url, pages.c.target, entry.kind, entry.published, entry.updated, entry.listed_at
    )
    query = query.join(seed_entries, (entry.site_id == pages.c.site_id) & (entry.id == pages.c.id))
    query = query.where(entry.site_id == site_id, (entry.published != "") | (entry.updated != ""))
    return (DatedEntry(*row) for row in connection.execute(query.order_by(pages.c.url)))


def save(connection: sa.Connection, site_id: int, rows: Mapping[str, ServerDates]) -> None:
    """Store pages' dates, which are given by page id."""
    values = [{"site_id": site_id, "id": id, **asdict(dates)} for id, dates in rows.items()]
    store(connection, server_dates, values)
