"""`fetch` of an address that a crawl has found to redirect, or to repeat another page."""

from contextlib import closing

import pytest

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import collections
from sitesearch.config.environment import Environment
from sitesearch.index import open_index
from sitesearch.model.access import Visitor
from sitesearch.model.query import BadRequest, Filter
from sitesearch.search.searcher import Searcher
from sitesearch.web.mcp.fetch_tool import FetchArguments, fetch
from sitesearch.web.mcp.reader import Reader
from tests.support.forked import run_spider
from tests.support.freshness import add_site
from tests.support.pages import canonical, page, redirect


def test_the_page_in_its_place_is_given_to_whoever_may_read_both(product, site):
    routes = {
        "/docs/a": page("walrus"),
        "/docs/a-copy": page("walrus"),
        "/print": page("walrus", head=canonical("/docs/a")),
        "/old": redirect("/docs/a", 301),
        "/older": redirect("/old", 301),
        "/hr/merger": redirect("/docs/a", 301),
        "/hr/pay": page("salaries"),
        "/pay": redirect("/hr/pay", 301),
        "/loop": redirect("/loop2", 302),
        "/loop2": redirect("/loop", 302),
    }
    site.routes = {"/": page("home", *routes), **routes}
    environment = Environment(data_dir=product.folder / "data")
    with closing(open_catalog(environment)) as catalog:
        add_site(catalog, site.url, groups={"/hr/": ["hr"]})
    assert run_spider(product, "site", domain=site.url)[0] == 0
    with (
        closing(open_catalog(environment)) as catalog,
        closing(open_index(environment, "default")) as index,
    ):

        def fetched(path, collection="default", **visitor):
            chosen = collections.ensure(catalog, collection)
            reader = Reader(catalog, chosen, Searcher(index), Visitor(**visitor))
            return fetch(reader, FetchArguments(path))

        def assert_missing(path, **options):
            with pytest.raises(BadRequest, match="No page with this address"):
                fetched(path, **options)

        for path in ("/docs/a-copy", "/print", "/old/", f"{site.url}/older#top"):
            output = fetched(path)
            assert output.url == f"{site.url}/docs/a" and "redirects to this page" in output.note
        for path, title in (("/hr/merger", "walrus"), ("/pay", "salaries")):
            assert fetched(path, groups=frozenset(["hr"])).title == title
            assert_missing(path)
        assert_missing("/loop")
        assert_missing("/old", collection="other")
        assert_missing("/old", filters=(Filter("dir1", ("docs",)),))
        add_site(catalog, site.url, auth="SITE_LOGIN")
        assert_missing("/old")
        assert fetched("/old", groups=frozenset(["members"])).title == "walrus"
