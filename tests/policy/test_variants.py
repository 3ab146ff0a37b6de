"""Which pages are versions and translations of one page, and what deduplication keeps apart."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.model.site import Site
from sitesearch.model.verdict import Reason
from sitesearch.policy.deduplication import DedupCandidate, Deduplication
from sitesearch.policy.variants import find_variants

ROOT = "https://example.com"
SITE = Site(url=f"{ROOT}/")


def page(path, title="Backup", text="", canonical="", **more):
    canonical = canonical and ROOT + canonical
    values = Reason.INDEXED, "", True, False, text or path, canonical, "", title
    return DedupCandidate(ROOT + path, *values, **more)


def sets(*pages):
    """Return each set of several variants, as paths in their order of preference."""
    found, by_set = find_variants(Deduplication(pages, SITE)), {}
    for url in sorted(found, key=lambda url: found[url].order):
        by_set.setdefault(found[url].set_id or url, []).append(url.removeprefix(ROOT))
    return sorted(paths for paths in by_set.values() if len(paths) > 1)


def indexed(*pages):
    return {each.url.removeprefix(ROOT) for each in Deduplication(pages, SITE).indexed_pages()}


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
    pages = [page(f"/en/{name}/backup", f"Backup - Tool {name}") for name in names]
    assert sets(*data.draw(st.permutations(pages))) == [[f"/en/{n}/backup" for n in names]]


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
        {"/about": "About", "/dev/about": "About"},
    ],
)
def test_numbers_and_names_alone_make_no_versions(titles):
    assert sets(*(page(path, title) for path, title in titles.items())) == []


def test_translations_are_one_set_unless_a_template_names_the_home_pages_everywhere():
    home = f"{ROOT}/"
    pages = [
        page("/", language="en", translation_key=home),
        page("/de/", language="de", translation_key=home),
        page("/prices", language="en", translation_key=f"?{home}"),
        page("/de/preise", language="de", translation_key=f"?{home}"),
        # These name each other, and not themselves.
        page("/team", language="en", translation_key=f"?{ROOT}/de/wir"),
        page("/de/wir", language="de", translation_key=f"?{ROOT}/de/wir"),
    ]
    assert sets(*pages) == [["/", "/de/"], ["/team", "/de/wir"]]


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
    old = find_variants(Deduplication(pages, SITE))[f"{ROOT}/docs/1.0/a"]
    assert not old.superseded and old.other_versions == ()
