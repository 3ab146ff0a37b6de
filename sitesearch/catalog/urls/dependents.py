"""Whether imported changes bear on other pages, so that their site needs deduplicating again.

Deduplication reads every page of a site, but a CMS sends one document at a time. An imported page
is never a duplicate or a variant, so its change matters only to the pages that depend on it.
"""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from sitesearch.catalog.db.bulk import is_in
from sitesearch.catalog.db.database import batches
from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.urls.backlinks import backlinks
from sitesearch.catalog.urls.pages import HAS_OTHER_CANONICAL, HAS_TARGET, pages
from sitesearch.catalog.urls.variants import variants
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Reason


def affect_other_pages(
    connection: sa.Connection, site_id: int, changes: Sequence[tuple[PageRecord | None, PageRecord]]
) -> bool:
    """Tell whether imported changes, each an old record and the stored one, affect other pages.

    What depends only on how many pages have some trait, such as whether a date is trusted, is left
    to the next crawl.
    """
    rules = access_rules(connection, site_id)
    edited, replaced, with_new_readers = [], [], []
    for old, new in changes:
        has_new_readers = old and rules.of(old).audience != rules.of(new).audience
        if old and old.eligible and new.eligible and has_new_readers:
            with_new_readers.append(new)
        if old and not has_new_readers and _role(old) == _role(new):
            edited.append(new.url)
        else:
            replaced.append(new)
    return (
        any(row.reason is Reason.DUPLICATE for row in _targeting(connection, site_id, edited))
        or _any_row(connection, backlinks, site_id, with_new_readers)
        or _any_row(connection, variants, site_id, replaced)
        or _is_named(connection, site_id, {page.url for page in replaced})
    )


def _role(page: PageRecord) -> object:
    """What deduplication makes of a page, apart from its text."""
    return page.reason, page.language, page.canonical or page.url


def _is_named(connection: sa.Connection, site_id: int, urls: set[str]) -> bool:
    """Whether a page is a duplicate of one of these, or its canonical link leads to one."""
    redirecting = urls
    while redirecting:
        rows = _targeting(connection, site_id, redirecting)
        if any(row.eligible for row in rows):
            return True
        redirecting = {row.url for row in rows if row.reason is Reason.REDIRECT} - urls
        urls = urls | redirecting
    naming = sa.select(pages.c.site_id).where(HAS_OTHER_CANONICAL)
    return any(
        site_id
        in connection.scalars(naming.where(is_in(connection, pages.c.canonical, batch))).all()
        for batch in batches(urls)
    )


def _targeting(
    connection: sa.Connection, site_id: int, urls: Iterable[str]
) -> list[sa.Row[str, Reason, bool, int]]:
    # With the site in the condition, SQLite would walk that site's pages and not use the index.
    query = sa.select(*pages.c["url", "reason", "eligible", "site_id"]).where(HAS_TARGET)
    return [
        row
        for batch in batches(urls)
        for row in connection.execute(query.where(is_in(connection, pages.c.target, batch)))
        if row.site_id == site_id
    ]


def _any_row(
    connection: sa.Connection, table: sa.Table, site_id: int, records: Sequence[PageRecord]
) -> bool:
    in_site = sa.exists().where(table.c.site_id == site_id)
    if not (records and connection.scalar(sa.select(in_site))):
        return False
    return any(
        connection.scalar(sa.select(in_site.where(is_in(connection, table.c.id, ids))))
        for ids in batches(page.id for page in records)
    )
