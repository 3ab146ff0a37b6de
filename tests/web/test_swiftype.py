"""The requests are written as Swiftype's jQuery plugins and Search UI's connector send them."""

import hashlib
import json
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.catalog.monitoring import analytics
from sitesearch.model.query import BadRequest
from sitesearch.web.swiftype.options import SwiftypeOptions
from tests.support.doc_examples import examples
from tests.support.serving import serving, shop
from tests.support.site import wait_until

SEARCH = "/api/v1/public/engines/search.json"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("swiftype")) as running:
        running.index_documents(*shop())
        yield running


def post(service, **options):
    response = service.http.post(SEARCH, json={"engine_key": service.key(), **options})
    assert response.status_code == 200, response.text
    return response.json()


def test_jsonp_a_form_and_json_give_the_same_answer(service):
    flat = {
        "engine_key": service.key(),
        "q": "telescope",
        "page": "2",
        "per_page": "2",
        "search_fields": "",
        "filters[page][price][type]": "range",
        "filters[page][price][from]": "30",
        "filters[page][price][to]": "70",
        "facets[page][]": ["dir1", "tags"],
        "fetch_fields[page][]": ["url", "price"],
        "sort_field[page]": "price",
        "sort_direction[page]": "asc",
    }
    answer = post(
        service,
        q="telescope",
        page=2,
        per_page=2,
        filters={"page": {"price": {"type": "range", "from": 30, "to": 70}}},
        facets={"page": ["dir1", "tags"]},
        fetch_fields={"page": ["url", "price"]},
        sort_field={"page": "price"},
        sort_direction={"page": "asc"},
    )
    script = service.http.get(SEARCH, params={**flat, "callback": "jQuery11_17", "_": "1"})
    assert script.headers["content-type"].startswith("text/javascript")
    assert json.loads(script.text.removeprefix("/**/jQuery11_17(").removesuffix(");")) == answer
    assert service.http.post(SEARCH, data=flat).json() == answer
    first, second = answer["records"]["page"]
    assert (first["price"], second["price"], "title" in first) == (50, 60, False)
    assert first["external_id"] == hashlib.sha1(first["url"].encode()).hexdigest()
    assert answer["info"]["page"] == {
        "query": "telescope",
        "current_page": 2,
        "num_pages": 3,
        "per_page": 2,
        "total_result_count": 5,
        "facets": {"dir1": {"shop": 5}, "tags": {"optics": 5, "stock": 5}},
    }


@pytest.mark.parametrize(
    ("wanted", "count"),
    [
        ({"tags": "sale"}, 2),
        ({"tags": ["sale", "stock"]}, 12),
        ({"tags": {"values": ["sale", "stock"]}}, 12),
        ({"tags": {"type": "and", "values": ["sale", "optics"]}}, 2),
        ({"tags": ["optics", "!sale"]}, 10),
        ({"tags": "sale", "price": 10}, 1),
        ({"price": {"type": "range", "from": 110}}, 2),
        ({"tags": []}, 15),
    ],
)
def test_each_kind_of_filter_narrows_the_search(service, wanted, count):
    assert post(service, filters={"page": wanted})["info"]["page"]["total_result_count"] == count


def test_highlights_are_escaped_and_marked_with_em(service):
    (record,) = post(service, q="walrus")["records"]["page"]
    assert record["title"].startswith("Walrus <img") and record["body"].startswith("A walrus")
    assert record["highlight"]["title"].startswith("<em>Walrus</em> &lt;img")


def test_highlights_have_the_size_and_the_fallback_that_were_asked_for(service):
    fields = {"page": {"body": {"size": 20}, "title": {"fallback": True}, "url": {}}}
    (record,) = post(service, q="uphill", highlight_fields=fields)["records"]["page"]
    assert record["highlight"] == {"body": "telescope <em>uphill</em> to ", "title": "Night walk"}


def test_the_example_of_fields_and_boosts_in_the_docs_works(service, tmp_path):
    (example,) = examples("swiftype.md", "sh", "Fields and boosts in a request")
    ours = {"https://search.example.com": service.url, "SEARCH_KEY": service.key()}
    output = example.run(service.product.env, cwd=tmp_path, replace=ours | {"votes": "price"})
    prices = [record["price"] for record in json.loads(output)["records"]["page"]]
    assert prices == list(range(120, 0, -10))


def test_a_spelling_suggestion_holds_no_markup(service):
    info = post(service, q='telescpe "><', spelling="strict")["info"]["page"]
    assert info["spelling_suggestion"]["text"].strip() == "telescope"


def test_another_document_type_is_answered_under_its_own_name(service):
    answer = post(service, q="soup", per_page=500, fetch_fields={"posts": ["title"]})
    assert answer["records"]["posts"][0]["title"] == "Lentil soup"
    assert answer["info"]["posts"]["per_page"] == 100


def test_a_suggestion_and_its_click_are_counted(service):
    asked = {"engine_key": service.key(), "q": "lenti"}
    answer = service.http.get("/api/v1/public/engines/suggest.json", params=asked).json()
    assert answer["record_count"] == 1
    (record,) = answer["records"]["page"]
    for route, query in (("pas", "prefix"), ("pc", "q")):
        click = {"t": 1, "engine_key": service.key(), "doc_id": record["id"], query: "lenti"}
        assert service.http.get(f"/api/v1/public/analytics/{route}", params=click).is_success

    def clicks():
        with service.catalog.read() as connection:
            return analytics.top_clicks(connection, "default", date.min)

    assert wait_until(lambda: clicks() == [analytics.PageCount(record["url"], 2)], 20)


def test_a_client_that_sends_credentials_is_let_in(service):
    headers = service.http.options(SEARCH, headers={"Origin": "https://a.example"}).headers
    assert headers["access-control-allow-origin"] == "https://a.example"
    assert headers["access-control-allow-credentials"] == "true"


@pytest.mark.parametrize(
    ("extra", "status"),
    [
        ({"callback": "alert(1);f"}, 400),
        ({"filters[page][at][type]": "distance"}, 400),
        ({"filters": "a", "filters[page]": "b"}, 400),
        ({"engine_key": "wrong"}, 403),
    ],
)
def test_what_cannot_be_answered_is_refused_in_json(service, extra, status):
    response = service.http.get(SEARCH, params={"engine_key": service.key(), **extra})
    assert (response.status_code, list(response.json())) == (status, ["error"])


NAMES = st.sampled_from(
    ["q", "page", "filters", "facets", "sort_field", "highlight_fields", "type", "values", "size"]
)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
    max_leaves=8,
)


@given(st.dictionaries(NAMES, VALUES).map(lambda body: json.dumps(body).encode()) | st.binary())
def test_any_body_is_a_request_or_is_refused_with_a_reason(body):
    try:
        assert SwiftypeOptions(b"", body).search_request().limit <= 100
    except BadRequest as error:
        assert str(error).endswith(".")
