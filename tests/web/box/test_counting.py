"""What a visit to the box adds to the console's Analytics."""

import threading
import time
from contextlib import closing

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.config.environment import Environment
from sitesearch.web.api.analytics import BUFFER_SECONDS, AnalyticsRecorder
from sitesearch.web.app import create_app
from sitesearch.web.server.http_server import listen, local_url
from sitesearch.web.service import Service
from tests.support.box import Embedder, go_back, outfitter
from tests.support.console import Owner, text_of
from tests.support.proxies import DelayingProxy
from tests.support.serving import Serving
from tests.support.site import wait_until


class Counting:
    """A service in this process, so that the test can move the clock of its analytics."""

    def __init__(self, catalog, listener):
        self.now = time.time()
        self.service = Service(catalog)
        self.service.analytics = AnalyticsRecorder(catalog, lambda: self.now)
        config = uvicorn.Config(create_app(self.service), lifespan="off", log_config=None)
        self.server = uvicorn.Server(config)
        self.thread = threading.Thread(target=self.server.run, args=([listener],))
        self.thread.start()
        url = local_url(listener)
        self.serving = Serving(None, None, catalog, url, httpx.Client(base_url=url))
        self.owner = Owner(self.serving)

    def pause(self):
        """The visitor reads for so long that a repeated query no longer merges with the first."""
        self.now += BUFFER_SECONDS + 1
        self.service.analytics.flush()

    def expect(self, row):
        """Wait until this is the whole table of top queries: query, searches and clicks."""

        def table():
            self.pause()
            screen = self.owner.get("collections/default/analytics")
            return text_of(screen, ".columns > .card tbody")

        assert wait_until(lambda: table() == row, 5), table()

    def close(self):
        self.server.should_exit = self.server.force_exit = True
        self.thread.join()
        self.service.close()


@pytest.fixture
def counting(tmp_path, host):
    with (
        closing(open_catalog(Environment(data_dir=tmp_path))) as catalog,
        listen("127.0.0.1", 0) as listener,
        closing(Counting(catalog, listener)) as running,
    ):
        running.serving.index_documents(*outfitter(host))
        yield running


@pytest.fixture
def embed(tab, host, counting):
    with closing(DelayingProxy(counting.serving.url)) as proxy:
        yield Embedder(tab, host, counting.serving, proxy)


def test_one_search_counts_once_whatever_is_done_with_its_results(tab, embed, counting):
    embed('limit="3"')
    tab.get_by_role("button", name="Search").click()
    tab.keyboard.type("jacket")
    tab.keyboard.press("Enter")
    count = tab.locator(".count")
    for number in range(3):
        expect(count).to_have_text("6 results")
        counting.expect(f"jacket 1 {number}")
        tab.locator(".hit").nth(number).click()
        expect(tab.get_by_role("heading", name="Arrived")).to_be_visible()
        go_back(tab)
    shop = tab.get_by_role("checkbox", name="Shop")
    for step in (
        shop.check,
        shop.uncheck,
        lambda: tab.get_by_role("combobox", name="Sort by").select_option("price"),
        tab.get_by_role("button", name="Page 2").click,
        tab.get_by_role("button", name="Page 1").click,
        tab.reload,
    ):
        step()
        expect(tab.locator(".list:not([inert])")).to_be_visible()
        counting.pause()
    with tab.context.new_page() as other:
        other.goto(tab.url)
        expect(other.locator(".count")).to_have_text("6 results")
    counting.expect("jacket 1 3")
    tab.get_by_role("combobox", name="Search").fill("lanter")
    tab.get_by_role("option", name="Camp 1").click()
    counting.expect("jacket 1 3 lanter 1 1")
    assert "/help/camp-1" in counting.owner.get("collections/default/analytics").text


def test_an_inline_search_counts_once_whether_a_link_brings_it_or_it_is_only_typed(
    tab, embed, counting
):
    embed("inline", "?q=jacket&q-filter=site_section:shop")
    expect(tab.locator(".count")).to_have_text("4 results")
    counting.expect("jacket 1 0")
    tab.get_by_role("searchbox").clear()
    for typed, count in [("cam", 8), ("campa", 6)]:
        tab.get_by_role("searchbox").fill(typed)
        expect(tab.locator(".count")).to_have_text(f"{count} results")
    counting.expect("campa 1 0 jacket 1 0")
    with tab.expect_response(lambda response: "/search?" in response.url):
        tab.keyboard.press("Enter")
    counting.expect("campa 1 0 jacket 1 0")
