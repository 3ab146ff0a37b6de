"""The search box in Chromium, on another origin than the service's and under a strict policy."""

import gzip
import json
import re
from datetime import date
from html import escape

import pytest
from playwright.sync_api import expect

from sitesearch.catalog.monitoring import analytics
from sitesearch.web.widget.embed import embed_code, search_page_url
from tests.support.browser import accessibility_faults
from tests.support.pages import Reply, document
from tests.support.serving import serving, shop
from tests.support.site import Site, wait_until

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def host():
    server = Site()
    server.fallback = document("A page", "<h1>Arrived</h1>")
    yield server
    server.close()


@pytest.fixture(scope="module")
def service(tmp_path_factory, host):
    with serving(tmp_path_factory.mktemp("box")) as running:
        running.index_documents(*shop(host.url))
        yield running


@pytest.fixture
def embed(tab, host, service):
    def visit(attributes="", query="", lang="en", dark=False):
        policy = (
            f"default-src 'none'; script-src {service.url}; connect-src {service.url}; "
            "require-trusted-types-for 'script'"
        )
        code = embed_code(service.url, service.key()).replace(" key=", f" {attributes} key=")
        head = '<meta name="viewport" content="width=device-width">'
        head += '<meta name="color-scheme" content="dark">' * dark
        page = document("Shop", f"<main><h1>Shop</h1>{code}</main>", head, lang)
        host.routes[f"/{query}"] = Reply(page, headers={"Content-Security-Policy": policy})
        tab.goto(f"{host.url}/{query}")
        tab.locator(".frame").wait_for()

    return visit


def test_the_script_is_small_and_cached(service):
    response = service.http.get("/widget.js")
    assert response.headers["content-encoding"] == "gzip"
    assert len(gzip.compress(response.content)) < 20_000
    again = service.http.get("/widget.js", headers={"If-None-Match": response.headers["etag"]})
    assert again.status_code == 304


def test_the_keyboard_alone_finds_and_opens_a_page(tab, embed, host, service):
    requested, complaints = [], []
    tab.on("request", lambda request: requested.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    embed()
    tab.keyboard.press("Control+k")
    tab.keyboard.type("lenti")
    expect(tab.get_by_role("option").first).to_contain_text("Lentil soup")
    tab.keyboard.press("ArrowDown")
    assert complaints == []
    assert accessibility_faults(tab) == []
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"{host.url}/blog/soup")
    assert all(url.startswith((host.url, service.url)) for url in requested)

    def clicks():
        with service.catalog.read() as connection:
            return [row.url for row in analytics.top_clicks(connection, "default", date.min)]

    assert wait_until(lambda: tab.url in clicks(), 20)


def test_full_results_have_paging_facets_and_a_cloud_and_live_in_the_address(tab, embed):
    embed()
    count = tab.locator(".count")
    tab.get_by_role("button", name="Search").click()
    tab.keyboard.type("telescope")
    tab.keyboard.press("Enter")
    expect(count).to_have_text("13 results")
    expect(tab.get_by_role("button", name="eyepiece")).to_be_visible()
    assert accessibility_faults(tab) == []
    tab.get_by_role("button", name="Next").click()
    expect(tab.get_by_role("listitem")).to_have_count(3)
    tab.get_by_role("checkbox", name="Shop").check()
    expect(count).to_have_text("12 results")
    expect(tab.get_by_role("checkbox", name="Shop")).to_be_focused()
    expect(tab.get_by_role("checkbox", name="Blog 1")).not_to_be_checked()
    tab.get_by_role("button", name="eyepiece").click()
    expect(count).to_have_text("4 results")
    assert tab.url.endswith("?site-search=telescope+eyepiece&site-search-filter=dir1%3Ashop")
    tab.go_back()
    expect(count).to_have_text("12 results")
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("dialog")).to_be_hidden()
    expect(tab.get_by_role("button", name="Search")).to_be_focused()
    assert "?" not in tab.url


def test_markup_in_a_page_or_a_query_stays_text(tab, embed):
    embed(query="?site-search=walrus")
    expect(tab.get_by_role("link")).to_have_text(shop()[-1].title)
    expect(tab.locator(".snippet")).to_contain_text("</mark><b>it's</b>")
    tab.get_by_role("combobox").fill("walr")
    expect(tab.locator(".option .title")).to_have_text(shop()[-1].title)
    assert tab.locator("img, b").count() == 0
    tab.get_by_role("combobox").fill("<q>$&zzz")
    expect(tab.locator(".notice strong")).to_have_text("No results for “<q>$&zzz”")


def test_a_slow_answer_does_not_replace_a_newer_one(tab, embed):
    held = []
    tab.route(re.compile(r"suggest.*q=tele"), lambda route: held.append(route))
    embed("inline")
    with tab.expect_request(re.compile("q=tele")):
        tab.get_by_role("searchbox").fill("tele")
    with tab.expect_event("requestfailed"):
        tab.get_by_role("searchbox").fill("soup")
    expect(tab.get_by_role("link")).to_have_text("Lentil soup")
    held[0].continue_()
    tab.keyboard.press("ArrowDown")
    expect(tab.get_by_role("link", name="Lentil soup")).to_be_focused()
    assert tab.url.endswith("?q=soup")


def test_an_outage_is_shown_and_can_be_tried_again(tab, embed):
    tab.route(re.compile("/v1/search"), lambda route: route.abort(), times=1)
    embed("inline", "?q=telescpe&q-page=9")
    tab.get_by_role("button", name="Try again").click()
    expect(tab.locator(".remark")).to_have_text("Showing results for “telescope”")
    expect(tab.get_by_role("button", name="Page 2")).to_have_attribute("aria-current", "page")


def test_strings_are_translated_and_a_filter_scopes_the_box(tab, embed):
    strings = {"results": {"one": "{count} wynik", "few": "{count} wyniki", "other": "{count}"}}
    embed(
        f'inline filter="price:<=30" strings="{escape(json.dumps(strings))}"', "?q=telescope", "pl"
    )
    expect(tab.locator(".count")).to_have_text("3 wyniki")


def test_the_box_follows_its_page_into_the_dark_and_fits_a_phone(tab, embed):
    tab.set_viewport_size({"width": 360, "height": 640})
    embed(query="?site-search=telescope", dark=True)
    dialog = tab.get_by_role("dialog")
    expect(tab.get_by_role("listitem")).to_have_count(10)
    expect(dialog).to_have_css("color-scheme", "dark")
    assert dialog.bounding_box() == {"x": 0, "y": 0, "width": 360, "height": 640}
    assert tab.locator(".view").evaluate("view => view.scrollWidth") <= 360
    assert accessibility_faults(tab) == []
    tab.evaluate("document.body.style.setProperty('--sitesearch-background', 'rgb(1, 2, 3)')")
    expect(dialog).to_have_css("background-color", "rgb(1, 2, 3)")


def test_the_hosted_page_searches_and_needs_the_key(tab, service):
    tab.goto(search_page_url(service.url, service.key()))
    expect(tab.get_by_role("searchbox")).to_be_focused()
    tab.keyboard.type("comet")
    expect(tab.get_by_role("link")).to_have_text("Night walk")
    assert accessibility_faults(tab) == []
    refused = service.http.get("/search", params={"key": '"><b>'})
    assert refused.status_code == 403 and "<b>" not in refused.text
