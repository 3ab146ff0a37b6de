"""Merging edits of a site, its address, its moves, and the warnings about its settings."""

import json
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.admin import addresses, moves, sites
from sitesearch.admin.merging import SettingsConflict, merge_settings
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import registry
from sitesearch.catalog.urls import pages
from sitesearch.config.environment import Environment
from sitesearch.config.file import read_sites
from sitesearch.config.site import with_settings
from sitesearch.explain.setting_warnings import setting_warnings
from sitesearch.index import open_index
from sitesearch.model.document import page_id
from sitesearch.model.errors import ConfigError
from sitesearch.model.fetch import PageRecord
from sitesearch.model.site import Site
from sitesearch.model.verdict import Reason
from tests.support.forked import run_spider
from tests.support.pages import Reply, page, pdf

URL = "https://example.com/"
rules = st.lists(st.sampled_from(["/a", "/b", "/c", "/d"]), unique=True).map(tuple)


@given(rules, rules, rules)
def test_a_merge_without_a_conflict_keeps_what_each_edit_added_and_removed(base, ours, theirs):
    merge = merge_settings(*(Site(url=URL, deny=deny) for deny in (base, ours, theirs)))
    merged = set(merge.settings.deny)
    for edit in [ours] if merge.conflicts else [ours, theirs]:
        assert set(edit) - set(base) <= merged and not (set(base) - set(edit)) & merged
    assert merged <= {*ours, *theirs}


@pytest.mark.parametrize(
    ("key", "base", "ours", "theirs"),
    [
        ("deny", ["/a"], ["/b"], ["/c"]),
        ("allow", ["/a", "/b"], ["/a"], ["/b"]),  # together they would allow everything
        ("groups", {"/hr/": ["hr"]}, {}, {"/hr/": ["board"]}),
        ("collection", "a", "b", "c"),
    ],
)
def test_edits_that_contradict_each_other_are_a_conflict(key, base, ours, theirs):
    versions = (with_settings(Site(url=URL), {key: value}) for value in (base, ours, theirs))
    assert merge_settings(*versions).conflicts == [key]


def test_a_change_made_from_older_settings_keeps_the_newer_or_is_refused(catalog):
    seen = sites.add_site(catalog, URL, "default", {"groups": {"/a": "a"}}, crawl=False)
    sites.change_site(catalog, seen, {"retries": 5, "groups": {"/a": "a", "/b": "b"}})
    sites.change_site(catalog, seen, {"delay": "1s"})
    sites.change_site(catalog, seen, {"groups": {"/c": "c"}}, based_on=seen.settings)
    with pytest.raises(SettingsConflict, match="retries"):
        sites.change_site(catalog, seen, {"retries": 7, "delay": "1s"}, based_on=seen.settings)
    stored = registry.require(catalog, URL).settings
    assert (stored.retries, stored.delay, stored.groups) == (5, 1, {"/b": ("b",), "/c": ("c",)})


def test_a_new_address_takes_the_settings_along_and_a_known_one_is_refused(catalog):
    given = {"sitemaps": ["/map.xml", "https://cdn.example/map.xml"], "deny": ["/a"]}
    given["login"] = {"url": "/login", "fields": {"password": "UNSET_PASSWORD"}}
    site = sites.add_site(catalog, "exmaple.com", "default", given, crawl=False)
    sites.add_site(catalog, "example.org", "default", crawl=False)
    with pytest.raises(ConfigError, match="already a site"):
        addresses.change_address(catalog, site, "example.org")
    site = addresses.change_address(catalog, site, "example.com").site
    change = addresses.change_address(catalog, site, "http://www.example.com")
    stored = registry.require(catalog, URL)
    assert change.site == stored and stored.id == site.id and len(registry.all_sites(catalog)) == 2
    assert stored.settings.sitemaps == ("http://www.example.com/map.xml", given["sitemaps"][1])
    assert (stored.settings.login.url, stored.settings.deny) == (
        "http://www.example.com/login",
        ("/a",),
    )
    assert [warning.key for warning in change.warnings] == ["login.fields.password"]


def test_imported_pages_leave_the_public_index_as_soon_as_their_site_has_a_login(product):
    rows = product.folder / "rows.jsonl"
    rows.write_text(json.dumps({"url": f"{URL.rstrip('/')}/pay", "title": "Pay", "body": "Wages"}))
    product.output("import", rows)
    with closing(open_catalog(Environment(data_dir=product.folder / "data"))) as catalog:
        sites.change_site(catalog, registry.require(catalog, URL), {"auth": "UNSET_LOGIN"})
        with closing(open_index(catalog.environment, "default")) as index:
            assert [document.groups for document in index.documents()] == [("members",)]


def test_a_variable_is_not_doubted_where_other_machines_crawl(catalog):
    site = sites.add_site(catalog, URL, "default", {"auth": "UNSET_LOGIN"}, crawl=False)
    assert "UNSET_LOGIN, which is not set" in setting_warnings(catalog, site)[0].message
    catalog.environment = replace(catalog.environment, scrapyd_urls=("http://node.invalid",))
    assert setting_warnings(catalog, site) == []


