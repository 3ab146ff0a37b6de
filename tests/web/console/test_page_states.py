"""Instant indexing, Diagnose, "Index page" and holds, in a browser: each shows the true state."""

import re

from playwright.sync_api import expect

from tests.support.console import press, text_of
from tests.support.pages import Reply, page, text
from tests.support.site import wait_until

INDEXNOW_KEY = "0123456789abcdef"


def crawled(owner, site, collection, count):
    paths = [f"/p{number}" for number in range(count)]
    site.routes |= {"/": page("home", *paths)} | {path: page(f"w{path[1:]}") for path in paths}
    return owner.add(site.url, collection)


def ping(owner, collection, url):
    parameters, body = {"key": owner.service.key(collection)}, {"url": url, "signature": "1"}
    return owner.service.http.post("/api/v1/ping", params=parameters, json=body).status_code


def index_now(owner, url, key=INDEXNOW_KEY):
    return owner.service.http.get("/indexnow", params={"url": url, "key": key}).status_code


def row(tab, path):
    return tab.locator("#latest tr", has=tab.get_by_role("link", name=path))


def index_page(owner, tab, screen, path):
    tab.goto(str(owner.post(f"{screen}/index", url=path).url))
    return tab.locator("#outcome")


def test_instant_indexing_shows_skipped_failed_and_refused_requests(
    owner, site, tab, check_accessibility
):
    site.routes[f"/{INDEXNOW_KEY}.txt"] = text(INDEXNOW_KEY)
    screen = crawled(owner, site, "instant", 4)
    site.routes["/p1"] = Reply(status=503, headers={"Retry-After": "3600"})
    assert wait_until(lambda: ping(owner, "instant", f"{site.url}/p0") == 202, 10)
    assert ping(owner, "instant", f"{site.url}/p1") == 202
    assert index_now(owner, f"{site.url}/p1") in (200, 202)
    owner.open(tab, "collections/instant/instant")
    expect(row(tab, "/p0").locator(".pill")).to_have_text("Indexed")

    # IndexNow was the last to name /p1, and the last ping is one that needs no fetch.
    assert ping(owner, "instant", f"{site.url}/p0") == 202
    expect(row(tab, "/p0")).to_contain_text(re.compile("looked the same.*Not fetched", re.S))
    expect(row(tab, "/p1")).to_contain_text(re.compile("503.*next try.*Retrying", re.S))
    ping(owner, "instant", f"{site.url}/p1")
    expect(tab.locator("#pings .pill, #pushes .pill")).to_have_text(["Arriving", "Arriving"])

    owner.post("collections", name="instant-moved")
    owner.post(f"{screen}/settings", collection="instant-moved")
    assert wait_until(lambda: ping(owner, "instant", f"{site.url}/p0") == 422, 10)
    expect(tab.locator("#pings .pill")).to_have_text("Refused")
    expect(tab.locator("#refused-pings")).to_contain_text("is in the collection instant-moved")
    owner.open(tab, "collections/instant-moved/instant")
    expect(tab.locator("#pings .pill")).to_have_text("Refused")
    expect(tab.locator("#refused-pings")).to_contain_text("search key of the collection instant.")
    assert index_now(owner, f"{site.url}/p2", key="not-published") in (202, 403)
    expect(tab.locator("#refused-pushes")).to_contain_text("does not publish the request's key")
    expect(tab.locator("main")).not_to_contain_text("not-published")
    check_accessibility()

    # With a replaced key the browser is refused the script itself, and so sends no ping.
    visitor = tab.context.new_page()
    site.routes["/p3"] = f'<script src="{owner.service.url}/ping.js?key=old" crossorigin></script>'
    visitor.goto(f"{site.url}/p3")
    visitor.close()
    tab.reload()
    expect(tab.locator("#refused-pings")).to_contain_text("wrong or was replaced")
    assert ping(owner, "instant-moved", f"{site.url}/p0") == 202
    tab.reload()
    expect(tab.locator("#pings .pill")).to_have_text("Arriving")
    expect(tab.locator("#refused-pings")).to_be_hidden()


