"""The dates that a site's feeds, sitemaps and headers give to its pages, where they are trusted."""

from collections.abc import Iterable, Iterator, Mapping

import sqlalchemy as sa
from msgspec.structs import asdict

from sitesearch.catalog.db.database import store
from sitesearch.catalog.sites.seeds import seed_entries
from sitesearch.catalog.urls.pages import crawled, page_table, pages
from sitesearch.policy.dating import DatedEntry, DatedPage, ServerDates

server_dates = page_table(
    "server_dates",
    sa.Column("published", sa.Text, nullable=False),
    sa.Column("modified", sa.Text, nullable=False),
    sa.Column("digest", sa.Text, nullable=False),
)


def headers(connection: sa.Connection, site_id: int) -> Iterable[str]:
    """Yield the Last-Modified header of each of the site's crawled pages."""
    query = sa.select(pages.c.last_modified).where(*crawled(site_id))
    return connection.scalars(query.execution_options(yield_per=2000))


def pages_after(
    connection: sa.Connection, site_id: int, after: str, limit: int
) -> list[tuple[DatedPage, ServerDates]]:
    """List the site's next crawled pages by id, each with its stored dates."""
    fields = (pages.c[name] for name in DatedPage.__struct_fields__)
    stored = (sa.func.coalesce(server_dates.c[name], "") for name in ServerDates.__struct_fields__)
    query = sa.select(*fields, *stored).select_from(pages.outerjoin(server_dates))
    query = query.where(*crawled(site_id), pages.c.id > after).order_by(pages.c.id).limit(limit)
    at = len(DatedPage.__struct_fields__)
    rows = connection.execute(query).all()
    return [(DatedPage(*row[:at]), ServerDates(*row[at:])) for row in rows]


def dated_entries(connection: sa.Connection, site_id: int) -> Iterator[DatedEntry]:
    """Yield the entries of the site's sitemaps and feeds that have a date, by URL."""
    entry = seed_entries.c
    query = sa.select(
        pages.c.url, pages.c.target, entry.kind, entry.published, entry.updated, entry.listed_at
    )
    query = query.join(seed_entries, (entry.site_id == pages.c.site_id) & (entry.id == pages.c.id))
    query = query.where(entry.site_id == site_id, (entry.published != "") | (entry.updated != ""))
    query = query.order_by(pages.c.url).execution_options(yield_per=2000)
    return (DatedEntry(*row) for row in connection.execute(query))


def save(connection: sa.Connection, site_id: int, rows: Mapping[str, ServerDates]) -> None:
    """Store pages' dates, which are given by page id."""
    values = [{"site_id": site_id, "id": id, **asdict(dates)} for id, dates in rows.items()]
    store(connection, server_dates, values)
