"""The crawled pages that a site leaves behind when its scheme or its www changes."""

import time

import sqlalchemy as sa

from sitesearch.catalog.sites import seeds, sites
from sitesearch.catalog.urls import pages, pending, staged_changes
from sitesearch.catalog.urls.pages import UrlVerdict
from sitesearch.model.document import page_id
from sitesearch.model.verdict import Reason


def crawled_elsewhere(connection: sa.Connection, site_id: int, origin: str) -> list[UrlVerdict]:
    """List the site's crawled URLs that have another origin than this."""
    rows = pages.crawl_verdicts(connection, site_id)
    return [row for row in rows if not row.url.startswith(f"{origin}/")]


def forget_others(connection: sa.Connection, site_id: int, origin: str) -> None:
    """Delete the crawled pages of other origins, and the sitemaps and feeds that led to them."""
    sites.lock_row(connection, site_id)
    rows = crawled_elsewhere(connection, site_id, origin)
    indexed = [page_id(row.url) for row in rows if row.reason is Reason.INDEXED]
    pending.add_pages(connection, site_id, indexed)
    staged_changes.drop(connection, site_id, (row.url for row in rows))
    pages.delete(connection, site_id, (page_id(row.url) for row in rows))
    seeds.delete_unseen(connection, site_id, time.time())
    sites.increment_revision(connection, site_id)
