"""Deduplication by canonical links and by equal text."""

from hypothesis import given
from hypothesis import strategies as st

from sitesearch.model.site import Site
from sitesearch.model.verdict import Reason
from sitesearch.policy.access import AccessRules
from sitesearch.policy.deduplication import DedupCandidate, Deduplication

ROOT = "https://example.com"
RULES = AccessRules(Site(url=f"{ROOT}/"))


def page(path, text="", canonical=""):
    canonical = canonical and (canonical if "//" in canonical else ROOT + canonical)
    return DedupCandidate(ROOT + path, Reason.INDEXED, "", True, False, text or path, canonical, "")


def ineligible(path, reason, target=""):
    return DedupCandidate(ROOT + path, reason, target and ROOT + target, False, False, "", "", "")


def duplicates(*pages):
    """Map the path of each page that is left out to its reason and the path indexed instead."""
    deduplication = Deduplication(pages, RULES)
    verdicts = {page.url: deduplication.verdict(page.url) for page in pages if page.eligible}
    return {
        url.removeprefix(ROOT): (verdict.reason, verdict.target.removeprefix(ROOT))
        for url, verdict in verdicts.items()
        if verdict.target
    }


def test_a_variant_follows_redirects_and_chains_to_the_indexed_page():
    pages = page("/a", canonical="/old"), ineligible("/old", Reason.REDIRECT, "/b")
    assert duplicates(*pages, page("/b", canonical="/long"), page("/long")) == {
        "/a": ("canonical", "/long"),
        "/b": ("canonical", "/long"),
    }


def test_a_canonical_beats_the_shorter_address_of_its_own_copy():
    assert duplicates(page("/p", "x", "/pretty"), page("/pretty", "x")) == {
        "/p": ("canonical", "/pretty")
    }


def test_canonical_links_that_would_lose_a_page_are_ignored_and_explained():
    pages = [
        page("/"),
        page("/off", canonical="https://example.net/"),
        page("/dead", canonical="/404"),
        ineligible("/404", Reason.GONE),
        page("/x", canonical="/y"),
        page("/y", canonical="/x"),
        page("/home", canonical="/"),
        page("/hub"),
        *(page(f"/many{n}", canonical="/hub") for n in range(3)),
    ]
    assert duplicates(*pages) == {}
    assert set(Deduplication(pages, RULES).faults) == {page.url for page in pages if page.canonical}


def test_the_shortest_address_stands_for_its_duplicates_and_https_beats_http():
    plain = DedupCandidate("http://example.com/a", Reason.INDEXED, "", True, False, "x", "", "")
    assert duplicates(page("/print/a", "x"), plain, page("/a", "x")) == {
        "/print/a": ("duplicate", "/a"),
        plain.url: ("duplicate", "/a"),
    }


paths = st.sampled_from(["/", "/a", "/b", "/cc", "/dd", "/e?x=1", "/e"])
sites = st.dictionaries(paths, st.tuples(st.sampled_from("xyz"), paths | st.just("")))


@given(sites, st.randoms())
def test_order_plays_no_part_and_every_duplicate_points_to_an_indexed_page(site, random):
    pages = [page(path, text, canonical) for path, (text, canonical) in site.items()]
    result = duplicates(*pages)
    random.shuffle(pages)
    assert duplicates(*pages) == result
    assert all(target in site and target not in result for _, target in result.values())
