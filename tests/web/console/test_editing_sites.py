"""Adding a site and editing its settings, rules and address, in Chromium."""

import re
import threading

from playwright.sync_api import expect

from sitesearch.admin.sites import add_site
from sitesearch.catalog.sites import collections
from tests.support.console import press, text_of
from tests.support.pages import page
from tests.support.site import wait_until


def uncrawled(owner, url, collection, **settings):
    collections.ensure(owner.service.catalog, collection)
    return f"sites/{add_site(owner.service.catalog, url, collection, settings, crawl=False).id}"


def test_save_and_crawl_reaches_a_crawl_under_way_and_doubtful_settings_are_named(
    owner, tab, site, check_accessibility
):
    released = threading.Event()
    site.routes |= {
        "/": page("home", "/a", "/slow"),
        "/a": page("apple", body='<p class="ad">A quokka is for sale.</p>'),
        "/slow": lambda hit: released.wait(60) and page("slow"),
    }
    path = uncrawled(owner, site.url, "restarted")
    owner.open(tab, path)
    press(tab, "Crawl")
    expect(tab.locator("#news")).to_contain_text("2 added")

    press(tab, "Settings", "link")
    tab.get_by_label("Leave out").fill(".ad\n.typo")
    tab.get_by_label("Crawl the whole site every").fill("1M")
    press(tab, "Save and crawl")
    expect(tab.locator("#recrawl-error")).to_contain_text("M could mean minutes or months")
    tab.get_by_label("Crawl the whole site every").fill("12m")
    press(tab, "Save and crawl")
    expect(tab.get_by_text("The crawl starts again with them.")).to_be_visible()
    released.set()
    reminders = tab.locator("#reminders")
    expect(reminders).to_contain_text('“Leave out” has the selector ".typo", which matches no')
    expect(reminders).to_contain_text("“Crawl the whole site every” is only 12 minutes")
    expect(tab.locator("#state")).to_have_text("Up to date")
    assert '".ad"' not in reminders.inner_text()
    check_accessibility()
    assert (owner.finds("restarted", "quokka"), owner.finds("restarted", "apple")) == ([], ["/a"])

    reminders.get_by_role("link").first.click()
    tab.get_by_label("Leave out").fill(".ad")
    tab.get_by_label("Crawl the whole site every").fill("1 month")
    press(tab, "Save")
    expect(tab.get_by_label("Crawl the whole site every")).to_have_value("30d")
    expect(reminders).to_be_empty()
    expect(tab.locator("#state")).to_have_text("Needs a crawl")


def test_an_older_tab_keeps_newer_changes_and_warns_of_a_conflict(owner, tab, site):
    path = uncrawled(owner, site.url, "tabs", deny="/old/")
    owner.open(tab, f"{path}/settings")
    owner.post(f"{path}/settings", collection="tabs-moved", max_pages="70")
    tab.get_by_label("Pause between requests").fill("2s")
    press(tab, "Save")
    expect(tab.get_by_text("Saved the settings.")).to_be_visible()
    saved = owner.settings(path)
    assert (saved.collection, saved.max_pages, saved.delay) == ("tabs-moved", 70, 2)

    owner.post(f"{path}/settings", max_pages="80", retries="5")
    tab.get_by_label("Most pages in a crawl").fill("90")
    press(tab, "Save")
    expect(tab.locator("#max_pages-error")).to_have_text(re.compile(r"changed this to:\s80$"))
    assert owner.settings(path).max_pages == 80
    press(tab, "Save")
    expect(tab.get_by_text("Saved the settings.")).to_be_visible()
    assert (owner.settings(path).max_pages, owner.settings(path).retries) == (90, 5)

    press(tab, "Path rules", "link")
    tab.get_by_label("Never fetch").fill("/old/\n/mine/")
    owner.post(f"{path}/rules", deny="/old/\n/theirs/", noindex="/tag/", then="save")
    press(tab, "Save and apply")
    expect(tab.get_by_label("Never fetch")).to_have_value("/old/\n/theirs/\n/mine/")
    assert owner.settings(path).noindex == ("/tag/",)


