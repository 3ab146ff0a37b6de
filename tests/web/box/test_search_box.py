"""The search box's plain paths: typing, the keyboard, full results and the hosted page."""

import gzip
import json
from html import escape

import pytest
from playwright.sync_api import expect

from sitesearch.catalog.access import installation
from sitesearch.model.document import Document
from sitesearch.search.tokens import make_token
from sitesearch.web.widget.embed import search_page_url
from tests.support.box import go_back
from tests.support.browser import accessibility_faults
from tests.support.pages import Reply
from tests.support.serving import shop


def test_the_script_is_small_and_cached(service):
    response = service.http.get("/widget.js")
    assert response.headers["content-encoding"] == "gzip"
    assert len(gzip.compress(response.content)) < 25_000
    again = service.http.get("/widget.js", headers={"If-None-Match": response.headers["etag"]})
    assert again.status_code == 304


def test_the_keyboard_alone_finds_and_opens_a_page(tab, embed, host, proxy):
    requested, complaints = [], []
    tab.on("request", lambda request: requested.append(request.url))
    tab.on("console", lambda message: complaints.append(message.text))
    embed()
    tab.keyboard.press("Control+k")
    tab.keyboard.type("lenti")
    expect(tab.get_by_role("option").first).to_contain_text("Lentil soup")
    tab.keyboard.press("ArrowDown")
    assert complaints == [] and embed.violations == []
    assert accessibility_faults(tab) == []
    tab.keyboard.press("Enter")
    tab.wait_for_url(f"{host.url}/blog/soup")
    assert all(url.startswith((host.url, proxy.url, "data:")) for url in requested)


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
    assert tab.url.endswith(
        "?site-search=telescope+eyepiece&site-search-filter=site_section%3Ashop"
    )
    go_back(tab)
    expect(count).to_have_text("12 results")
    tab.keyboard.press("Escape")
    expect(tab.get_by_role("dialog")).to_be_hidden()
    expect(tab.get_by_role("button", name="Search")).to_be_focused()
    assert "?" not in tab.url


def test_markup_in_a_page_or_a_query_stays_text(tab, embed):
    embed(query="?site-search=walrus")
    expect(tab.get_by_role("link")).to_have_text([shop()[-1].title])
    expect(tab.locator(".snippet")).to_contain_text("</mark><b>it's</b>")
    tab.get_by_role("combobox").fill("walr")
    expect(tab.locator(".option .title")).to_have_text([shop()[-1].title])
    assert tab.locator("img, b").count() == 0
    tab.get_by_role("combobox").fill("<q>$&zzz")
    expect(tab.locator(".notice strong")).to_have_text("No results for “<q>$&zzz”")


def test_strings_are_translated_and_a_filter_scopes_the_box(tab, embed):
    strings = {"results": {"one": "{count} wynik", "few": "{count} wyniki", "other": "{count}"}}
    attributes = f'inline filter="price:<=30" strings="{escape(json.dumps(strings))}"'
    embed(attributes, "?q=telescope", lang="pl")
    expect(tab.locator(".count")).to_have_text("3 wyniki")


@pytest.fixture(scope="module")
def member_token(service, host):
    """The token of a member of the "club", whose minutes are one public page and one private."""
    pages = [
        Document(url=f"{host.url}/{name}", site=host.url, title=f"Minutes {name}", groups=groups)
        for name, groups in [("open", ()), ("closed", ("board",))]
    ]
    service.index_documents(*pages, collection="club")
    return make_token(installation.signing_secret(service.catalog, "club"), ["board"], [], 3600)


def test_a_members_token_adds_their_pages_and_a_refused_one_leaves_the_public_ones(
    tab, embed, member_token
):
    for given, count in [(member_token, "2 results"), ("eyWrong", "1 result")]:
        embed(f'inline token="{given}"', "?q=minutes", collection="club")
        expect(tab.locator(".count")).to_have_text(count)


def test_a_token_is_fetched_with_the_visitors_cookie_and_again_if_it_is_refused(
    tab, embed, host, member_token, monkeypatch
):
    tokens = [json.dumps({"token": member_token}), "eyReplaced"]

    def token_view(hit):
        is_member = "session=kim" in hit.headers.get("Cookie", "")
        return tokens.pop() if is_member else Reply("Log in", status=401)

    monkeypatch.setitem(host.routes, "/search-token", token_view)
    embed('inline token-url="/search-token"', "?q=minutes", collection="club")
    expect(tab.locator(".title")).to_have_text(["Minutes open"])
    tab.evaluate("document.cookie = 'session=kim'")
    tab.reload()
    expect(tab.locator(".count")).to_have_text("2 results")
    tab.get_by_role("searchbox").fill("closed")
    expect(tab.locator(".title")).to_have_text(["Minutes closed"])
    assert tokens == [] and member_token not in tab.url


def test_the_hosted_page_searches_and_needs_the_key(tab, service):
    tab.goto(search_page_url(service.url, service.key()))
    expect(tab.get_by_role("searchbox")).to_be_focused()
    tab.keyboard.type("comet")
    expect(tab.get_by_role("link")).to_have_text(["Night walk"])
    assert accessibility_faults(tab) == []
    refused = service.http.get("/search", params={"key": '"><b>'})
    assert refused.status_code == 403 and "<b>" not in refused.text
