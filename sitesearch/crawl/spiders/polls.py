"""`scrapy crawl sitemap` and `scrapy crawl feed`: only what is listed as new or changed."""

from typing import Any

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.site import web_address
from sitesearch.crawl.seeds.seed_files import SeedFiles
from sitesearch.crawl.seeds.start_page import SEED_FILE_KINDS
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.model import address
from sitesearch.model.fetch import FetchResult


class PollSpider(BaseSpider):
    """`domain` may also be one sitemap or feed of a known site, to be read under its rules."""

    full_crawl = False

    def resolve_site(self, catalog: Catalog, domain: str, settings: dict[str, Any]) -> StoredSite:
        url = web_address(domain)
        site = registry.covering(registry.all_sites(catalog), url)
        site = super().resolve_site(catalog, site.settings.url if site else domain, settings)
        path = address.split(url)[1]
        is_start = path == address.split(site.settings.url)[1] or site.scope.is_home(url)
        self._named_file = "" if is_start else site.scope.origin + path
        return site

    async def add_seeds(self) -> None:
        seed_files = SeedFiles(self.crawler)
        if self._named_file:
            await seed_files.read([self._named_file], self.run_kind)
        else:
            await self._poll(seed_files)

    async def _poll(self, seed_files: SeedFiles) -> None:
        raise NotImplementedError

    async def _read_start(self, seed_files: SeedFiles) -> FetchResult | None:
        """Look at the start URL without indexing it, and read it if it is a sitemap or a feed."""
        url = self.crawl_context.settings.url
        if url in seed_files.known:
            await seed_files.read([url], seed_files.known[url].kind)
            return None
        start = await self.start_page_fetcher.fetch(store=False)
        if start and start.kind in SEED_FILE_KINDS:
            await seed_files.read([start.url], str(start.kind))
        return start

    @property
    def _starts_at_root(self) -> bool:
        return self.crawl_context.settings.url == self.crawl_context.url_filter.scope.root


class SitemapSpider(PollSpider):
    name = run_kind = "sitemap"

    async def _poll(self, seed_files: SeedFiles) -> None:
        if not self._starts_at_root:
            await self._read_start(seed_files)
        await seed_files.read_sitemaps()


class FeedSpider(PollSpider):
    name = run_kind = "feed"

    async def _poll(self, seed_files: SeedFiles) -> None:
        # The scheduler polls every known feed, so a run must read each, announced or not.
        announced = [file.url for file in seed_files.known.values() if file.kind == "feed"]
        if not (self._starts_at_root and self.crawl_context.settings.feeds):
            start = await self._read_start(seed_files)
            announced += start.parse_data.feeds if start and start.parse_data else ()
        await seed_files.read_feeds(announced)
