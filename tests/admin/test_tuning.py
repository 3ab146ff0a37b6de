"""Tuning from the command line before a crawl, and boosts that an earlier release stored."""

import pytest

from sitesearch.admin import tuning
from sitesearch.model.errors import ConfigError
from sitesearch.search.tuning import BoostPrefix
from tests.support.stored_pages import store

A, B = "https://a.example", "https://b.example"


def test_the_command_line_tunes_before_the_first_crawl_and_says_so(product):
    def run(*arguments):
        done = product.run("sitesearch", "tuning", *arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    assert "no site yet, so the pin changes nothing" in run("pin", "cost", f"{A}/a")
    assert f"cost: {A}/b {A}/a\n" in run("pin", "cost", f"{A}/b")
    assert "applies to no page" in run("boost", "/docs/", "2")
    assert run("show").count("A pin has no effect") == 2


def test_only_a_caller_that_allows_it_tunes_a_site_that_is_not_added_yet(catalog):
    store(catalog, A, [f"{A}/a"])
    with pytest.raises(ConfigError, match="none of this collection's sites"):
        tuning.pin_pages(catalog, "default", "q", [f"{B}/b"])
    ahead = tuning.pin_pages(catalog, "default", "q", [f"{B}/b"], allow_new_site=True)
    assert "has not been added yet" in ahead.message
    replaced = tuning.pin_pages(catalog, "default", "q", ["a.example/a/"], replace=True)
    assert replaced.tuning.pins == {"q": (f"{A}/a",)}


def test_a_path_on_several_sites_must_be_written_in_full(catalog):
    for root in (A, B):
        store(catalog, root, [f"{root}/about"])
    with pytest.raises(ConfigError, match="Several of the collection's sites"):
        tuning.pin_pages(catalog, "default", "q", ["/about"])


def test_a_stored_path_covers_every_site_and_is_removed_by_the_address_that_made_it(catalog):
    assert BoostPrefix.parse("/docs/").covers(f"{B}/docs/x")
    assert BoostPrefix.parse("http://www.a.example/docs/").covers(f"{A}/docs/x")
    for prefix in ("/docs/", f"{A}/docs/", "http://www.a.example/docs/"):
        boosts = tuning.set_boost(catalog, "default", prefix, 2).tuning.boosts
    assert list(boosts) == ["/docs/", "http://www.a.example/docs/"]
    for left in (["/docs/"], []):
        assert list(tuning.remove_boost(catalog, "default", f"{A}/docs/").tuning.boosts) == left
