"""What may remove a page from the index, and what may not."""

import time
from contextlib import closing

import pytest

from sitesearch.admin import holds, sites
from sitesearch.catalog.sites import registry
from sitesearch.extract.imports import read_rows
from sitesearch.index import open_index
from sitesearch.indexing.importing import Importer
from sitesearch.jobs.pings.ping_queue import PingQueue
from sitesearch.jobs.pings.refetch import Ping
from sitesearch.jobs.scheduling.flushing import flush_left_behind
from tests.support.forked import run_spider
from tests.support.freshness import add_site, pinged
from tests.support.pages import Reply, canonical, document, page, redirect, sitemap, text, xml

NOINDEX = '<meta name="robots" content="noindex">'


class Installation:
    """One crawled site, with quick ways to run its spiders and to read the index."""

    def __init__(self, product, site, catalog, scheduler):
        self.product, self.site, self.catalog, self.scheduler = product, site, catalog, scheduler

    def fill(self, count, folder="/"):
        paths = [f"{folder}p{n}" for n in range(count)]
        self.site.routes = {path: page(path) for path in paths}
        self.site.routes |= {"/": page("home", folder, *paths), folder: page("home", *paths)}
        add_site(self.catalog, self.site.url, retries=0, recrawl=0)
        assert self.crawl()[0] == 0
        return self.titles()

    @property
    def stored(self):
        return registry.require(self.catalog, self.site.url)

    def crawl(self, folder="/", **arguments):
        self.site.hits.clear()
        return run_spider(self.product, "site", domain=self.site.url + folder, **arguments)

    def update(self, path):
        return run_spider(self.product, "pages", urls=self.site.url + path)

    def ping(self, *paths):
        self.scheduler.ahead += 3600
        pings = [Ping(url=self.site.url + path) for path in paths]
        now = time.time() + self.scheduler.ahead
        refusals = PingQueue(self.catalog, self.stored).record(pings, lambda _: True, now)
        self.scheduler.until_idle()
        return refusals

    def titles(self, collection="default"):
        with closing(open_index(self.catalog.environment, collection)) as index:
            return {each.url.removeprefix(self.site.url): each.title for each in index.documents()}


@pytest.fixture
def it(product, site, install):
    return Installation(product, site, *install(product))


def in_turn(*replies):
    """Make a route that gives these replies, and then the last one for good."""
    left = list(replies)
    return lambda hit: left.pop(0) if len(left) > 1 else left[0]


def test_a_page_that_answers_well_the_second_time_stays_and_is_brought_up_to_date(it, site):
    before = it.fill(6)
    site.routes |= {
        "/p4": in_turn(page("sorry"), page("renamed")),
        "/p5": in_turn(page("draft"), page("draft", head=NOINDEX)),
        "/p0": in_turn(Reply(status=404), page("/p0", "/new")),
        "/new": page("new"),
        "/p1": in_turn(page("sorry"), page("/p1")),
        "/p2": in_turn(redirect("/away", 302), page("/p2")),
        "/p3": in_turn(Reply(status=401), Reply(status=500)),
        "/away": page("away"),
    }
    assert it.crawl()[0] == 0 and it.titles() == before | {"/new": "new", "/p4": "renamed"}


def test_an_outage_that_begins_during_the_rechecks_replaces_no_page(it, site):
    before = it.fill(6)
    home, notice = site.routes["/"], page("notice")
    site.routes |= {"/": in_turn(home, home, notice), "/p0": in_turn(page("renamed"), notice)}
    assert it.crawl()[0] == 1 and it.titles() == before


@pytest.mark.parametrize("home", [Reply(status=404), page("notice"), redirect("/login", 302)])
def test_a_start_page_that_fails_late_in_the_run_keeps_every_page(it, site, home):
    before = it.fill(6)
    site.routes |= {"/": in_turn(site.routes["/"], home), "/p5": Reply(status=401)}
    site.routes["/login"] = page("login")
    status, printed = it.crawl()
    assert status == 1 and "the start page" in printed and it.titles() == before

    site.routes["/"] = page("home", *before)
    assert it.crawl()[0] == 0 and it.titles().keys() == before.keys() - {"/p5"}


