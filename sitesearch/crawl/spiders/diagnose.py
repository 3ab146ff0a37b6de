"""The spider behind `sitesearch diagnose`."""

from typing import Any

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import seeds
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages
from sitesearch.config.site import web_address
from sitesearch.crawl.spiders.base import BaseSpider


class DiagnoseSpider(BaseSpider):
    """Takes `-a page=URL` through every component of a crawl, and stores nothing."""

    name = "diagnose"
    rehearsal = True

    def choose_site(self, catalog: Catalog, arguments: dict[str, Any]) -> StoredSite:
        self._url = web_address(arguments.pop("page", ""))
        return super().choose_site(catalog, arguments)

    async def explore(self) -> None:
        session, url = self.session, self._url
        with session.catalog.read() as connection:
            known = pages.find(connection, session.site.id, [url]).get(url)
            listed = seeds.listed_in(connection, session.site.id, url)
        # A crawl reaches those two without a link, so it never takes them for traps.
        session.frontier.offer(url, chain=None if listed or (known and known.eligible) else 0)
