"""`scrapy crawl pages -a urls=…`"""

from typing import Any

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.scheduling.pings import OWNER, PING
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages
from sitesearch.config import values
from sitesearch.config.site import web_address
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.probes import Probes
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.model.address import route_of
from sitesearch.model.errors import ConfigError
from sitesearch.model.fetch import FetchResult
from sitesearch.model.site import DEFAULT_COLLECTION


class PagesSpider(BaseSpider):
    """Just these pages of one site, at once. Their links are not followed."""

    name = run_kind = "pages"
    full_crawl = False
    _probes: Probes | None = None

    def choose_site(self, catalog: Catalog, arguments: dict[str, Any]) -> StoredSite:
        self._urls = read_urls(arguments.pop("urls", ""))
        if not arguments.get("domain"):
            arguments["domain"] = sites_of(catalog, self._urls[0])[0].settings.url
        return super().choose_site(catalog, arguments)

    async def add_seeds(self) -> None:
        for url in self._urls:
            if verdict := self.crawl_context.url_filter.scope.check(url):
                raise ConfigError(f"{url} is not indexed: {verdict.reason}. {verdict.evidence}")
        self.named_urls = self.owner_urls = self._urls
        if self.is_from_queue:
            await self._heed_sources()
        for url in self._urls:
            self.crawl_context.frontier.add_seed(FrontierEntry(url))

    def vet(self, entry: FrontierEntry, result: FetchResult) -> None:
        if self._probes:
            self._probes.vet(entry, result)

    async def _heed_sources(self) -> None:
        """Tell the owner's requests from pings, and prepare to vet the new pages of pings."""
        site_id = self.crawl_context.site.id
        with self.crawl_context.catalog.read() as connection:
            queued = pings.find(connection, site_id, self._urls)
            records = pages.find(connection, site_id, self._urls)
        self.owner_urls = {url for url, row in queued.items() if row.source == OWNER}
        doubtful = [
            url
            for url, row in queued.items()
            if row.source == PING and not (url in records and records[url].eligible)
        ]
        if doubtful:
            self._probes = Probes(self.crawler)
            await self._probes.fetch_for(doubtful)


def read_urls(given: str | list[str]) -> list[str]:
    try:
        typed = values.urls(given.strip()) if isinstance(given, str) else given
    except ValueError as error:
        raise ConfigError(f"urls cannot be read. {error}.") from None
    if not typed:
        raise ConfigError("Name the pages: scrapy crawl pages -a urls=https://example.com/news")
    return [web_address(str(url)) + route_of(str(url)) for url in typed]


def sites_of(catalog: Catalog, url: str, collection: str = "") -> list[StoredSite]:
    """The sites that a page belongs to.

    In a new installation the first page makes a site of its host. Later, an unknown host is taken
    for a typing error.
    """
    known = registry.all_sites(catalog)
    if not known:
        return [registry.ensure_host_site(catalog, url, collection or DEFAULT_COLLECTION)]
    around = registry.all_covering(known, url) or [registry.require(catalog, url)]
    if chosen := [site for site in around if collection in ("", site.settings.collection)]:
        return chosen
    raise ConfigError(
        f"{url} is in the collection {around[0].settings.collection!r}. Name that one."
    )