@pytest.mark.parametrize("run", ["crawl", "update", "ping"])
def test_a_redesigned_start_page_holds_nothing(it, site, run):
    before = it.fill(12)
    site.routes |= {"/": page("welcome", "/p1", "/p2"), "/p5": Reply(status=410)}
    if run == "ping":
        it.ping("/p5")
    else:
        assert (it.crawl() if run == "crawl" else it.update("/p5"))[0] == 0
    assert it.titles().keys() == before.keys() - {"/p5"}
    assert it.crawl()[0] == 0 and it.titles()["/"] == "welcome"


@pytest.mark.parametrize("links", [0, 1])
def test_a_start_page_whose_title_and_few_links_rotate_holds_nothing(it, site, links):
    it.fill(4)
    site.routes["/"] = page("home", *["/p1"][:links])
    assert it.crawl()[0] == 0
    site.routes |= {"/": page("latest", *["/p2"][:links]), "/p3": Reply(status=404)}
    assert it.crawl()[0] == 0 and set(it.titles()) == {"/", "/p0", "/p1", "/p2"}


@pytest.mark.parametrize("others", [Reply(status=404), Reply(status=403), redirect("/", 302)])
def test_a_notice_that_keeps_the_start_pages_links_is_an_outage_all_the_same(it, site, others):
    before = it.fill(8)
    site.routes, site.fallback = {"/": page("notice", *before), "/robots.txt": text("")}, others
    assert it.update("/p0")[0] == 1 and it.titles() == before


@pytest.mark.parametrize("outage", [Reply(status=404), Reply(status=401), page("notice")])
@pytest.mark.parametrize("home", [Reply(status=404), page("home")], ids=["no home", "home"])
def test_a_site_that_is_read_from_its_sitemap_loses_nothing_to_a_late_outage(
    it, site, outage, home
):
    good = {f"/p{n}": page(f"/p{n}") for n in range(16)}
    good |= {"/sitemap.xml": xml(sitemap(*(site.url + path for path in good))), "/": home}
    site.routes = good
    add_site(it.catalog, site.url, retries=0, recrawl=0, sources=["sitemaps"])
    assert it.crawl()[0] == 0
    before, site.routes = it.titles(), {}
    site.fallback = lambda hit: outage if len(site.hits) > 14 else good.get(hit.path, home)
    assert it.crawl()[0] == 1 and it.titles() == before

    site.routes, site.fallback = good | {"/p0": outage}, Reply(status=404)
    assert it.crawl()[0] == 0 and len(it.titles().items() & before.items()) == 15


@pytest.mark.parametrize("lasts", [True, False], ids=["lasting", "passing"])
def test_an_outage_leaves_no_notice_at_an_address_that_had_no_page(it, site, lasts):
    before, notice = it.fill(2), page("notice")
    home = page("home", "/new", *before)
    site.routes |= {"/": in_turn(home, notice if lasts else home), "/new": notice}
    site.routes["/p1"] = in_turn(notice, notice if lasts else site.routes["/p1"])
    assert it.crawl(concurrency="1")[0] == lasts and it.titles() == before


def test_a_hold_lasts_until_the_pages_answer_well_and_blocks_no_takedown(it, site):
    before, good = it.fill(30), dict(site.routes)
    site.routes |= {f"/p{n}": Reply(status=404) for n in range(12)}
    site.routes |= {f"/p{n}": page("hidden", head=NOINDEX) for n in range(12, 24)}
    status, printed = it.crawl()
    assert status == 1 and "holds 12 changes" in printed and "Removed  12 at once" in printed
    assert len(it.titles()) == len(before) - 12

    site.routes["/p29"] = Reply(status=410)
    assert it.update("/p29")[0] == 0 and "/p29" not in it.titles()
    site.routes |= {f"/p{n}": good[f"/p{n}"] for n in range(9)} | {"/p9": Reply(status=500)}
    assert it.crawl()[0] == 1
    assert holds.confirm_hold(it.catalog, it.stored).count == 3
    assert set(it.titles()) == {"/", *(f"/p{n}" for n in (*range(9), *range(24, 29)))}


def test_a_crawl_that_breaks_off_leaves_a_hold_whole(it, site):
    it.fill(14)
    site.routes = {"/": site.routes["/"]}
    assert it.crawl()[0] == 1
    site.routes["/"] = in_turn(site.routes["/"], Reply(status=502))
    assert it.crawl()[0] == 1 and holds.count_held(it.catalog, it.stored) == 14


