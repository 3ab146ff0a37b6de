"""`scrapy crawl site -a domain=example.com`"""

import asyncio
import time

from sitesearch.catalog.urls import pages
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.seeds.seed_files import SeedFiles
from sitesearch.crawl.seeds.start_page import SEED_FILE_KINDS
from sitesearch.crawl.spiders.base import BaseSpider


class SiteSpider(BaseSpider):
    """A full crawl: the start page, sitemaps and feeds, and then every other page that is known.

    It can be subclassed, as docs/extending.md shows.
    """

    name = run_kind = "site"
    full_crawl = True

    async def add_seeds(self) -> None:
        settings, frontier = self.crawl_context.settings, self.crawl_context.frontier
        seed_files = SeedFiles(self.crawler)
        links = "links" in settings.sources
        # A feed's own text stands in for its pages, so it must be read before links reach them.
        feeds_first = settings.feed_content and "feeds" in settings.sources
        start = None
        if links or self._must_look_at_start():
            start = await self.start_page_fetcher.fetch(store=links and not feeds_first)
        announced = start.parse_data.feeds if start and start.parse_data else ()
        if feeds_first:
            await seed_files.read_feeds(announced)
        if start and start.kind in SEED_FILE_KINDS:
            await seed_files.read([start.url], str(start.kind))
        if feeds_first and links:
            await self.start_page_fetcher.fetch(store=True)
        if self.crawl_context.url_filter.actions:
            # A sitemap may list an address that only a link's text shows to log out.
            await self.scheduler.drained()
        if self.run_result.halted.is_set():
            return
        if "sitemaps" in settings.sources:
            await seed_files.read_sitemaps()
        if "feeds" in settings.sources:
            await seed_files.read_feeds(announced)
        await self.scheduler.drained()
        # No link led to these. At DEPTH_LIMIT they are checked without taking the crawl deeper.
        for url, has_content in await asyncio.to_thread(self._unreached_urls):
            add = frontier.add_stored if has_content else frontier.add_seed
            add(FrontierEntry(url, depth=frontier.depth_limit))

    def _must_look_at_start(self) -> bool:
        """The start page may announce the feeds, or be a sitemap or a feed itself."""
        settings = self.crawl_context.settings
        unnamed_feeds = "feeds" in settings.sources and not settings.feeds
        return unnamed_feeds or settings.url != self.crawl_context.url_filter.scope.root

    def _unreached_urls(self) -> list[tuple[str, bool]]:
        context = self.crawl_context
        with context.catalog.read() as connection:
            known = pages.worth_rechecking(connection, context.site.id, time.time())
            return [row for row in known if not context.frontier.has_dealt_with(row[0])]
