"""The crawled pages that a site leaves behind when its scheme or its www changes."""

import time
from collections.abc import Sequence

import sqlalchemy as sa

from sitesearch.catalog.sites import seeds, sites
from sitesearch.catalog.urls import pages, pending, staged_changes
from sitesearch.catalog.urls.pages import UrlVerdict
from sitesearch.model import address
from sitesearch.model.document import page_id
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Reason
from sitesearch.policy.decider import Risk


def crawled_elsewhere(connection: sa.Connection, site_id: int, origin: str) -> list[UrlVerdict]:
    """List the site's crawled URLs that have another origin than this."""
    rows = pages.crawl_verdicts(connection, site_id)
    return [row for row in rows if not row.url.startswith(f"{origin}/")]


def forget_moved(
    connection: sa.Connection, site_id: int, origin: str, run_id: int
) -> list[PageRecord]:
    """Delete and return the pages that have stopped answering at their twin of this origin.

    A page has moved if its path answers well at `origin`, with the same title. Kept as a failing
    page, it would stay in search results for a week, with its new address as its duplicate.
    """
    sites.lock_row(connection, site_id)
    staged = {each.url: each.risk for each in staged_changes.of_run(connection, site_id, run_id)}
    column = pages.pages.c
    is_failing = column.site_id == site_id, column.eligible, column.failure != ""
    failing = set(connection.scalars(sa.select(column.url).where(*is_failing)))
    lost = {*failing, *(url for url, risk in staged.items() if risk is Risk.REMOVAL)}
    twins = {url: origin + address.split(url)[1] for url in lost if address.split(url)[0] != origin}
    found = pages.find(connection, site_id, {*twins, *twins.values()})
    moved = [
        old
        for url, twin in twins.items()
        if (old := found.get(url)) and old.eligible and not old.imported
        if (new := found.get(twin)) and new.eligible and new.title == old.title
        if twin not in failing and twin not in staged
    ]
    if moved:
        _forget(connection, site_id, moved)
    return moved


def forget_others(connection: sa.Connection, site_id: int, origin: str) -> None:
    """Delete the crawled pages of other origins, and the sitemaps and feeds that led to them."""
    sites.lock_row(connection, site_id)
    _forget(connection, site_id, crawled_elsewhere(connection, site_id, origin))
    seeds.delete_unseen(connection, site_id, time.time())


def _forget(
    connection: sa.Connection, site_id: int, rows: Sequence[UrlVerdict | PageRecord]
) -> None:
    indexed = [page_id(row.url) for row in rows if row.reason is Reason.INDEXED]
    pending.add_pages(connection, site_id, indexed)
    staged_changes.drop(connection, site_id, (row.url for row in rows))
    pages.delete(connection, site_id, (page_id(row.url) for row in rows))
    sites.increment_revision(connection, site_id)
