"""Finding the page that an owner means, and having it indexed now."""

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.site import web_address
from sitesearch.explain.indexing_status import IndexingStatus, indexing_statuses
from sitesearch.index.interface import IndexReader
from sitesearch.jobs.pings.ping_queue import request_pages, upgrade_to_https
from sitesearch.model.address import route_of
from sitesearch.model.errors import ConfigError


class SitePage(Struct, frozen=True):
    """A page's normalised URL, and the site that it belongs to."""

    site: StoredSite
    url: str


def absolute_url(site: StoredSite, address: str) -> str:
    """Complete a page's address, which may be in full, lack its scheme, or be a path on `site`."""
    if "://" in address.partition("?")[0]:
        return address
    if address.removeprefix("www.").partition("/")[0] == site.scope.authority:
        return f"{site.scope.origin.partition('//')[0]}//{address}"
    return (site.scope.origin if address.startswith("/") else site.scope.root) + address


def locate_page(catalog: Catalog, site: StoredSite, address: str) -> SitePage:
    """The page that `address` names, relative to `site`. It may belong to another known site."""
    url = web_address(absolute_url(site, address)) + route_of(address)
    if covering_site := registry.covering(sites.list_all(catalog), url):
        return SitePage(covering_site, url)
    raise ConfigError(
        f"{url} is outside {site.scope.root} and your other sites. Add its site first."
    )


def index_page(catalog: Catalog, site: StoredSite, address: str) -> SitePage:
    """Queue one page for the scheduler to fetch and index, and return it as it was queued."""
    page = locate_page(catalog, site, address)
    for covering_site in registry.all_covering(sites.list_all(catalog), page.url):
        request_pages(catalog, covering_site, [page.url])
    return SitePage(page.site, upgrade_to_https(page.site, page.url))


def indexing_status(
    catalog: Catalog, index: IndexReader, site: StoredSite, url: str
) -> IndexingStatus | None:
    """Say what has become of the latest request to index a page, or return None if there was none.

    `index` is that of the site's collection.
    """
    with catalog.read() as connection:
        row = pings.find(connection, site.id, [url]).get(url)
    return indexing_statuses(catalog, index, site, [row])[0] if row else None
