"""`scrapy crawl site -a domain=example.com`"""

import asyncio
import time

from sitesearch.catalog.urls import pages
from sitesearch.crawl.sources import Sources
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.crawl.start import LISTINGS, visit_start


class SiteSpider(BaseSpider):
    """A full crawl: the start page, sitemaps and feeds, and then every other page that is known."""

    name = "site"
    full = True

    async def explore(self) -> None:
        session, settings = self.session, self.session.settings
        sources = Sources(self.crawler, session, self.scheduler)
        links = "links" in settings.sources
        # A feed's own text stands in for its pages, so it must be read before links reach them.
        feeds_first = settings.feed_content and "feeds" in settings.sources
        start = None
        if links or self._must_look_at_start():
            start = await visit_start(session, self.scheduler, record=links and not feeds_first)
        announced = start.parse_data.feeds if start and start.parse_data else ()
        if feeds_first:
            await sources.read_feeds(announced)
        if start and start.kind and start.kind in LISTINGS:
            await sources.read([start.url], start.kind.value)
        if feeds_first and links:
            await visit_start(session, self.scheduler, record=True)
        if session.halted.is_set():
            return
        if "sitemaps" in settings.sources:
            await sources.read_sitemaps()
        if "feeds" in settings.sources:
            await sources.read_feeds(announced)
        await self.scheduler.drained()
        for url in await asyncio.to_thread(self._known):
            session.frontier.offer(url)

    def _must_look_at_start(self) -> bool:
        """It may announce the feeds, or be a sitemap or a feed itself."""
        settings = self.session.settings
        unnamed_feeds = "feeds" in settings.sources and not settings.feeds
        return unnamed_feeds or settings.url != self.session.gate.scope.root

    def _known(self) -> list[str]:
        with self.session.catalog.read() as connection:
            return list(pages.worth_rechecking(connection, self.session.site.id, time.time()))
