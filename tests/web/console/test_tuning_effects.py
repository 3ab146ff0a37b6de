"""Tuning and the Pages filter, in a browser: what the screen says is what searches then do."""

from contextlib import closing
from datetime import UTC, datetime
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from sitesearch.catalog.monitoring import analytics
from tests.support.pages import page, redirect
from tests.support.site import Site

TUNING = "collections/effects/tuning"
COMPOSED, DECOMPOSED = "/caf\u00e9", "/the\u0301"


@pytest.fixture(scope="module")
def sites(owner):
    """Two crawled sites of one collection, each with a manual, and a site of another collection."""
    with closing(Site()) as first, closing(Site()) as second, closing(Site()) as foreign:
        routes = {
            "/plans/": page("plans"),
            "/prices": redirect("/plans/"),
            "/faq": page("questions"),
            "/faq-again": page("questions"),
            "/secret": page("secret", head='<meta name="robots" content="noindex">'),
            "/docs/a": page("manual", body="<p>The first manual.</p>"),
        }
        paths = (COMPOSED, DECOMPOSED, "/Новости", "/東京")
        routes |= {quote(path): page(f"word{number}") for number, path in enumerate(paths)}
        first.routes = routes | {"/": page("home", *routes)}
        second.routes = {"/": page("start", "/docs/b"), "/docs/b": page("manual")}
        first.screen = owner.add(first.url, "effects")
        owner.add(second.url, "effects")
        owner.add(foreign.url, "not-crawled", crawl=False)
        yield first, second, foreign


def pin(tab, query, addresses):
    tab.get_by_label("Query").fill(query)
    tab.get_by_label("Addresses or paths").fill(addresses)
    return submit(tab, "Pin")


def boost(tab, prefix, factor):
    tab.get_by_label("Path or address").fill(prefix)
    tab.get_by_label("Factor").fill(str(factor))
    return submit(tab, "Add boost")


def submit(tab, button):
    """Press a button, and return the notice or the refusal that follows."""
    with tab.expect_navigation():
        tab.get_by_role("button", name=button, exact=True).click()
    return tab.locator("main > .note, .field-error").inner_text()


def test_a_pin_finds_its_page_or_is_refused_and_keeps_the_other_pins(
    owner, sites, tab, check_accessibility
):
    first, _, foreign = sites
    owner.open(tab, TUNING)
    assert f"is indexed as {first.url}/plans/" in pin(tab, "cost", "/plans")
    said = pin(tab, "Cost", f"{first.url}/faq-again {first.url}/prices")
    assert "is a duplicate of" in said and "redirects to" in said
    twin = first.url.replace("http://", "https://www.")
    assert "now has 3 pins" in pin(tab, "cost", f"{twin}/docs/a")
    pinned = ["/faq", "/plans/", "/docs/a"]
    assert owner.finds("effects", "cost") == pinned

    for address, cause in [
        (f"{first.url}/secret", "noindex"),
        (f"{first.url}/nowhere", "No crawl has met"),
        (f"{first.url}/price list.pdf", "/price%20list.pdf"),
        (f"{foreign.url}/", "belongs to the collection not-crawled"),
    ]:
        assert cause in pin(tab, "cost", f"{first.url}/ {address}")
        expect(tab.get_by_label("Addresses or paths")).to_have_attribute("aria-invalid", "true")
    assert owner.finds("effects", "cost") == pinned
    check_accessibility()

    submit(tab, f"Unpin {first.url}/faq for cost")
    assert owner.finds("effects", "cost") == pinned[1:]


def test_tuning_before_the_first_crawl_is_kept_and_says_that_it_does_nothing(owner, sites, tab):
    owner.open(tab, "collections/not-crawled/tuning")
    assert "has finished yet" in pin(tab, "cost", "/plans")
    assert "applies to no page" in boost(tab, "/docs/", 2)
    expect(tab.locator(".pill.warn")).to_have_text(["No effect", "Applies to no page"])


def test_a_boost_is_for_one_site_or_for_all_and_must_match_a_page(owner, sites, tab):
    first, second, _ = sites
    owner.open(tab, TUNING)
    for prefix in ("/doc/", "/Docs/", f"{second.url}/plans/"):
        assert "would change nothing" in boost(tab, prefix, 2)
    assert "It applies to 2 pages" in boost(tab, "/docs/", 3)
    for site, factor, best in [(first, 10, "/docs/a"), (second, 100, "/docs/b")]:
        assert "It applies to 1 page" in boost(tab, f"{site.url}/docs/", factor)
        assert owner.finds("effects", "manual")[0] == best
    submit(tab, f"Remove the boost of {second.url}/docs/")
    assert owner.finds("effects", "manual")[0] == "/docs/a"

    tab.get_by_label("Standard or custom field").fill("colour")
    assert "changes nothing yet" in submit(tab, "Add weight")


def test_a_page_is_unpinned_from_the_results_of_a_corrected_query(
    owner, sites, tab, check_accessibility
):
    owner.post(f"{TUNING}/pins", query="questions", urls="/plans/")
    owner.open(tab, "collections/effects/search?q=qeustions")
    assert "for “questions”" in submit(tab, "Unpin plans")
    assert owner.finds("effects", "qeustions") == owner.finds("effects", "questions") == ["/faq"]
    check_accessibility()

    stale = {"then": "unpin", "query": "questions", "url": f"{sites[0].url}/plans/"}
    assert "Nothing was changed" in owner.post("collections/effects/search", **stale).text


def test_a_synonym_from_analytics_is_typed_after_the_query(owner, sites, tab):
    today = datetime.now(UTC).date()
    events = [analytics.AnalyticsEvent("effects", today, k, "tariff") for k in ("search", "miss")]
    analytics.add(owner.service.catalog, dict.fromkeys(events, 1))
    owner.open(tab, "collections/effects/analytics")
    with tab.expect_navigation():
        tab.get_by_role("link", name="Add synonym").click()
    expect(tab.locator("#words")).to_be_focused()
    tab.keyboard.type("plans")
    expect(tab.locator("#words")).to_have_value("tariff, plans")
    assert submit(tab, "Add synonyms") == "Added 1 rule of synonyms."
    assert owner.finds("effects", "tariff") == ["/plans/"]


def test_pages_are_filtered_by_an_address_however_it_is_typed(
    owner, sites, tab, check_accessibility
):
    first = sites[0]
    owner.open(tab, f"{first.screen}/pages")
    for typed, path in [
        ("café", COMPOSED),
        ("TH\u00c9", DECOMPOSED),
        ("CAFE\u0301", COMPOSED),
        ("новости", "/Новости"),
        ("caf%c3%a9", COMPOSED),
        ("東", "/東京"),
        (f"{first.url}/café#menu", COMPOSED),
    ]:
        tab.get_by_role("searchbox").fill(typed)
        expect(tab.locator("#rows td a")).to_have_text([path])
    check_accessibility()
