"""Custom fields on the search server: plainly queryable, bounded, and never rejected."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sitesearch.index import open_index
from sitesearch.index.elasticsearch import engine
from sitesearch.index.elasticsearch.layout import MAX_CUSTOM_FIELDS
from tests.support.by_hand import collection_on_server
from tests.support.engines import doc

OSLO = {"lat": 59.9, "lon": 10.7}
KAYAK = {"price": 120, "colour": ["Red", "Sea blue"], "since": "2024-05-01T00:00:00Z", "at": OSLO}
SHOP = [
    doc("/kayak", "Kayak", fields=KAYAK),
    doc("/paddle", "Paddle", fields={"price": 9.5, "colour": "Red", "og:type": "product"}),
    doc("/map", "Map", fields={"price": "free", "colour": 7, "since": "ever", "at": "home"}),
]


@pytest.fixture
def shop(request, tmp_path):
    with collection_on_server(request, tmp_path) as collection:
        collection.index.prepare()
        collection.write(*SHOP[:2])
        collection.write(SHOP[2])
        yield collection


def custom_types(collection):
    return {k: v["type"] for k, v in collection.properties()["fields"]["properties"].items()}


def test_a_field_serves_ranges_terms_sorts_and_aggregations_also_after_a_rebuild(shop, monkeypatch):
    monkeypatch.setattr(engine, "_BATCH_CHARACTERS", 1)
    mapped = shop.properties()
    for state in ("as written", "rebuilt"):
        assert shop.paths({"range": {"fields.price": {"gt": 10}}}) == ["/kayak"]
        assert shop.paths({"term": {"fields.price": 9.5}}) == ["/paddle"]
        assert shop.paths({"term": {"fields.price.keyword": "free"}}) == ["/map"]
        assert shop.paths({"term": {"fields.colour": "Sea blue"}}) == ["/kayak"]
        assert shop.paths({"match": {"fields.colour.text": "blue"}}) == ["/kayak"]
        assert shop.paths({"range": {"fields.colour.number": {"gt": 5}}}) == ["/map"]
        assert shop.paths({"term": {"fields.og:type": "product"}}) == ["/paddle"]
        assert shop.paths({"range": {"fields.since": {"gte": "2024-05"}}}) == ["/kayak"]
        assert shop.paths({"geo_distance": {"distance": "9km", "fields.at": OSLO}}) == ["/kayak"]
        assert shop.paths({"match_all": {}}, sort="fields.price") == ["/paddle", "/kayak", "/map"]
        aggs = {"a": {"terms": {"field": "fields.colour"}}, "b": {"max": {"field": "fields.price"}}}
        found = shop.post("/_search", {"aggs": aggs})["aggregations"]
        assert found["a"]["buckets"][0] == {"key": "Red", "doc_count": 2}
        assert found["b"]["value"] == 120
        assert shop.properties() == mapped
        if state == "as written":
            # Each page in a batch of its own, and first the one that would give other types.
            shop.index.replace(reversed(SHOP))


def test_a_range_is_not_misled_by_values_of_another_type(shop):
    def above(field, low):
        return sorted(shop.paths({"range": {f"fields.{field}": {"gt": low}}}))

    first = doc("/a", fields={"cost": "Call us", "stock": "9", "zip": "01234", "since": 5})
    later = [
        doc("/b", fields={"cost": 9, "stock": "100", "zip": "99999", "since": "1700000000"}),
        doc("/c", fields={"cost": "200.50", "stock": "few", "since": "2025-01-01"}),
    ]
    shop.write(first)
    shop.write(*later)
    assert above("stock", 50) == ["/b"] and above("cost.number", 50) == ["/c"]
    assert shop.paths({"range": {"fields.since": {"lt": "2000"}}}) == []
    assert shop.paths({"term": {"fields.cost.keyword": "Call us"}}) == ["/a"]

    shop.index.replace([first, *later])
    assert above("cost", 50) == above("cost.number", 50) == ["/c"]
    assert shop.paths({"term": {"fields.cost.keyword": "Call us"}}) == ["/a"]
    assert custom_types(shop)["zip"] == "keyword"


def test_the_source_has_each_value_once_and_the_first_releases_queries_still_work(shop):
    costly = [{"term": {"custom.name": "price"}}, {"range": {"custom.number": {"gt": 10}}}]
    for query in (
        {"term": {"tags": "colour:Sea blue"}},
        {"nested": {"path": "custom", "query": {"bool": {"filter": costly}}}},
        {"nested": {"path": "custom", "query": {"range": {"custom.date": {"gte": "2024-05"}}}}},
        {"term": {"title.keyword": "Kayak"}},
        {"query_string": {"query": "sea AND kayak"}},
    ):
        (hit,) = shop.post("/_search", {"query": query})["hits"]["hits"]
        assert hit["_source"].keys() == {"url", "site", "title", "content_type", "fields"}
        assert hit["_source"]["fields"] == KAYAK
    (hit,) = shop.post("/_search", {"query": {"match": {"title": "map"}}})["hits"]["hits"]
    assert hit["_source"]["other_fields"] == {"at": "home"}


NAMES = st.sampled_from(["price", "colour", "since", "at", "price.keyword", "at.lat", "a.b",
                         "", " ", ".", "_id", "*", "properties", "ü", "x" * 300])  # fmt: skip
SCALARS = (
    st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.text(max_size=5)
    | st.booleans()
    | st.none()
    | st.sampled_from(["NaN", "1e999", "2024-02-30", "+999999999-01-01", "0000-01-01", "1,2", OSLO])
    | st.sampled_from([{"lat": 99, "lon": 0}, {"": 1}, {}, "2024-01-01T25:00", 10**400])
)
VALUES = SCALARS | st.lists(SCALARS | st.lists(SCALARS, max_size=2), max_size=3)


def test_no_name_or_value_gets_a_page_rejected_or_changed(shop):
    @settings(max_examples=8, suppress_health_check=list(HealthCheck))
    @given(st.lists(st.dictionaries(NAMES, VALUES, max_size=8), min_size=20, max_size=20))
    def check(all_fields):
        pages = [doc(f"/odd/{n:02}", fields=fields) for n, fields in enumerate(all_fields)]
        shop.write(*pages)
        odd = (page for page in shop.index.documents() if "/odd/" in page.url)
        assert sorted(odd, key=lambda page: page.url) == pages

    check()


def test_the_mapping_is_bounded_and_a_rebuild_frees_what_no_page_uses(shop):
    junk = [doc(f"/{n}", fields={f"junk{n}-{k}": k for k in range(50)}) for n in range(6)]
    late = doc("/late", fields={"weight": 3, "where": OSLO})
    shop.write(*junk)
    shop.write(late)
    full = custom_types(shop)
    assert len(full) == MAX_CUSTOM_FIELDS and "price" in full and "weight" not in full
    assert shop.paths({"term": {"tags": "weight:3"}}) == ["/late"]
    assert shop.paths({"query_string": {"query": "a b c d e f g h i j k kayak"}}) == ["/kayak"]
    shop.index.replace([late, *junk, *SHOP])
    assert custom_types(shop) == full
    shop.write(
        *(doc(f"/{n}") for n in range(6)), doc("/kayak"), doc("/paddle", fields={"colour": 1})
    )
    shop.index.replace([late, SHOP[2]])
    assert custom_types(shop) == {
        **dict.fromkeys(("price", "since", "at"), "keyword"),
        **dict.fromkeys(("colour", "weight"), "double"),
        "where": "geo_point",
    }


def test_writers_that_add_one_name_with_different_types_at_once_lose_no_page(shop):
    def write(number):
        value = [5, "five", OSLO, "2024-05-05"][number]
        page = doc(
            f"/{number}",
            fields={"size": value, f"own{number}": 1},
            language=("de", "fr", "es", "it")[number],
        )
        with closing(open_index(shop.environment, "default")) as own:
            return own.write([page], [])

    with ThreadPoolExecutor(4) as writers:
        assert list(writers.map(write, range(4))) == [[]] * 4
    shop.index.refresh()
    for number in range(4):
        assert shop.paths({"term": {f"fields.own{number}": 1}}) == [f"/{number}"]
