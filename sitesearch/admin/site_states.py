"""How sites are doing: their crawls, their holds and their pages."""

from collections.abc import Iterable

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages, pending, private_pages
from sitesearch.jobs.scheduling.control import CrawlState, crawl_states
from sitesearch.model.verdict import Reason


class SiteState(Struct, frozen=True):
    """A site, the state of its crawl, and how many of its changes the guard holds."""

    site: StoredSite
    crawl: CrawlState
    held: int

    @property
    def is_troubled(self) -> bool:
        """Whether it needs its owner's attention."""
        return bool(self.held or self.crawl.failures)


class PageCounts(Struct, frozen=True):
    """The numbers of a site's pages."""

    reasons: dict[Reason, int]
    private: int  # indexed pages that only a signed token finds
    pending: int  # changes that the index has yet to take


def site_states(catalog: Catalog, sites: Iterable[StoredSite]) -> list[SiteState]:
    """Give the state of each of these sites. One that has just been removed is left out."""
    by_id = {site.id: site for site in sites}
    crawls = crawl_states(catalog, next(iter(by_id)) if len(by_id) == 1 else None)
    with catalog.read() as connection:
        held = totals.held_by_site(connection)
    return [SiteState(site, crawls[id], held[id]) for id, site in by_id.items() if id in crawls]


def count_pages(catalog: Catalog, site: StoredSite) -> PageCounts:
    with catalog.read() as connection:
        return PageCounts(
            pages.count_by_reason(connection, site.id),
            sum(1 for _ in private_pages.of_site(connection, site.id)),
            pending.count(connection, site.settings.collection, site.id),
        )
