"""`scrapy crawl sitemap` and `scrapy crawl feed`: only what is listed as new or changed."""

from sitesearch.crawl.sources import Sources
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.crawl.start import LISTINGS, visit_start
from sitesearch.crawl.visit import Visit


class PollSpider(BaseSpider):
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

    async def explore(self) -> None:
        sources = Sources(self.crawler, self.session, self.scheduler)
        if not self.starts_at_root:
            await self.read_start(sources)
        await sources.read_sitemaps()


class FeedSpider(PollSpider):
    name = "feed"

    async def explore(self) -> None:
        sources = Sources(self.crawler, self.session, self.scheduler)
        announced = [source.url for source in sources.known.values() if source.kind == "feed"]
        if not (self.starts_at_root and self.session.settings.feeds):
            start = await self.read_start(sources)
            announced = list(start.outline.feeds) if start and start.outline else announced
        await sources.read_feeds(announced)
