"""A new installation, with search by meaning on: an owner's first day, in Chromium."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from sitesearch.admin import keys, tuning
from sitesearch.catalog.access import installation
from sitesearch.catalog.sites import collections
from sitesearch.catalog.urls import passages
from sitesearch.index import open_index
from tests.support.console import Owner, press, sign_in, text_of
from tests.support.embeddings import campus_routes
from tests.support.pages import page
from tests.support.site import wait_until


@pytest.fixture(scope="module")
def service(start_service, model):
    with start_service(SITESEARCH_EMBEDDINGS="") as running:
        yield running
        assert "Traceback" not in running.log


def test_an_owner_adds_a_site_diagnoses_a_page_and_finds_a_new_one_in_the_box(
    tab, service, site, check_accessibility
):
    site.routes |= {"/": page("home", "/about"), "/about": page("about"), "/lone": page("narwhal")}
    complaints, requests = [], []
    tab.on("console", lambda line: "Content Security" in line.text and complaints.append(line.text))
    tab.on("request", lambda request: requests.append(request.url))

    def see(words):
        expect(tab.get_by_text(words).first).to_be_visible()

    tab.goto(service.url)
    tab.get_by_label("Admin key").fill(installation.admin_key(service.catalog))
    tab.keyboard.press("Enter")
    tab.get_by_label("The site's address").fill(site.url)
    check_accessibility()
    press(tab, "Add site")
    see("The site is searchable.")
    expect(tab.locator("#figures")).to_contain_text(re.compile(r"Indexed pages\s*2"))
    check_accessibility()

    press(tab, "Diagnose", "link")
    tab.get_by_label("Which page?").fill("/lone")
    press(tab, "Diagnose")
    see("nothing links to it")
    check_accessibility()
    press(tab, "Index page")
    see("This page is searchable now")
    assert service.get("search", q="narwhal").json()["total"] == 1

    tab.emulate_media(color_scheme="dark")
    tab.set_viewport_size({"width": 390, "height": 800})
    press(tab, "Settings", "link")
    see("Finding pages")
    check_accessibility()
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    press(tab, "Search preview", "link")
    see("3 searchable pages")
    tab.get_by_role("searchbox").press_sequentially("narwhal")
    see("1 result")
    press(tab, "Search box", "link")
    box = tab.locator("#inline").inner_text()
    press(tab, "Instant indexing", "link")
    snippet = tab.locator("#snippet").inner_text()
    expect(tab.locator("#pings")).to_contain_text("None has arrived")

    site.routes["/news"] = page("quokka", head=snippet)
    site.routes["/find"] = page("find", body=box)
    visitor = tab.context.new_page()
    visitor.goto(f"{site.url}/news")
    expect(tab.locator("#pings")).to_contain_text("Arriving")
    expect(tab.get_by_role("row", name="/news")).to_contain_text("Indexed")
    visitor.goto(f"{site.url}/find")
    visitor.locator("site-search input").fill("quokka")
    expect(visitor.locator(f'site-search a[href^="{site.url}/news"]').first).to_be_visible()

    assert complaints == []
    assert [url for url in requests if not url.startswith(service.url)] == []


def secrets_of(catalog, name):
    search_key = collections.require(catalog, name).search_key
    return {search_key, keys.write_key(catalog, name), keys.signing_secret(catalog, name)}


def test_meaning_shows_its_progress_and_a_deleted_collection_leaves_nothing(
    service, tab, site, check_accessibility
):
    owner, catalog = Owner(service), service.catalog
    site.routes |= campus_routes()
    owner.add(site.url, "campus")
    owner.open(tab, "collections/campus/meaning")
    state = tab.locator("#meaning")
    expect(state).to_contain_text(re.compile(r"Up to date.*MiniLM.*Languages\s*en", re.S))
    expect(state).to_contain_text(re.compile(r"Other languages\s*1"))
    check_accessibility()
    assert wait_until(lambda: "/sport" in owner.finds("campus", "gym"), 30)

    def shows_problem():
        with catalog.write() as connection:  # the embedder clears it when it ends
            passages.set_problem(connection, "The disk is full.")
        return "Needs attention" in text_of(owner.get("collections/campus/meaning"))

    assert wait_until(shows_problem, 30)
    tuning.set_recency(catalog, "campus", 30)
    old_key, old_secrets = service.key("campus"), secrets_of(catalog, "campus")

    owner.open(tab, "collections")
    press(tab, "Delete… campus", "link")
    expect(tab.get_by_text("its 1 site and 6 indexed pages")).to_be_visible()
    assert ("Crawl events" in tab.locator("main").inner_text()) == catalog.environment.keeps_events
    tab.get_by_label("Type the collection's name").fill("camp")
    press(tab, "Delete the collection")
    expect(tab.get_by_role("alert")).to_contain_text("Nothing was deleted")
    check_accessibility()
    assert owner.finds("campus", "pool") == ["/sport"]
    tab.get_by_label("Type the collection's name").fill("campus")
    press(tab, "Delete the collection")
    expect(tab.get_by_text("Deleted the collection campus.")).to_be_visible()
    assert service.get("search", key=old_key, q="pool").status_code == 403
    with closing(open_index(catalog.environment, "campus")) as index:
        assert index.identity() == ""

    tab.get_by_label("New collection").fill("campus")
    press(tab, "Create")
    press(tab, "Search by meaning", "link")
    expect(state).to_contain_text("No pages yet")
    assert not old_secrets & secrets_of(catalog, "campus")
    assert collections.require(catalog, "campus").tuning.recency_days == 0
    assert owner.finds("campus", "gym") == owner.finds("campus") == []


# This comes last, because behind the proxy it locks the tests' own address out.
def test_wrong_keys_lock_out_one_address_and_no_other(service):
    guesser = {"X-Forwarded-For": "192.0.2.1"}
    assert 429 in [sign_in(service, "wrong", **guesser).status_code for _ in range(12)]
    refused = sign_in(service, **guesser)
    assert refused.status_code == 429 and int(refused.headers["retry-after"]) > 0
    # The proxy names the client itself, so there a guesser cannot claim another address.
    expected = 429 if service.url.startswith("https:") else 303
    assert sign_in(service, **{"X-Forwarded-For": "192.0.2.2"}).status_code == expected
