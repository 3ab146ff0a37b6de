"""Asking the guard about a run's proposals, and the owner's answer to those that it holds."""

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import staged_changes
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.policy.guard import Hold, SiteHealth, review


def apply_or_hold(ledger: PageWriter, health: SiteHealth) -> Hold | None:
    """Carry out what the run proposed, apart from what the guard holds."""
    catalog, site_id = ledger.catalog, ledger.site.id
    with catalog.read() as connection:
        ours = staged_changes.of_run(connection, site_id, ledger.run_id)
        # What is already held counts too, or small runs would let an outage in a page at a time.
        earlier = staged_changes.held(connection, site_id) if ours else []
    hold = review([*ours, *earlier], health)
    held = hold.urls if hold else frozenset()
    with catalog.write() as connection:
        staged_changes.hold(connection, site_id, held)
    ledger.carry_out(proposal.url for proposal in ours if proposal.url not in held)
    ledger.counts.held = len(held)
    return hold if any(proposal.url in held for proposal in ours) else None


def confirm(catalog: Catalog, site: StoredSite) -> int:
    """Carry out what the guard holds, and say how many changes that was. Deliver afterwards."""
    urls = _held(catalog, site)
    PageWriter(catalog, site).carry_out(urls)
    postprocess(catalog, site, survey=True)
    return len(urls)


def dismiss(catalog: Catalog, site: StoredSite) -> int:
    """Forget what the guard holds. The next crawl looks at those pages again."""
    urls = _held(catalog, site)
    with catalog.write() as connection:
        staged_changes.drop(connection, site.id, urls)
    return len(urls)


def _held(catalog: Catalog, site: StoredSite) -> list[str]:
    with catalog.read() as connection:
        return [proposal.url for proposal in staged_changes.held(connection, site.id)]
