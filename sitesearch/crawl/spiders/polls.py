"""`scrapy crawl sitemap` and `scrapy crawl feed`: only what is listed as new or changed."""

from typing import Any

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.site import web_address
from sitesearch.crawl.sources import Sources
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.crawl.start import LISTINGS, visit_start
from sitesearch.crawl.visit import Visit
from sitesearch.model import address


class PollSpider(BaseSpider):
    """`domain` may also be one sitemap or feed of a known site, to be read under its rules."""

    def resolve(self, catalog: Catalog, domain: str, settings: dict[str, Any]) -> StoredSite:
        url = web_address(domain)
        site = registry.covering(registry.all_sites(catalog), url)
        site = super().resolve(catalog, site.settings.url if site else domain, settings)
        path = address.split(url)[1]
        is_start = path == address.split(site.settings.url)[1]
        self._named = [] if is_start or site.scope.is_home(url) else [site.scope.origin + path]
        return site

    async def explore(self) -> None:
        sources = Sources(self.crawler, self.session, self.scheduler)
        if self._named:
            await sources.read(self._named, self.name)
        else:
            await self.poll(sources)

    async def poll(self, sources: Sources) -> None:
        raise NotImplementedError

    async def read_start(self, sources: Sources) -> Visit | None:
        """Look at the start URL without indexing it, and read it if it is a sitemap or a feed."""
        url = self.session.settings.url
        if url in sources.known:
            await sources.read([url], sources.known[url].kind)
            return None
        start = await visit_start(self.session, self.scheduler, record=False)
        if start and start.kind and start.kind in LISTINGS:
            await sources.read([start.url], start.kind.value)
        return start

    @property
    def starts_at_root(self) -> bool:
        return self.session.settings.url == self.session.gate.scope.root


class SitemapSpider(PollSpider):
    name = "sitemap"

    async def poll(self, sources: Sources) -> None:
        if not self.starts_at_root:
            await self.read_start(sources)
        await sources.read_sitemaps()


class FeedSpider(PollSpider):
    name = "feed"

    async def poll(self, sources: Sources) -> None:
        announced = [source.url for source in sources.known.values() if source.kind == "feed"]
        if not (self.starts_at_root and self.session.settings.feeds):
            start = await self.read_start(sources)
            announced = list(start.parse_data.feeds) if start and start.parse_data else announced
        await sources.read_feeds(announced)