def test_a_move_is_remembered_from_the_collection_whose_key_the_site_holds(catalog):
    def move(collection):
        registry.save(catalog, registry.resolve(catalog, URL, {"collection": collection}))
        return [each.former for each in moves.list_moves(catalog, collection)]

    site = sites.add_site(catalog, URL, "default", crawl=False)
    assert move("a") == []  # it has never been crawled
    with catalog.write() as connection:
        pages.save(connection, site.id, [PageRecord(id=page_id(URL), url=URL, reason=Reason.GONE)])
    assert [move("b"), move("c"), move("a")] == [["a"], ["a"], []]


def test_a_capital_m_is_refused_only_where_it_could_mean_months():
    for key in ("recrawl", "poll"):
        with pytest.raises(ConfigError, match='Write "1min" or "1mo"'):
            with_settings(Site(url=URL), {key: "1M"})
    site = with_settings(Site(url=URL), {"recrawl": "2 Months", "poll": "5MIN", "timeout": "1M"})
    assert (site.recrawl, site.poll, site.timeout) == (60 * 86400, 300, 60)


def test_a_crawl_names_the_selectors_that_no_page_matches_even_if_nothing_changed(product, site):
    site.routes |= {
        "/": page("home", "/a", "/b.pdf"),
        "/a": page("apple", body='<p class="ad">Buy</p><b class="price">3</b>'),
        "/b.pdf": Reply(pdf("A report"), "application/pdf"),
    }
    fields = '{"price": ".price", "title": "h1", "size": "//size"}'
    selectors = {"include": "main\n#none", "exclude": ".ad", "fields": fields}
    for arguments in (selectors, {}):
        _, printed = run_spider(product, "site", domain=site.url, **arguments)
        warnings = [line.split('"')[1] for line in printed.splitlines() if "matches no" in line]
        assert warnings == ["#none", "//size"]


def test_a_file_with_a_capital_m_opens_with_a_warning(tmp_path, capsys):
    (file := tmp_path / "sitesearch.toml").write_text(f'[[sites]]\nurl = "{URL}"\npoll = "30M"')
    assert [read_sites(file)[0].poll for _ in range(2)] == [1800, 1800]
    assert capsys.readouterr().err.count("poll is read as minutes") == 1


def test_a_crawl_with_other_credentials_does_not_resume_an_unfinished_one(product, site):
    site.routes |= {"/": page("home", "/a"), "/a": page("apple")}
    product.env["COOKIES"] = "member=1"
    run_spider(product, "site", domain=site.url)
    for arguments, is_fetched in [({}, False), ({"cookies": "COOKIES"}, True)]:
        catalog = open_catalog(Environment(data_dir=product.folder / "data"))
        with closing(catalog), catalog.write() as connection:
            connection.execute(runs.runs.update().values(resumable=True))
        site.hits.clear()
        run_spider(product, "site", domain=site.url, **arguments)
        assert any(hit.path == "/a" and hit.headers["Cookie"] for hit in site.hits) == is_fetched
        assert ("/a" in site.requested) == is_fetched


def test_the_terminal_offers_http_and_changes_an_address(product, site):
    site.routes["/"] = page("home")
    status, printed = run_spider(product, "site", domain=site.url.removeprefix("http://"))
    assert status == 1 and f"only plain http, run: sitesearch crawl {site.url}/" in printed
    assert site.hits == []
    run_spider(product, "site", domain=site.url)
    change = "sites", "change-address", site.url, f"{site.url}/docs/"
    assert "1 page would leave the index" in product.run("sitesearch", *change).stderr
    assert f"crawl {site.url}/docs/" in product.output(*change, "--discard-pages")


def test_pages_and_pins_follow_a_site_to_www_when_its_old_address_is_dead(each_product, site):
    product, old, new = each_product, "http://shop.test", "http://www.shop.test"
    product.env |= {"http_proxy": site.url, "no_proxy": "127.0.0.1"}  # so it serves both hosts
    routes = {"/": page("home", "/plans/"), "/plans/": page("plans")}
    site.fallback = Reply(status=503)

    def crawl_at(origin):
        served = routes | {"/robots.txt": Reply(status=404)}
        site.routes = {origin + path: reply for path, reply in served.items()}
        status, printed = run_spider(product, "site", domain=origin)
        assert status == 0, printed

    def found(query):
        return [hit["url"] for hit in json.loads(product.output("search", "--json", query))["hits"]]

    product.output("tuning", "pin", "cost", f"{old}/plans")
    crawl_at(old)
    assert found("cost") == [f"{old}/plans/"]

    change = "sites", "change-address", old, new
    assert "2 pages would leave the index" in product.run("sitesearch", *change).stderr
    assert found("plans") == [f"{old}/plans/"]
    product.output(*change, "--discard-pages")
    assert found("plans") == []
    crawl_at(new)
    assert found("cost") == found("plans") == [f"{new}/plans/"]
