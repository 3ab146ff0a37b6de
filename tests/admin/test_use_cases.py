"""The owner's use cases, called directly, with no service and no scheduler running."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from sitesearch.admin import crawls, flushing, holds, keys, pages, sites, tuning
from sitesearch.admin.collections import create_collection
from sitesearch.catalog.access import installation, logins
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.sites import collections, registry
from sitesearch.catalog.sites.sites import in_collection
from sitesearch.config.environment import Environment
from sitesearch.explain.holds import describe_hold
from sitesearch.index import open_index
from sitesearch.indexing.holds import HoldChanged
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.model.errors import ConfigError, EngineUnavailable, ErrorCode
from sitesearch.search.tuning_changes import InvalidFactor
from tests.support.pages import Reply, page

URL = "https://example.com/"


@pytest.fixture
def catalog(product):
    """The catalog of the installation that `product` runs its commands on."""
    environment = Environment(data_dir=product.folder / "data", named_config_file=product.config)
    with closing(open_catalog(environment)) as opened:
        yield opened


def state(catalog, stored):
    return crawl_states(catalog, stored.id)[stored.id].state


def indexed(catalog, collection="default"):
    with closing(open_index(catalog.environment, collection)) as index:
        return index.count()


def crawled(product, catalog, site, count):
    """Crawl a home page that links to `count` others, and return the stored site."""
    paths = [f"/p{number}" for number in range(count)]
    site.routes |= {"/": page("home", *paths)} | {path: page(f"w{path[1:]}") for path in paths}
    product.output("crawl", site.url)
    return registry.require(catalog, site.url)


def test_a_new_site_is_queued_unless_it_is_to_be_set_up_first(catalog):
    queued = sites.add_site(catalog, "example.com", "default")
    waiting = sites.add_site(catalog, "example.org", "default", crawl=False)
    assert in_collection(catalog, "default") == [queued, waiting]
    assert (state(catalog, queued), state(catalog, waiting)) == ("queued", "idle")
    assert (queued.scheduled, waiting.scheduled) == (True, False)


@pytest.mark.parametrize(
    ("url", "collection", "cause"),
    [
        ("www.example.com", "default", "already a site"),
        ("ht tp:/x", "default", "not a web address"),
        ("example.org", "missing", "no collection named"),
    ],
)
def test_a_site_that_cannot_be_added_is_refused_with_a_code(catalog, url, collection, cause):
    known = sites.add_site(catalog, URL, "default")
    with pytest.raises(ConfigError, match=cause) as raised:
        sites.add_site(catalog, url, collection)
    assert raised.value.code is (ErrorCode.CONFLICT if "already" in cause else ErrorCode.CONFIG)
    assert registry.all_sites(catalog) == [known]


def test_settings_are_stored_only_if_all_are_valid(catalog):
    stored = sites.add_site(catalog, URL, "default", crawl=False)
    for wrong in [{"concurrency": 0}, {"deny": "re:("}, {"colour": "red"}, {"url": "example.org"}]:
        with pytest.raises(ConfigError):
            sites.change_site(catalog, stored, {"delay": "2s", **wrong})
    assert registry.all_sites(catalog) == [stored]
    change = sites.change_site(catalog, stored, {"recrawl": "12h", "max_pages": 5}, crawl=True)
    assert (change.site.settings.recrawl, change.site.settings.max_pages) == (43200, 5)
    assert registry.all_sites(catalog) == [change.site] and state(catalog, stored) == "queued"


def test_a_site_from_the_file_is_neither_changed_nor_removed(catalog, product):
    product.configure(URL)
    stored = registry.require(catalog, URL)
    with pytest.raises(ConfigError, match="configuration file"):
        sites.change_site(catalog, stored, {"collection": "other"})
    with pytest.raises(ConfigError, match="is defined in"):
        sites.remove_site(catalog, stored)


def test_new_rules_start_a_crawl_only_of_a_scheduled_site(catalog):
    stored = sites.add_site(catalog, URL, "default", crawl=False)
    stored = sites.change_path_rules(catalog, stored, {"deny": ["/a"]}).site
    assert (stored.settings.deny, state(catalog, stored)) == (("/a",), "idle")
    crawls.request_crawl(catalog, stored)
    crawls.stop_crawl(catalog, stored)
    sites.change_path_rules(catalog, registry.require(catalog, URL), {"deny": ["/b"]})
    assert state(catalog, stored) == "queued"


def test_crawls_are_requested_once_and_stopped_once(catalog):
    stored = sites.add_site(catalog, URL, "default")
    sites.add_site(catalog, "example.org", "default", crawl=False)
    assert not crawls.request_crawl(catalog, stored)
    assert [crawls.stop_crawl(catalog, stored) for _ in range(2)] == [True, False]
    assert crawls.request_collection_crawl(catalog, "default") == 1


def test_a_site_takes_its_pages_along_when_it_moves_or_is_removed(catalog, product, site):
    moved = sites.change_site(catalog, crawled(product, catalog, site, 2), {"collection": "other"})
    assert (indexed(catalog), indexed(catalog, "other"), moved.flush_problem) == (0, 3, None)
    with pytest.raises(ConfigError, match="only a part"):
        sites.find_whole_site(catalog, f"{site.url}/p1/")
    sites.remove_site(catalog, sites.find_whole_site(catalog, site.url))
    assert (indexed(catalog, "other"), registry.all_sites(catalog)) == (0, [])


def test_an_outage_of_the_engine_is_reported_and_undoes_nothing(catalog, monkeypatch):
    def unavailable(*_):
        raise EngineUnavailable("The engine is down.")

    monkeypatch.setattr(flushing, "flush_or_fail", unavailable)
    problem = sites.remove_site(catalog, sites.add_site(catalog, URL, "default")).flush_problem
    assert (problem.code, problem.message) == (ErrorCode.CHANGES_PENDING, "The engine is down.")
    assert registry.all_sites(catalog) == []


def test_a_hold_is_dismissed_or_confirmed_as_it_was_reviewed(catalog, product, site):
    stored = crawled(product, catalog, site, 14)
    site.routes |= {f"/p{number}": Reply(status=404) for number in range(12)}
    product.run("sitesearch", "crawl", site.url)
    assert (holds.dismiss_hold(catalog, stored), indexed(catalog)) == (12, 15)

    product.run("sitesearch", "crawl", site.url)
    with pytest.raises(HoldChanged):
        holds.confirm_hold(catalog, stored, reviewed="")
    with catalog.read() as connection:
        digest = describe_hold(connection, stored.id).digest
    assert holds.confirm_hold(catalog, stored, reviewed=digest) == holds.ConfirmedHold(12, None)
    assert (holds.count_held(catalog, stored), indexed(catalog)) == (0, 3)


def test_a_page_is_queued_under_the_site_that_covers_it(catalog):
    outer = sites.add_site(catalog, URL, "default", crawl=False)
    inner = sites.add_site(catalog, f"{URL}docs/", "default", crawl=False)
    url = f"{URL}docs/a"
    for address in ["/docs/a", "docs/a", "example.com/docs/a", "http://example.com/docs/a"]:
        assert pages.index_page(catalog, outer, address) == pages.SitePage(inner, url)
    with catalog.read() as connection:
        assert list(pings.find(connection, inner.id, [url])) == [url]
    with pytest.raises(ConfigError, match="is outside"):
        pages.index_page(catalog, outer, "https://example.org/")


def test_a_collection_is_created_once_under_a_valid_name(catalog):
    assert create_collection(catalog, " Help  Centre ").name == "help-centre"
    for name, cause in [("help-centre", "already a collection"), ("a/b", "cannot name")]:
        with pytest.raises(ConfigError, match=cause):
            create_collection(catalog, name)


def test_synonyms_are_removed_by_group_or_by_member(catalog):
    for group in (["sofa", "couch"], ["sofa", "settee"], ["sofa", "divan"]):
        tuning.add_synonyms(catalog, "default", [tuple(group)])
    left = tuning.remove_synonym_rule(catalog, "default", ("sofa", "couch")).tuning
    assert left.synonyms == (("sofa", "settee"), ("sofa", "divan"))
    assert collections.require(catalog, "default").tuning == left
    assert tuning.remove_synonyms(catalog, "default", "Sofa").tuning.synonyms == ()


def test_pinning_one_page_keeps_the_others(catalog):
    a, b = f"{URL}a", f"{URL}b"
    tuning.pin_pages(catalog, "default", "Price", [a])
    assert tuning.pin_pages(catalog, "default", "price", [b]).tuning.pins == {"price": (a, b)}
    assert tuning.unpin_page(catalog, "default", "price", a).tuning.pins == {"price": (b,)}
    assert tuning.unpin_page(catalog, "default", "price", b).tuning.pins == {}
    with pytest.raises(ConfigError, match="has no pins"):
        tuning.remove_pins(catalog, "default", "price")


def test_a_refused_boost_tells_a_wrong_factor_from_a_wrong_path(catalog):
    with pytest.raises(InvalidFactor):
        tuning.set_boost(catalog, "default", "/docs/", 0)
    with pytest.raises(ConfigError) as raised:
        tuning.set_boost(catalog, "default", "factory", 2)
    assert not isinstance(raised.value, InvalidFactor)
    assert tuning.set_boost(catalog, "default", "/docs/", 2).tuning.boosts == {"/docs/": 2}
    assert tuning.remove_boost(catalog, "default", "/docs/").tuning.boosts == {}


def test_concurrent_changes_to_the_tuning_are_all_kept(catalog):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: tuning.set_boost(catalog, "default", f"/{n}/", 2), range(12)))
    assert len(collections.require(catalog, "default").tuning.boosts) == 12


def test_rotation_returns_the_key_that_is_now_in_use(catalog):
    old = collections.require(catalog, "default").search_key
    new = keys.rotate_search_key(catalog, "default")
    assert old != new == collections.require(catalog, "default").search_key
    with pytest.raises(ConfigError, match="no collection named"):
        keys.rotate_search_key(catalog, "missing")

    login = logins.begin(catalog, 0)
    assert logins.is_valid(catalog, login, 1)
    assert keys.rotate_admin_key(catalog) == installation.admin_key(catalog)
    assert not logins.is_valid(catalog, login, 1)

    old, other = keys.user_agent(catalog, URL), keys.user_agent(catalog, "example.org")
    assert old != keys.rotate_user_agent(catalog, "example.com") == keys.user_agent(catalog, URL)
    assert keys.user_agent(catalog, "example.org") == other
