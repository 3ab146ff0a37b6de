"""An owner's first day, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from sitesearch.catalog.access import installation
from tests.support.browser import accessibility_faults
from tests.support.pages import page

expect.set_options(timeout=30_000)


@pytest.fixture
def service(start_service):
    with start_service() as running:
        yield running


def test_an_owner_adds_a_site_diagnoses_a_page_and_finds_a_new_one_in_the_box(tab, service, site):
    site.routes |= {"/": page("home", "/about"), "/about": page("about"), "/lone": page("narwhal")}
    complaints, requests, faults = [], [], []
    tab.on("console", lambda line: "Content Security" in line.text and complaints.append(line.text))
    tab.on("request", lambda request: requests.append(request.url))

    def press(name, role="button"):
        tab.get_by_role(role, name=name, exact=True).click()

    def see(words):
        expect(tab.get_by_text(words).first).to_be_visible()

    tab.goto(service.url)
    tab.get_by_label("Admin key").fill(installation.admin_key(service.catalog))
    tab.keyboard.press("Enter")
    tab.get_by_label("The site's address").fill(site.url)
    faults += accessibility_faults(tab)
    press("Add site")
    see("The site is searchable.")
    expect(tab.locator("#figures")).to_contain_text(re.compile(r"Indexed pages\s*2"))
    faults += accessibility_faults(tab)

    press("Diagnose", "link")
    tab.get_by_label("Which page?").fill("/lone")
    press("Diagnose")
    see("nothing links to it")
    faults += accessibility_faults(tab)
    press("Index page")
    see("This page is searchable now")
    assert service.get("search", q="narwhal").json()["total"] == 1

    tab.emulate_media(color_scheme="dark")
    tab.set_viewport_size({"width": 390, "height": 800})
    press("Settings", "link")
    see("Finding pages")
    faults += accessibility_faults(tab)
    assert tab.evaluate("document.documentElement.scrollWidth") == 390
    press("Search preview", "link")
    see("3 searchable pages")
    tab.get_by_role("searchbox").press_sequentially("narwhal")
    see("1 result")
    press("Search box", "link")
    box = tab.locator("#inline").inner_text()
    press("Instant indexing", "link")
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

    assert faults == [] and complaints == []
    assert [url for url in requests if not url.startswith(service.url)] == []
