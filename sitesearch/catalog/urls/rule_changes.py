"""Applying a site's new path rules to its stored pages, with no crawl."""

import time
from collections.abc import Callable

import sqlalchemy as sa
from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.scheduling.pings import OWNER, PingedPage
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import Verdict
from sitesearch.policy.rules import PathRules


def excluded_pages(
    connection: sa.Connection, site_id: int, check: Callable[[str], Verdict | None]
) -> dict[str, Verdict]:
    """Return, by URL, the verdict on each crawled page with content that `check` keeps out."""
    urls = pages.with_content(connection, site_id)
    return {url: verdict for url in urls if (verdict := check(url))}


def remove_excluded(catalog: Catalog, connection: sa.Connection, site: StoredSite) -> None:
    """Remove the crawled pages that the site's rules keep out."""
    writer, now = PageWriter(catalog, site), time.time()
    excluded = excluded_pages(connection, site.id, PathRules(site.settings).before_index)
    removals = (FetchResult(url=url, verdict=verdict, at=now) for url, verdict in excluded.items())
    for batch in batches(removals):
        writer.record_in(connection, batch, guarded=False)


def queue_readmitted(connection: sa.Connection, site: StoredSite) -> None:
    """Queue the pages that an earlier rule removed and the new ones allow, as after a typo."""
    rules, now = PathRules(site.settings), time.time()
    urls = [
        url for url in pages.removed_by_rule(connection, site.id) if not rules.before_index(url)
    ]
    known = pings.find(connection, site.id, urls)
    rows = (known.get(url) or PingedPage(site_id=site.id, url=url) for url in urls)
    pings.save(connection, [replace(row, source=OWNER, pinged_at=now, due_at=now) for row in rows])