def test_a_failing_page_and_a_long_retry_after_are_named_as_the_cause(
    owner, site, tab, check_accessibility
):
    screen = crawled(owner, site, "failing", 2)
    site.routes["/p0"] = Reply(status=500)
    owner.open(tab, f"{screen}/diagnose?url=/p0")
    verdict = tab.locator(".verdict")
    expect(verdict).to_contain_text(re.compile("stays indexed.*500.*keeps the page as it", re.S))
    check_accessibility()

    # A robots.txt that cannot be read has allowed nothing.
    site.routes["/robots.txt"] = Reply(status=503)
    failed = text_of(owner.get(f"{screen}/diagnose", url="/p1"), ".checks .bad")
    assert failed.startswith("Allowed by robots.txt")
    del site.routes["/robots.txt"]

    site.routes["/p0"] = Reply(status=429, headers={"Retry-After": "7200"})
    tab.get_by_role("button", name="Index page").click()
    expect(verdict).to_contain_text(re.compile("delayed.*Retry-After.*in 2 hours", re.S))
    # Another page is not even fetched, and must not seem to be on its way.
    expect(index_page(owner, tab, screen, "/p1")).to_contain_text("Retry-After")
    expect(tab.locator(".spinner")).to_have_count(0)
    check_accessibility()
    assert "Its Retry-After ends in 2 hours" in text_of(owner.get(screen))


def test_a_hold_gives_its_own_cause_wherever_its_pages_appear(
    owner, site, tab, check_accessibility
):
    screen = crawled(owner, site, "causes", 14)
    site.routes |= {f"/p{number}": Reply(status=404) for number in range(12)}
    owner.post(f"{screen}/crawl")
    owner.wait(screen)
    summary = "The guard holds 12 changes, because 12 of the site's 15 pages would go."
    owner.open(tab, screen)
    expect(tab.locator("#news")).to_contain_text(summary)
    tab.get_by_role("link", name="Review the changes").click()
    expect(tab.locator("main h2")).to_contain_text(summary)
    expect(tab.locator("main")).to_contain_text("15 indexed pages, and confirming would remove 12.")
    check_accessibility()

    # The owner's own request removes a page that is gone, unless the whole site seems to be away.
    expect(index_page(owner, tab, screen, "/p0")).to_contain_text("This page was not indexed Gone")
    assert "/p0" not in owner.finds("causes")
    home, site.routes["/"] = site.routes["/"], Reply(status=404)
    held = re.compile("is held.*404.*because the start page failed", re.S)
    expect(index_page(owner, tab, screen, "/p1")).to_contain_text(held)
    assert "/p1" in owner.finds("causes")
    assert "; 1 because the start page failed." in text_of(owner.get(f"{screen}/held"))

    assert "Needs review" in text_of(owner.get("collections/causes", troubled="yes"))
    owner.open(tab, f"{screen}/held")
    expect(tab.locator("td a")).to_have_count(11)
    assert "Dismissed 11 held changes" in text_of(owner.post(f"{screen}/held/dismiss"))
    assert "Nothing was dismissed" in text_of(owner.post(f"{screen}/held/dismiss"))
    assert len(owner.finds("causes")) == 14

    # The next crawl holds as many changes as the tab shows, but one is of another page.
    site.routes |= {"/": home, "/p1": page("wp1"), "/p12": Reply(status=404)}
    owner.post(f"{screen}/crawl")
    owner.wait(screen)
    press(tab, "Confirm 11 changes")
    expect(tab.get_by_text("Nothing was confirmed")).to_be_visible()
    assert "/p12" in owner.finds("causes")
    press(tab, "Confirm 11 changes")
    expect(tab.get_by_text("Confirmed 11 held changes.")).to_be_visible()
    expect(tab.locator("#news")).not_to_contain_text("guard")
    expect(tab.locator(".chart g")).to_have_count(3)
    assert sorted(owner.finds("causes")) == ["/", "/p1", "/p13"]


def test_a_site_that_was_never_crawled_is_not_called_sound(owner, site):
    screen = owner.add(site.url, "unchecked", crawl=False)
    assert "has not been crawled yet" in text_of(owner.get(f"{screen}/findings"))
    assert "Visitors can find" not in text_of(owner.get(screen))
