"""The packed content that was extracted from each page. A rebuild needs nothing else."""

from collections.abc import Iterable, Iterator

import sqlalchemy as sa

from sitesearch.catalog.db.bulk import is_in
from sitesearch.catalog.db.database import batches, store
from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls.pages import RECORD_COLUMNS, as_record, crawled, page_table, pages
from sitesearch.extract.packing import unpack_parse_data
from sitesearch.model.document import page_id
from sitesearch.model.fetch import PageRecord, StartPage
from sitesearch.model.verdict import Reason

contents = page_table(
    "contents",
    sa.Column("parse_data", sa.LargeBinary, nullable=False),
    sa.Column("links", sa.LargeBinary),  # NULL if the links may not be followed
    sa.Column("page", sa.LargeBinary),  # NULL if the text may not be indexed
)


def save(
    connection: sa.Connection, site_id: int, rows: dict[str, tuple[bytes, bytes, bytes]]
) -> None:
    """Store the packed parse data, links and page that `rows` holds for each page id."""
    values = [
        {
            "site_id": site_id,
            "id": id,
            "parse_data": parse_data,
            "links": links or None,
            "page": page or None,
        }
        for id, (parse_data, links, page) in rows.items()
    ]
    store(connection, contents, values)


def delete(connection: sa.Connection, site_id: int, ids: Iterable[str]) -> None:
    for batch in batches(ids):
        rows = contents.c.site_id == site_id, contents.c.id.in_(batch)
        connection.execute(contents.delete().where(*rows))


def records_with_parse_data(
    connection: sa.Connection, site_id: int, urls: Iterable[str]
) -> dict[str, tuple[PageRecord, bytes | None]]:
    """Return the page record and packed parse data of each URL that has a record."""
    query = sa.select(*RECORD_COLUMNS, contents.c.parse_data).select_from(pages.outerjoin(contents))
    query = query.where(pages.c.site_id == site_id)
    query = query.where(is_in(connection, pages.c.id, map(page_id, urls)))
    rows = ((as_record(row), row[-1]) for row in connection.execute(query).all())
    return {record.url: (record, parse_data) for record, parse_data in rows}


def packed_page(connection: sa.Connection, site_id: int, id: str) -> bytes | None:
    row = contents.c.site_id == site_id, contents.c.id == id
    packed: bytes | None = connection.scalar(sa.select(contents.c.page).where(*row))
    return packed


def usual_start_page(connection: sa.Connection, site: sites.StoredSite) -> StartPage | None:
    """Describe the start page as the last good full crawl saw it, or else as it is stored."""
    if remembered := sites.start_page(connection, site.id):
        return remembered
    for record, packed in records_with_parse_data(connection, site.id, site.scope.starts).values():
        if record.eligible and packed:
            return StartPage(
                url=record.url,
                title=record.title,
                soft_error_hash=record.soft_error_hash,
                links=unpack_parse_data(packed).links,
            )
    return None


def sample(connection: sa.Connection, site_id: int, size: int) -> list[bytes]:
    """Return packed pages from which to learn the site's template.

    They are chosen by the hash of their URL, so the order of fetching plays no part.
    """
    query = sa.select(contents.c.page).join(pages).where(*crawled(site_id))
    return list(connection.scalars(query.order_by(pages.c.id).limit(size)))


def with_outdated_template(
    connection: sa.Connection, site_id: int, template_digest: str, after: str, limit: int
) -> list[tuple[str, Reason, str, bytes]]:
    """List the next pages whose fingerprint was taken under another template.

    Each row holds the page's id, reason, fingerprint and packed content.
    """
    query = sa.select(pages.c.id, pages.c.reason, pages.c.fingerprint, contents.c.page)
    query = query.join(contents).where(
        *crawled(site_id), pages.c.template_digest != template_digest, pages.c.id > after
    )
    return [tuple(row) for row in connection.execute(query.order_by(pages.c.id).limit(limit))]


def all_links(connection: sa.Connection, site_id: int) -> Iterator[tuple[str, bytes]]:
    """Yield each page's URL and packed links, in the order of the ids."""
    query = sa.select(pages.c.url, contents.c.links).join(contents).order_by(pages.c.id)
    query = query.where(pages.c.site_id == site_id, contents.c.links.is_not(None))
    return (tuple(row) for row in connection.execute(query.execution_options(yield_per=200)))


def unmatched_selectors(
    connection: sa.Connection, site_id: int, extraction_hash: str
) -> list[tuple[str, str]]:
    """List the selectors that match in none of the HTML pages that were read with them."""
    query = sa.select(contents.c.parse_data).join(pages)
    query = query.where(pages.c.site_id == site_id, pages.c.extraction_hash == extraction_hash)
    left: set[tuple[str, str]] | None = None
    with connection.scalars(query.execution_options(yield_per=200)) as rows:
        for packed in rows:
            if (in_page := unpack_parse_data(packed).unmatched_selectors) is not None:
                left = set(in_page) if left is None else left.intersection(in_page)
                if not left:
                    break
    return sorted(left or ())