@pytest.mark.parametrize("answer", [Reply(status=404), page("not found")], ids=["404", "200"])
def test_pings_count_together_against_the_guard(it, site, answer):
    before = it.fill(14)
    site.routes, site.fallback = {"/": site.routes["/"]}, answer
    for first in range(0, 14, 2):
        it.ping(f"/p{first}", f"/p{first + 1}")
    assert len(it.titles().items() & before.items()) == 5


def test_a_run_fails_when_most_pages_do(it, site):
    before = it.fill(12)
    site.routes |= {f"/p{n}": Reply(status=500) for n in range(6)}
    assert it.crawl()[0] == 0
    site.routes = {"/": site.routes["/"], "/robots.txt": text("")}
    site.fallback = Reply(status=500)
    status, printed = it.crawl()
    assert status == 1 and "12 of the site's 13 pages failed" in printed and it.titles() == before

    sites.remove_site(it.catalog, it.stored)
    assert "answered with a server error" in it.crawl(retries="0")[1]


def test_a_run_whose_time_runs_out_still_removes_what_it_has_found_gone(it, site):
    it.fill(40)
    slow = {f"/p{n}": lambda hit: time.sleep(0.4) or page(hit.path) for n in range(1, 40)}
    site.routes |= slow | {"/p0": Reply(status=404)}
    status, printed = it.crawl(concurrency="1", until=str(time.time() + 10))
    assert status == 0 and "is paused" in printed and len(it.titles()) == 40


def test_what_a_nested_site_finds_withdrawn_leaves_the_other_site_too(it, site):
    it.fill(4, "/docs/")
    assert it.crawl("/docs/", collection="docs")[0] == 0
    site.routes["/docs/p0"] = Reply(status=404)
    site.routes["/docs/p3"] = document("", "")
    assert it.crawl("/docs/")[0] == 0 and not {"/docs/p0", "/docs/p3"} & set(it.titles())
    site.routes["/docs/p1"] = Reply(status=401)
    assert it.crawl()[0] == 0 and set(it.titles("docs")) == {"/docs/", "/docs/p2"}


@pytest.mark.parametrize("how", ["removed", "denied", "duplicate"])
def test_an_outer_sites_copy_brings_back_no_text_that_was_redacted(it, site, product, how):
    it.fill(3, "/docs/")
    site.routes["/docs/p1"] = page("/docs/p1", body="<p>The salary is confidential.</p>")
    assert it.crawl()[0] == it.crawl("/docs/")[0] == 0
    site.routes["/docs/p1"] = page("/docs/p0" if how == "duplicate" else "/docs/p1")
    assert it.crawl("/docs/")[0] == 0
    inner = registry.require(it.catalog, f"{site.url}/docs/")
    if how == "removed":
        sites.remove_site(it.catalog, inner)
    elif how == "denied":
        sites.change_site(it.catalog, inner, {"deny": ["/p1"]})
    assert ("/docs/p1" in it.titles()) == (how != "duplicate")
    assert "confidential" not in product.output("export")


def test_an_outage_in_an_inner_sites_first_crawl_leaves_the_outer_sites_pages(it, site):
    before = it.fill(4, "/docs/")
    site.routes |= {f"/docs/p{n}": page("notice") for n in range(4)}
    it.crawl("/docs/")
    sites.remove_site(it.catalog, registry.require(it.catalog, f"{site.url}/docs/"))
    assert it.titles() == before


def test_a_rule_in_the_file_removes_pages_with_no_crawl_and_its_undoing_brings_them_back(it, site):
    it.fill(3)
    site.routes["/p0-copy"] = site.routes["/p0"]
    it.update("/p0-copy")
    site.hits.clear()
    it.product.configure(site.url, recrawl=0, deny=["/p0$"], noindex=["/p1"])
    registry.all_sites(it.catalog)
    flush_left_behind(it.catalog, time.time())
    assert set(it.titles()) == {"/", "/p0-copy", "/p2"} and not site.hits

    it.product.configure(site.url, recrawl=0)
    it.scheduler.until_idle()
    assert set(it.titles()) == {"/", "/p0", "/p1", "/p2"}


def test_a_crawl_under_way_follows_a_move_and_a_new_rule(it, site):
    it.fill(3)

    def change_meanwhile(hit):
        sites.change_site(it.catalog, it.stored, {"collection": "other", "deny": ["/p1"]})
        return page("home", "/p0", "/p1", "/p2", "/new")

    site.routes |= {"/": change_meanwhile, "/new": page("new"), "/p2": page("hidden", head=NOINDEX)}
    assert "--collection other" in it.crawl()[1]
    assert (it.titles(), set(it.titles("other"))) == ({}, {"/", "/p0", "/new"})


