"""Composing the documents that an index should hold from the pages in the catalog."""

import time
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from itertools import starmap

import sqlalchemy as sa
from msgspec import Struct

from sitesearch.catalog.db.bulk import is_in
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.urls import backlinks, variants
from sitesearch.catalog.urls.contents import contents
from sitesearch.catalog.urls.pages import pages
from sitesearch.catalog.urls.server_dates import server_dates
from sitesearch.extract.compose import compose
from sitesearch.extract.packing import digest_of, unpack_page
from sitesearch.model.access import Audience, groups_in
from sitesearch.model.document import Document, page_id
from sitesearch.model.page import Page, Template
from sitesearch.model.verdict import Reason
from sitesearch.policy.dating import with_dates


class _Source(Struct, frozen=True, gc=False):
    """A row of the queries below. Its fields are read far faster than those of SQLAlchemy's Row."""

    id: str
    site_id: int
    url: str
    canonical: str
    imported: bool
    groups: str
    private_reason: str
    digest: str
    fingerprint: str
    root: str
    texts: str | None
    audience: Audience | None
    published: str | None
    modified: str | None
    variant: str | None
    depth: int
    changed_at: float = 0
    page: bytes = b""


_NO_TEMPLATE = Template()
_DEPTH = sa.func.length(sites.sites.c.key).label("depth")  # greatest for the innermost site
_SOURCES = (
    sa.select(
        *pages.c["id", "site_id", "url", "canonical", "imported", "groups", "private_reason"],
        *pages.c["digest", "fingerprint"],
        sites.sites.c.root,
        *backlinks.backlinks.c["texts", "audience"],
        *server_dates.c["published", "modified"],
        variants.variants.c.variant,
        _DEPTH,
    )
    .select_from(
        pages.join(sites.sites)
        .outerjoin(backlinks.backlinks)
        .outerjoin(server_dates)
        .outerjoin(variants.variants)
    )
    .where(pages.c.reason == Reason.INDEXED)
)
_WITH_CONTENT = (
    _SOURCES.add_columns(pages.c.changed_at, contents.c.page)
    .join(contents, (contents.c.site_id == pages.c.site_id) & (contents.c.id == pages.c.id))
    # Where nested sites share a page, the innermost site's version comes first and is used.
    .order_by(pages.c.id, _DEPTH.desc())
)


def by_id(catalog: Catalog, collection: str, ids: list[str]) -> Iterator[tuple[str, Document]]:
    """Yield the id and document of each of these pages that belongs in the collection's index."""
    return ((id, document) for id, document, _ in with_digests(catalog, collection, ids))


def with_digests(
    catalog: Catalog, collection: str, ids: list[str]
) -> Iterator[tuple[str, Document, str]]:
    """Yield what `by_id` does, and with each document its digest as `digests` gives it."""
    with catalog.read() as connection:
        query = _WITH_CONTENT.where(
            sites.sites.c.collection == collection, is_in(connection, pages.c.id, ids)
        )
        rows = list(starmap(_Source, connection.execute(query).all()))
        site_ids = {row.site_id for row in rows}
        templates = {site_id: sites.template(connection, site_id) for site_id in site_ids}
        rules = {site_id: access_rules(connection, site_id) for site_id in site_ids}
    previous = ""
    for row in rows:
        if row.id != previous:
            audience = rules[row.site_id].of(row).audience
            yield row.id, _document(row, templates[row.site_id], audience), _digest(row, audience)
        previous = row.id


def stored_page(connection: sa.Connection, collection: str, url: str) -> Page | None:
    """Return the page from which the collection's document at this address is composed."""
    query = _WITH_CONTENT.where(sites.sites.c.collection == collection, pages.c.id == page_id(url))
    row = connection.execute(query).first()
    return unpack_page(row.page) if row else None


def digests(
    connection: sa.Connection, collection: str, *, ids: list[str] | None = None, id_prefix: str = ""
) -> dict[str, str]:
    """Return, by id, a hash of all that each document of the collection is composed from.

    No page's text is read. With `ids` or `id_prefix`, only those pages are considered.
    """
    query = _SOURCES.where(sites.sites.c.collection == collection)
    if ids is not None:
        query = query.where(pages.c.id.in_(ids))
    if id_prefix:
        query = query.where(pages.c.id >= id_prefix, pages.c.id < f"{id_prefix}g")
    found, depths, rules = {}, dict[str, int](), cache(partial(access_rules, connection))
    for row in starmap(_Source, connection.execute(query.execution_options(yield_per=2000))):
        if row.depth > depths.get(row.id, 0):
            found[row.id] = _digest(row, rules(row.site_id).of(row).audience)
            depths[row.id] = row.depth
    return found


def in_collection(
    catalog: Catalog, collection: str, site_id: int | None = None, checked_since: float = 0
) -> Iterator[Document]:
    """Yield every document of a collection.

    With `site_id`, yield only those of that site's pages that were checked since `checked_since`.
    """
    query = sa.select(pages.c.id).join(sites.sites).order_by(pages.c.id).limit(200)
    query = query.where(sites.sites.c.collection == collection, pages.c.reason == Reason.INDEXED)
    if site_id is not None:
        query = query.where(pages.c.site_id == site_id, pages.c.checked_at >= checked_since)
    after = ""
    while True:
        with catalog.read() as connection:
            ids = list(connection.scalars(query.where(pages.c.id > after)))
        if not ids:
            return
        yield from (document for _, document in by_id(catalog, collection, ids))
        after = ids[-1]


def url_of(catalog: Catalog, id: str) -> str:
    """Return a page's URL for use in a message, or the id itself if no page has it any more."""
    with catalog.read() as connection:
        return connection.scalar(sa.select(pages.c.url).where(pages.c.id == id).limit(1)) or id


@lru_cache(maxsize=1000)  # many pages are stored in the same second
def timestamp(seconds: float) -> str:
    """Format seconds since the epoch as an ISO 8601 time in UTC."""
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def _document(row: _Source, template: Template, audience: Audience) -> Document:
    page = unpack_page(row.page)
    return compose(
        page if row.imported else with_dates(page, row.published, row.modified),
        _NO_TEMPLATE if row.imported else template,
        site=row.root,
        crawled_at=timestamp(int(row.changed_at)),
        link_texts=backlinks.decode(_link_texts(row, audience)),
        groups=groups_in(audience),
        variant=variants.decode(row.variant),
    )


def _digest(row: _Source, audience: Audience) -> str:
    text = row.digest, row.fingerprint, _link_texts(row, audience) or "[]"
    dates = row.published or "", row.modified or ""
    return digest_of((row.root, text, dates, audience, row.variant))[:12]


def _link_texts(row: _Source, audience: Audience) -> str | None:
    """Link texts that were chosen for other readers must wait for the next link analysis."""
    return row.texts if row.audience == audience else None
