import re
from pathlib import Path

import pytest

from sitesearch.config.file import read_sites
from sitesearch.config.site import KEYS, read_arguments, web_address, with_settings
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import FieldRule, Site

SITE = Site(url="https://example.com/docs/")
PROJECT = Path(__file__).parents[2]
CLEAN = '[[sites]]\nurl = "example.com"\ndeny = ["/café/"]\nrecrawl = "12h"\n'


@pytest.mark.parametrize(
    ("key", "typed", "value"),
    [
        ("deny", "/admin/", ("/admin/",)),
        ("deny", r"/a/, *.pdf$,re:\d{1,3}", ("/a/", "*.pdf$", r"re:\d{1,3}")),
        ("deny", '["/a,/b"]', ("/a,/b",)),
        ("deny", "", ()),
        ("sources", "Links, sitemaps", ("links", "sitemaps")),
        (
            "sitemaps",
            "/a.xml example.com/b.xml".replace(" ", "\n"),
            ("https://example.com/a.xml", "https://example.com/b.xml"),
        ),
        ("exclude", "[data-x], .ad", ("[data-x], .ad",)),
        ("feed_content", "Yes", True),
        ("recrawl", "2 days", 172800),
        ("recrawl", "never", 0),
        ("delay", "250ms", 0.25),
        ("max_pages", "100,000", 100_000),
        ("max_file_size", "1.5 MB", 1_572_864),
        ("fields", '{"price": ".price"}', {"price": FieldRule(css=".price")}),
    ],
)
def test_an_argument_is_read_as_people_type_it(key, typed, value):
    assert getattr(with_settings(SITE, {key: typed}), key) == value


def test_repeated_list_arguments_add_up():
    arguments = read_arguments(["deny=/a/", "deny=/b/,/c/", "delay=1", "delay=2"])
    site = with_settings(SITE, arguments)
    assert (site.deny, site.delay) == (("/a/", "/b/", "/c/"), 2)


def test_repeated_tables_add_up_and_so_does_a_key_in_another_spelling():
    groups = ['groups={"/hr/": "hr"}', 'Groups={"/board/": ["board"]}']
    fields = [f'fields={{"{name}": ".{name}"}}' for name in "abc"]
    paths = ["render-never=/a/", "render-never=/b/", "render_never=/c/"]
    site = with_settings(SITE, read_arguments([*groups, *fields, *paths]))
    assert site.groups == {"/hr/": ("hr",), "/board/": ("board",)}
    assert site.fields == {name: FieldRule(css=f".{name}") for name in "abc"}
    assert site.render_never == ("/a/", "/b/", "/c/")
    assert read_arguments(["URL=1"]) == {"URL": "1"}  # a user's spider may declare it


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"denny": "/a"}, "Did you mean 'deny'"),
        ({"concurrency": "many"}, "whole number"),
        ({"concurrency": 0}, ">= 1"),
        ({"render": "sometimes"}, "auto, always and never"),
        ({"recrawl": "soon"}, '"3d"'),
        ({"collection": "My Docs"}, "lower-case"),
        ({"sources": []}, "one or more"),
        ({"feeds": ["ftp://example.com/x"]}, "http or https"),
        ({"headers": {"X-Key": "SITESEARCH_SECRET"}}, "never be sent"),
    ],
)
def test_a_bad_setting_is_refused_with_its_remedy(given, said):
    with pytest.raises(ConfigError, match=said):
        with_settings(SITE, given)


@pytest.mark.parametrize(
    "given",
    [
        {"auth": "me:hunter2"},
        {"auth": ["hunter2"]},
        {"headers": "hunter2"},
        {"url": "me:hunter2@a.b"},
    ],
)
def test_a_credential_in_the_wrong_place_is_refused_and_not_repeated(given):
    with pytest.raises(ConfigError) as error:
        with_settings(SITE, given)
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    "typed", ["", "exa mple.com", "http//a.com", "htp://a.com", "a..com", "./a"]
)
def test_a_mistyped_address_is_refused(typed):
    with pytest.raises(ConfigError, match="not a web address"):
        web_address(typed)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("[[sites]]", "[sites]").replace("url", "URL").encode(),
        CLEAN.replace('["/café/"]', '"/café/"').encode(),
    ],
)
def test_the_file_reads_the_same_however_it_was_saved(tmp_path, saved):
    (path := tmp_path / "sitesearch.toml").write_bytes(saved)
    assert read_sites(path) == [Site(url="https://example.com/", deny=("/café/",), recrawl=43200)]


@pytest.mark.parametrize(
    ("saved", "said"),
    [
        ("[[sites]]\nurl = “a.com”".encode(), "line 2.*curly quotes"),
        (b'[[sites]]\nurl = "a.com"\ndeny = ["re:\\d"]', "single quotes"),
        (b'[[site]]\nurl = "a.com"', "Did you mean 'sites'"),
        (b'[[sites]]\ndeny = ["/a"]', "site 1: It has no url"),
        (CLEAN.encode("cp1252"), "Save it again as UTF-8"),
    ],
)
def test_a_broken_file_is_refused_with_the_cause(tmp_path, saved, said):
    (path := tmp_path / "sitesearch.toml").write_bytes(saved)
    with pytest.raises(ConfigError, match=said):
        read_sites(path)


def test_the_example_file_is_valid_and_the_manual_describes_every_key():
    assert read_sites(PROJECT / "settings/sitesearch.example.toml")
    manual = (PROJECT / "docs/configuration.md").read_text()
    assert [key for key in KEYS if f"`{key}`" not in manual] == []


def test_the_manual_lists_exactly_the_variables_that_are_read():
    name = r"((?:SITESEARCH|ELASTICSEARCH|KIBANA|SCRAPYD?)_[A-Z_]+)"
    source = (PROJECT / "sitesearch/config/environment.py").read_text()
    manual = (PROJECT / "docs/configuration.md").read_text()
    assert set(re.findall(f"`{name}`", manual)) == set(re.findall(f'"{name}"', source))
