"""Passing a run's staged changes to the guard, and confirming or dismissing what it holds."""

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import staged_changes
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.policy.guard import Hold, SiteHealth, review


def apply_or_hold(writer: PageWriter, health: SiteHealth) -> Hold | None:
    """Apply the changes that a run has staged, except those that the guard holds.

    Returns the hold if it includes any change of this run.
    """
    catalog, site_id = writer.catalog, writer.site.id
    with catalog.read() as connection:
        staged = staged_changes.of_run(connection, site_id, writer.run_id)
        # Changes that are already held count too. Otherwise small runs would let an outage empty
        # the index one page at a time.
        earlier = staged_changes.held(connection, site_id) if staged else []
    hold = review([*staged, *earlier], health)
    held = hold.urls if hold else frozenset()
    with catalog.write() as connection:
        staged_changes.hold(connection, site_id, held)
    writer.apply_staged(change.url for change in staged if change.url not in held)
    writer.counts.held = len(held)
    return hold if any(change.url in held for change in staged) else None


def confirm(catalog: Catalog, site: StoredSite) -> int:
    """Apply the held changes, and return their number. The caller must flush afterwards."""
    urls = _held(catalog, site)
    PageWriter(catalog, site).apply_staged(urls)
    postprocess(catalog, site, analyse=True)
    return len(urls)


def dismiss(catalog: Catalog, site: StoredSite) -> int:
    """Discard the held changes, and return their number.

    The next crawl checks those pages again.
    """
    urls = _held(catalog, site)
    with catalog.write() as connection:
        staged_changes.drop(connection, site.id, urls)
    return len(urls)


def _held(catalog: Catalog, site: StoredSite) -> list[str]:
    with catalog.read() as connection:
        return [change.url for change in staged_changes.held(connection, site.id)]