def test_a_setting_of_a_crawl_does_not_take_a_site_out_of_its_collection(it):
    before = it.fill(1)
    status, printed = it.crawl(collection="other")
    assert status == 1 and "--collection other" in printed and it.titles() == before


def test_imported_rows_leave_room_under_max_pages(it, site):
    it.fill(1)
    rows = "\n".join(f'{{"url": "{site.url}/row{n}", "title": "Row {n}"}}' for n in range(5))
    Importer(it.catalog, "", print).load(read_rows(rows.encode(), "rows.jsonl"))
    sites.change_site(it.catalog, it.stored, {"max_pages": 3})
    site.routes |= {"/new": page("new"), "/newer": page("newer")}
    assert [it.update(path)[0] for path in ("/new", "/newer")] == [0, 1]
    assert len(it.titles()) == 8 and "/newer" not in it.titles()


def test_a_ping_opens_and_stores_no_secret_link_but_refreshes_a_linked_one(it, site):
    linked, secret = "/doc/9f86d081884c7d659a2feaa0c55ad015", "/reset/Zq8rT2xKp4Lm9Wb7/"
    it.fill(1)
    site.routes |= {"/p0": page("/p0", linked), linked: page("old"), secret: page("secret")}
    it.crawl()
    site.routes[linked] = page("new")
    assert [each and each.reason for each in it.ping(linked, secret)] == [None, "not-linked"]
    assert it.titles()[linked] == "new" and secret not in site.requested
    assert list(pinged(it.catalog, it.stored)) == [linked]


def test_a_ping_adds_only_real_pages_to_a_site_that_answers_every_address(it, site):
    def any_address(hit):
        if hit.path.startswith("/old/"):
            return redirect(f"/find?q={hit.path[5:]}")
        if hit.path.startswith("/lost/"):
            return redirect("/not-found", 302)
        if hit.path.startswith("/question/7/"):
            return page("answer", head=canonical("/question/7/why"))
        words = hit.path.rpartition("=")[2].strip("/").replace("-", " ")
        return document(f"All on {words}", f"<h1>{words}</h1><p>Nobody has written on {words} yet.")

    before = it.fill(2)
    site.routes["/fresh"], site.fallback = page("fresh"), any_address
    it.ping("/cheap-pills", "/buy/now/", "/old/cheap-pills", "/lost/a", "/fresh", "/question/7/why")
    assert it.titles() == before | {"/fresh": "fresh", "/question/7/why": "answer"}
    assert "any address" in pinged(it.catalog, it.stored)["/cheap-pills"].evidence


def test_only_secrets_are_blanked_and_a_link_with_one_is_still_followed(
    it, site, product, monkeypatch
):
    secret = "k3Jd92LxQ7pZ0aBv"
    product.env["JAR"] = f"edition=international; zone=Europe/Stockholm; s={secret}"
    monkeypatch.setenv("JAR", product.env["JAR"])  # for the scheduler's jobs
    words = f"<p>Our international office in Europe/Stockholm knows {secret}.</p>"
    site.routes = {
        "/": page("home", "/international/", f"/files/{secret}/a", "/hop", body=words),
        "/international/": page("abroad"),
        "/hop": redirect(f"/b?s={secret}"),
        f"/files/{secret}/a": page("file"),
        f"/b?s={secret}": page("hopped"),
    }
    status, printed = it.crawl(cookies="JAR")
    assert status == 0 and set(it.titles().values()) == {"home", "abroad", "file", "hopped"}
    exported = product.output("export")
    assert "international office in Europe/Stockholm" in exported
    assert secret not in exported + printed + product.output("report", "--json")

    # A stranger who has seen the placeholder cannot have the secret sent to an address of theirs.
    (blanked,) = (path for path in it.titles() if path.startswith("/b?s="))
    sites.change_site(it.catalog, it.stored, {"ping_parameters": ["s"], "recrawl": 0})
    it.ping(blanked, blanked.replace("/b", "/echo"))
    asked = [hit.path for hit in site.hits if hit.path.startswith(("/echo", "/b?"))]
    assert asked.count(f"/b?s={secret}") == 2 and blanked.replace("/b", "/echo") in asked
