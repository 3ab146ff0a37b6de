"""Filters, ranges, facets, sorting and paging."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitesearch.model.query import BadRequest, Filter, Range, SearchRequest, Sort
from sitesearch.search.parameters import parse_request
from tests.support.engines import ENGINES, UNTUNED, doc, indexed_corpus, paths

PRICES = {"/a": 9.5, "/b": 100, "/c": -2, "/d": 10}
PAGES = [
    doc("/a", "apple", "item", dir1="shop", keywords=("x", "y"),
        published_at="2024-01-31T23:00:00Z",
        fields={"price": 9.5, "colour": ["red", "Blue", "red"], "due": "2025-03-01T10:00:00Z"}),
    doc("/b", "Banana", "item", dir1="shop", keywords=("x",), published_at="2024-02-01T00:00:00Z",
        fields={"price": 100, "colour": "red", "size": "<10", "title": "own"}),
    doc("/c", "Éclair", "item", dir1="blog", published_at="1969-06-01T00:00:00Z",
        fields={"price": -2, "colour": "green", "due": "2024-12-24", "a.b": "dotted"}),
    doc("/d", "fig", "item other", dir1="2024-01-31", fields={"price": 10.0}),
    doc("/e", "", "item"),
]  # fmt: skip


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as filled:
        yield filled


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (["dir1:shop"], "ab"),
        (["dir1:shop", "dir1:blog"], "abc"),
        (["dir1:shop", "colour:Blue"], "a"),
        (["-dir1:shop", "-price:10"], "ce"),
        (["dir1:2024-01-31"], "d"),
        (["keywords:y"], "a"),
        (["url:https://example.com/e"], "e"),
        (["fields.title:own"], "b"),
        (["a.b:dotted"], "c"),
        (['size:"<10"'], "b"),
        (["price:9.50"], "a"),
        (["price:9.5..10"], "ad"),
        (["price:>9.5", "price:<100"], "d"),
        (["price:..0"], "c"),
        (["-price:0.."], "ce"),
        (["published_at:2024-01-31"], "a"),
        (["published_at:<=2024-01-31"], "ac"),
        (["published_at:>2024-01-31"], "b"),
        (["published_at:2024"], "ab"),
        (["published_at:2024-02"], "b"),
        (["published_at:2024-01..2024-02"], "ab"),
        (["published_at:<=2024-01"], "ac"),
        (["published_at:<2024-02-01T00:00:00Z"], "ac"),
        (["published_at:>2024-01-31T23:00:00Z"], "b"),
        (["published_at:1960-01-01..1969-12-31"], "c"),
        (["published_at:2024-02-01T01:00:00+01:00"], "b"),
        (["published_at:-1e99..1e99"], "abc"),
        (["due:>=2025-01-01"], "a"),
        (["nothing:1..2"], ""),
        (["published_at:soon"], ""),
    ],
)
def test_filters_narrow_the_results(corpus, filters, expected):
    for q in ("item", ""):
        assert sorted(corpus.paths(q, filters=filters)) == [f"/{name}" for name in expected]


BOUNDS = st.none() | st.sampled_from(list(PRICES.values())) | st.floats(-200, 200)


@settings(max_examples=40)
@given(BOUNDS, BOUNDS)
def test_a_range_holds_just_the_numbers_between_its_bounds(corpus, low, high):
    request = SearchRequest(filters=(Range("price", low, high),))
    inside = {
        path
        for path, price in PRICES.items()
        if (low is None or low <= price) and (high is None or price <= high)
    }
    assert set(paths(corpus.searcher.search(request, UNTUNED))) == inside


def test_facets_count_all_matching_pages(corpus):
    facets = corpus.search("item", limit=1, facets=["dir1,colour", "keywords", "none"]).facets
    assert {name: list(counts.items()) for name, counts in facets.items()} == {
        "dir1": [("shop", 2), ("2024-01-31", 1), ("blog", 1)],
        "colour": [("red", 2), ("Blue", 1), ("green", 1)],
        "keywords": [("x", 2), ("y", 1)],
        "none": [],
    }
    assert corpus.search("other", facets=["fields.price"]).facets == {"fields.price": {"10": 1}}
    assert corpus.search(filters=["dir1:blog"], facets=["dir1"]).facets == {"dir1": {"blog": 1}}


@pytest.mark.parametrize(
    ("sort", "first"),
    [
        ("price", "cadbe"),
        ("-price", "bdace"),
        ("title", "abcde"),
        ("title:desc", "dcbae"),
        ("published_at:desc", "bac"),
        ("published_at", "cab"),
        ("colour", "acb"),
        ("due", "ca"),
    ],
)
def test_sorting_puts_pages_without_the_field_last(corpus, sort, first):
    found = [path for n in (1, 2, 3) for path in corpus.paths("item", sort=sort, limit=2, page=n)]
    assert found[: len(first)] == [f"/{name}" for name in first]
    assert len(set(found)) == 5


def test_paging_shows_each_page_once(corpus):
    pages = [corpus.search("item", limit=2, page=n) for n in (1, 2, 3, 5000)]
    assert [path for page in pages for path in paths(page)] == corpus.paths("item")
    assert {page.total for page in pages} == {5}


def test_parameters_are_read_as_people_type_them():
    request = parse_request(filters=[" dir1 : blog ", "", "note:Wait..."], sort="price:DESC")
    assert request.filters == (Filter("dir1", ("blog",)), Filter("note", ("Wait...",)))
    assert request.sort == Sort("price", descending=True)
    assert parse_request(sort="relevance").sort is None


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"filters": ["blog"]}, "no colon"),
        ({"filters": [":blog"]}, "cannot name a field"),
        ({"filters": ["price:>cheap"]}, "Use a number"),
        ({"filters": ["price:1..nan"]}, "Use a number"),
        ({"filters": [f"a:{n}" for n in range(51)]}, "too many filters"),
        ({"facets": ["published_at"]}, "range"),
        ({"sort": "price:up"}, "asc or desc"),
        ({"limit": 0}, "from 1 to 100"),
        ({"page": 1001}, "first 10000"),
        ({"q": "w " * 600}, "too long"),
    ],
)
def test_a_bad_parameter_names_its_remedy(options, said):
    with pytest.raises(BadRequest, match=said):
        parse_request(**options)


PARAMETER = st.text(st.sampled_from('ab1.:-<>="e\\*\0\ud800é '), max_size=8)


@settings(max_examples=60)
@given(PARAMETER, PARAMETER, PARAMETER)
def test_any_parameter_is_either_refused_or_answered(corpus, name, value, other):
    for options in ({"filters": [f"{name}:{value}"]}, {"facets": [other]}, {"sort": other}):
        try:
            answer = corpus.search(**options)
        except BadRequest:
            continue
        assert len(answer.hits) == answer.total
