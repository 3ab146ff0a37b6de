"""Confirming or dismissing a hold: the removals and replacements that wait for the owner."""

from msgspec import Struct

from sitesearch.admin.flushing import flush_site
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.indexing import holds
from sitesearch.indexing.ownership import require_engine
from sitesearch.model.run import Problem


class ConfirmedHold(Struct, frozen=True):
    """The result of confirming a hold."""

    count: int  # how many held changes were applied
    flush_problem: Problem | None  # why the index does not show them yet


def count_held(catalog: Catalog, site: StoredSite) -> int:
    """How many of the site's changes wait for the owner."""
    with catalog.read() as connection:
        return totals.held_by_site(connection)[site.id]


def confirm_hold(
    catalog: Catalog, site: StoredSite, *, reviewed: str | None = None
) -> ConfirmedHold:
    """Apply the site's held changes, and flush them to the index.

    `reviewed` is the digest of the list that the owner saw. If a crawl has changed that list since,
    HoldChanged is raised, and nothing is applied.
    """
    require_engine(catalog)
    count = holds.confirm(catalog, site, reviewed)
    return ConfirmedHold(count, flush_site(catalog, site))


def dismiss_hold(catalog: Catalog, site: StoredSite) -> int:
    """Discard the site's held changes, so that its pages stay indexed, and return their count."""
    return holds.dismiss(catalog, site)
