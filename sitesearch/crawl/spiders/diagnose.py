"""The spider behind `sitesearch diagnose`."""

from typing import Any

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import seeds
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages
from sitesearch.config.site import web_address
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.model.address import route_of


class DiagnoseSpider(BaseSpider):
    """Takes `-a page=URL` through every component of a crawl, and stores nothing."""

    name = run_kind = "diagnose"
    full_crawl, dry_run = False, True

    def choose_site(self, catalog: Catalog, arguments: dict[str, Any]) -> StoredSite:
        typed = arguments.pop("page", "")
        self._url = web_address(typed) + route_of(typed)
        return super().choose_site(catalog, arguments)

    async def add_seeds(self) -> None:
        context, url = self.crawl_context, self._url
        with context.catalog.read() as connection:
            record = pages.find(connection, context.site.id, [url]).get(url)
            listed = seeds.listed_in(connection, context.site.id, url)
        # A crawl reaches a listed or indexed page without a link, and never takes it for a trap.
        if listed or (record and record.eligible):
            context.frontier.add_seed(FrontierEntry(url))
        else:
            context.frontier.add_link(FrontierEntry(url))
