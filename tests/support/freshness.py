"""Helpers for tests that drive an installation's scheduler or its service."""

import contextlib
import time
from pathlib import Path

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.scheduling import jobs, pings, runs
from sitesearch.catalog.scheduling.jobs import JobKind
from sitesearch.catalog.sites import registry
from sitesearch.config.environment import Environment
from sitesearch.jobs.scheduling.dispatcher import Dispatcher
from tests.support.pages import page
from tests.support.product import Product
from tests.support.site import Site, wait_until


def add_site(catalog, url, **settings):
    return registry.save(catalog, registry.resolve(catalog, url, settings))


def slow_pages(site, count, seconds=0.1):
    """Serve a home page that links to `count` pages, each of which takes a while."""

    def slowly(hit):
        time.sleep(seconds)
        return page(f"word{hit.path[1:]}")

    paths = [f"/p{number}" for number in range(count)]
    site.routes = {"/": page("home", *paths), **dict.fromkeys(paths, slowly)}


def job_of(catalog, site, kind=JobKind.CRAWL):
    with catalog.read() as connection:
        return jobs.get(connection, site.id, kind)


def runs_of(catalog, site, spider="site"):
    """List the site's runs of one spider, the oldest first."""
    with catalog.read() as connection:
        return runs.history(connection, site.id, spider)[::-1]


def pinged(catalog, site):
    """Return the site's rows of the ping queue, by path."""
    with catalog.read() as connection:
        rows = pings.latest(connection, "default", site.id, limit=5000)
    return {row.url.removeprefix(site.scope.origin): row for row in rows}


class Scheduler:
    """A dispatcher whose clock can be put forward, or stopped at a time."""

    def __init__(self, catalog):
        self.ahead, self.stopped_at = 0, None
        self.dispatcher = Dispatcher(catalog, lambda: (self.stopped_at or time.time()) + self.ahead)

    def until(self, check, seconds=60):
        """Tick until `check` returns True."""
        # A tick that did not get the dispatch lock has not looked at the jobs.
        assert wait_until(lambda: self.dispatcher.tick() is not None and check(), seconds)

    def until_idle(self):
        self.until(lambda: not self.dispatcher.under_way)

    def close(self):
        self.dispatcher.close()


@contextlib.contextmanager
def serving_sites(folder, count, **settings):
    """Run one service for a whole module, with `count` sites that are stored but not crawled."""
    product = Product(folder)
    servers = [Site() for _ in range(count)]
    catalog = open_catalog(Environment(data_dir=Path(product.env["SITESEARCH_DATA_DIR"])))
    for server in servers:
        server.routes = {"/": page("home")}
        server.stored = add_site(catalog, server.url, recrawl=0, **settings)
    try:
        with product.serve() as service:
            service.catalog, service.sites = catalog, servers.copy()
            yield service
    finally:
        catalog.close()
        for server in servers:
            server.close()