def test_a_preview_gives_the_whole_real_outcome_and_a_move_asks_for_new_code(
    owner, tab, site, check_accessibility
):
    many = [f"/x/{number:02}" for number in range(52)]
    site.routes |= {path: page(f"page{path[3:]}") for path in many}
    site.routes |= {
        "/": page("home", *many, "/x/first", "/copy-of-first", "/x/docs/"),
        "/x/first": page("twin"),
        "/copy-of-first": page("twin"),
        "/x/docs/": page("manual"),
    }
    owner.post("collections", name="previewed")
    inner = owner.post("collections/previewed", url=f"{site.url}/x/docs/").url.path
    path = owner.add(site.url, "previewed")
    owner.wait(inner.removeprefix("/console/"))
    before = set(owner.finds("previewed"))

    owner.open(tab, f"{path}/rules")
    tab.get_by_label("Never fetch").fill("/x/")
    press(tab, "Preview")
    expect(tab.locator("#removed")).to_contain_text("Would remove 53 pages")
    press(tab, "Show all 53")
    expect(tab.locator("#removed li")).to_have_count(53)
    removed, added, kept = (
        tab.locator(f"#{name} a").all_inner_texts() for name in ("removed", "added", "kept")
    )
    assert (added, kept) == (["/copy-of-first"], ["/x/docs/"])
    assert 'the “Never fetch” rule "/x/"' in tab.locator("#removed").inner_text()
    check_accessibility()
    press(tab, "Save and apply")
    expect(tab.get_by_text("Saved the rules.")).to_be_visible()
    assert set(owner.finds("previewed")) == before.difference(removed).union(added)

    press(tab, "Settings", "link")
    tab.get_by_label("Collection", exact=True).fill("previewed-next")
    press(tab, "Save")
    reminders = tab.locator("#reminders")
    expect(reminders).to_contain_text("Paste its code again")
    for screen in ("collections/previewed/instant", "collections/previewed-next/box", path):
        owner.open(tab, screen)
        expect(reminders).to_contain_text("pings with that key are refused")
    key = owner.service.key("previewed-next")
    ping = {"params": {"key": key}, "json": {"url": f"{site.url}/"}}
    assert wait_until(lambda: owner.service.http.post("/api/v1/ping", **ping).is_success, 30)
    tab.reload()
    expect(reminders).to_contain_text("The new snippet's pings are arriving.")
    press(tab, "I have pasted it")
    expect(reminders).to_be_empty()


def test_a_site_without_https_is_offered_http_and_its_address_can_be_changed(
    owner, tab, site, check_accessibility
):
    site.routes |= {"/": page("home", "/docs/"), "/docs/": page("manual")}
    owner.post("collections", name="plain")
    owner.open(tab, "collections/plain")
    tab.get_by_label("The site's address").fill(site.url.removeprefix("http://"))
    press(tab, "Add site")
    expect(tab.locator("#news")).to_contain_text("If the site serves only plain http, give it an")
    assert site.hits == []
    check_accessibility()
    press(tab, "Use http instead")
    expect(tab.locator("#state")).to_have_text("Up to date")
    assert sorted(owner.finds("plain")) == ["/", "/docs/"]

    press(tab, "Settings", "link")
    press(tab, "Change… the address", "link")
    for _ in range(2):  # Enter never stands for consent
        tab.get_by_label("The site's address").fill(f"{site.url}/docs/")
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        expect(tab.get_by_role("alert")).to_contain_text("Nothing has been changed yet")
    assert len(owner.finds("plain")) == 2
    check_accessibility()
    press(tab, "Change it, and remove those pages")
    expect(tab.get_by_role("heading", level=1)).to_contain_text("/docs")
    assert "/" not in owner.finds("plain")


def test_a_login_and_groups_are_set_in_plain_fields_and_their_effect_is_shown(
    owner, tab, site, check_accessibility
):
    site.routes |= {"/": page("home", "/hr/pay"), "/hr/pay": page("salaries")}
    path = owner.add(site.url, "readers")
    owner.open(tab, f"{path}/access")
    tab.get_by_label("Pages for certain groups").fill("/hr/ = hr, board")
    tab.get_by_role("heading", name="Login form").click()
    tab.get_by_label("Login page").fill("/login")
    tab.get_by_label("Inputs to fill in").fill("name = UNSET_NAME\npassword = hunter2!")
    press(tab, "Save")
    error = tab.locator('[id="login.fields-error"]')
    expect(error).to_contain_text("It must be the name of an environment variable")
    tab.get_by_label("Inputs to fill in").fill("name = UNSET_NAME\r\npassword=HOME")
    press(tab, "Save")

    warning = "“Inputs to fill in” names the environment variable UNSET_NAME, which is not set."
    expect(tab.locator("#reminders")).to_contain_text(warning)
    expect(tab.locator("#credentials li")).to_have_text(
        [re.compile(r"UNSET_NAME\s*Not set"), re.compile(r"HOME\s*Set")]
    )
    readers = [re.compile(rf"{who}\s*1 page") for who in ("search key", "board", "hr")]
    expect(tab.locator("#readers li")).to_have_text(readers)
    assert owner.finds("readers") == ["/"]
    check_accessibility()
    assert owner.settings(path).login.fields == {"name": "UNSET_NAME", "password": "HOME"}

    for label in ("Login page", "Inputs to fill in"):
        tab.get_by_label(label).clear()
    press(tab, "Save")
    expect(tab.locator("#credentials")).to_contain_text("As any visitor does")
    saved = owner.settings(path)
    assert (saved.login, saved.groups) == (None, {"/hr/": ("hr", "board")})

    assert "1 private , 1 public" in text_of(owner.get(path))
    listed = text_of(owner.get(f"{path}/private"))
    assert '“Pages for certain groups” pattern "/hr/"' in listed
    assert "board" in listed and "To publish" in listed
    assert "private, for the groups" in text_of(owner.get(f"{path}/diagnose", url="/hr/pay"))
    owner.post(f"{path}/access", groups="")
    assert sorted(owner.finds("readers")) == ["/", "/hr/pay"]
