"""Which pages are versions and translations of one page, and what deduplication keeps apart."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.packing import pack
from sitesearch.model.page import Page, Template
from sitesearch.model.site import Site
from sitesearch.model.verdict import Reason
from sitesearch.policy.access import AccessRules
from sitesearch.policy.deduplication import DedupCandidate, Deduplication
from sitesearch.policy.variants import find_variants

ROOT = "https://example.com"
RULES = AccessRules(Site(url=f"{ROOT}/"))


def page(path, title="Backup", text="", canonical="", **more):
    canonical = canonical and ROOT + canonical
    values = Reason.INDEXED, "", True, False, text or path, canonical, "", title
    return DedupCandidate(ROOT + path, *values, **more)


def sets(*pages):
    """Return each set of several variants, as paths in their order of preference."""
    found, by_set = find_variants(Deduplication(pages, RULES)), {}
    for url in sorted(found, key=lambda url: found[url].order):
        by_set.setdefault(found[url].set_id or url, []).append(url.removeprefix(ROOT))
    return sorted(paths for paths in by_set.values() if len(paths) > 1)


def indexed(*pages):
    return {each.url.removeprefix(ROOT) for each in Deduplication(pages, RULES).indexed_pages()}


@pytest.mark.parametrize(
    "names",
    [
        ["latest", "2.0", "1.0"],
        ["stable", "latest", "v3.10", "v3.9", "dev"],
        ["current", "16", "9.6", "devel"],
        ["v2", "v1"],
        ["2.x", "2.9", "1.0", "3.0-beta"],
    ],
)
@given(data=st.data())
def test_versions_are_in_order_whatever_the_order_of_the_pages(names, data):
    pages = [page(f"/docs/{name}/backup", f"Backup - Tool {name}") for name in names]
    assert sets(*data.draw(st.permutations(pages))) == [[f"/docs/{n}/backup" for n in names]]


def test_the_manuals_own_folder_is_its_current_version():
    pages = [
        page("/docs/next/a", version="current"),
        page("/docs/a", version="2.0"),
        page("/docs/1.0/a", version="1.0"),
    ]
    assert sets(*pages) == [["/docs/a", "/docs/1.0/a", "/docs/next/a"]]


@pytest.mark.parametrize(
    "titles",
    [
        {"/blog/": "Blog", "/blog/2/": "Blog 2", "/blog/3/": "Blog 3"},
        {"/releases/3.1/": "Release 3.1", "/releases/3.2/": "Release 3.2"},
        {"/2024/report": "Report 2024", "/2025/report": "Report 2025"},
        {"/lessons/1.1/text": "Nouns", "/lessons/1.2/text": "Verbs"},
        {"/posts/1/comments": "Comments", "/posts/2/comments": "Comments"},
        {"/course/1.1/exercises": "Exercises 1.1", "/course/1.2/exercises": "Exercises 1.2"},
        {f"/issues/{n}/editorial": "Editorial" for n in (11, 12, "current")},
        {f"/docs/{year}/{month}": month for year in (2024, 2025) for month in "abc"},
        {"/about": "About", "/dev/about": "About"},
    ],
)
def test_numbers_and_names_alone_make_no_versions(titles):
    assert sets(*(page(path, title) for path, title in titles.items())) == []


def translated(path, language, *named):
    urls = tuple(sorted(ROOT + each for each in named))
    key = pack(Page(url=ROOT + path, translations=urls), (), Template(), "").translation_key
    return page(path, language=language, translation_key=key)


def test_translations_are_one_set_unless_a_template_falls_back_on_a_home_page():
    pages = [
        translated("/en/", "en", "/en/", "/de/"),
        translated("/de/", "de", "/en/", "/de/"),
        translated("/en/prices", "en", "/en/", "/de/"),
        translated("/en/returns", "en", "/en/returns", "/de/"),
        translated("/de/preise", "de", "/en/", "/de/"),
        # These name each other, and not themselves.
        translated("/team", "en", "/de/wir"),
        translated("/de/wir", "de", "/team"),
        # These are named without their last slash.
        translated("/us/k/", "en", "/us/k", "/uk/k"),
        translated("/uk/k/", "en", "/us/k", "/uk/k"),
    ]
    assert sets(*pages) == [["/de/", "/en/"], ["/team", "/de/wir"], ["/uk/k/", "/us/k/"]]


def test_a_canonical_link_folds_no_version_and_no_translation():
    pages = [page(f"/docs/{n}/a", canonical="/docs/current/a") for n in ("current", 16, 15, 14)]
    pages += [page("/en/p", language="en"), page("/fr/t", language="fr", canonical="/en/p")]
    assert len(indexed(*pages)) == 6 and [*map(len, sets(*pages))] == [4, 2]
    assert Deduplication(pages, RULES).faults == {}


def test_a_page_that_only_leads_to_the_versions_is_not_the_current_one():
    paths = ["/manual/", *(f"/manual/{n}/{rest}" for n in ("1.0", "2.0") for rest in ("", "a"))]
    found = find_variants(Deduplication(map(page, paths), RULES))
    assert not found[f"{ROOT}/manual/2.0/a"].outdated and found[f"{ROOT}/manual/1.0/a"].outdated


def test_equal_text_is_one_set_and_no_duplicate_across_languages_and_versions():
    pages = [page("/a", text="x", language="en"), page("/de/a", text="x", language="de")]
    assert indexed(*pages) == {"/a", "/de/a"} and sets(*pages) == [["/a", "/de/a"]]
    pages = [page(f"/docs/{name}/a", text="x") for name in ("1.0", "latest")]
    assert len(indexed(*pages)) == 2 and sets(*pages) == [["/docs/latest/a", "/docs/1.0/a"]]


def test_no_page_gives_way_to_one_that_its_readers_may_not_read():
    private = {"private_reason": "It needs a login."}
    assert indexed(page("/a", text="x", **private), page("/long", text="x")) == {"/long"}
    assert indexed(page("/a", **private), page("/b", canonical="/a")) == {"/a", "/b"}
    assert indexed(page("/a"), page("/b", canonical="/a", **private)) == {"/a"}
    apart = page("/a", text="x", groups="hr"), page("/b", text="x", groups="board")
    assert indexed(*apart) == {"/a", "/b"} and sets(*apart) == [["/a", "/b"]]


def test_a_public_page_says_nothing_of_its_private_variants():
    pages = [page("/docs/1.0/a", language="en"), page("/docs/2.0/a", language="en", groups="beta")]
    old = find_variants(Deduplication(pages, RULES))[f"{ROOT}/docs/1.0/a"]
    assert not old.superseded and old.other_versions == ()
