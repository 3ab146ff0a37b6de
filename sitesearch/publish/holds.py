"""Asking the guard about a run's proposals, and the owner's answer to those that it holds."""

from sitesearch.catalog import proposals
from sitesearch.catalog.database import Catalog
from sitesearch.catalog.ledger import Ledger
from sitesearch.catalog.sites import StoredSite
from sitesearch.policy.guard import Health, Hold, review
from sitesearch.publish.settling import settle


def pass_the_guard(ledger: Ledger, health: Health) -> Hold | None:
    """Carry out what the run proposed, apart from what the guard holds."""
    catalog, site_id = ledger.catalog, ledger.site.id
    with catalog.read() as connection:
        ours = proposals.of_run(connection, site_id, ledger.run_id)
        # What is already held counts too, or small runs would let an outage in a page at a time.
        earlier = proposals.held(connection, site_id) if ours else []
    hold = review([*ours, *earlier], health)
    held = hold.urls if hold else frozenset()
    with catalog.write() as connection:
        proposals.hold(connection, site_id, held)
    ledger.carry_out(proposal.url for proposal in ours if proposal.url not in held)
    ledger.tally.held = len(held)
    return hold if any(proposal.url in held for proposal in ours) else None


def confirm(catalog: Catalog, site: StoredSite) -> int:
    """Carry out what the guard holds, and say how many changes that was. Deliver afterwards."""
    urls = _held(catalog, site)
    Ledger(catalog, site).carry_out(urls)
    settle(catalog, site, survey=True)
    return len(urls)


def dismiss(catalog: Catalog, site: StoredSite) -> int:
    """Forget what the guard holds. The next crawl looks at those pages again."""
    urls = _held(catalog, site)
    with catalog.write() as connection:
        proposals.drop(connection, site.id, urls)
    return len(urls)


def _held(catalog: Catalog, site: StoredSite) -> list[str]:
    with catalog.read() as connection:
        return [proposal.url for proposal in proposals.held(connection, site.id)]
