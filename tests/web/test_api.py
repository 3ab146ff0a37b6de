import socket

import pytest

from sitesearch.catalog.sites import collections
from sitesearch.model.collection import Tuning
from sitesearch.model.document import Document
from tests.support.serving import serving, shop

ROUTES = ["search", "suggest", "cloud"]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("api")) as running:
        running.index_documents(*shop())
        yield running


def titles(response):
    assert response.status_code == 200, response.text
    return [hit["title"] for hit in response.json()["hits"]]


def test_a_search_takes_filters_facets_a_sort_and_a_page(service):
    asked = {"filter": ["dir1:shop", "price:20..70"], "sort": "-price", "facet": "tags"}
    response = service.get("search", q="telescope", limit=2, page=2, **asked)
    assert titles(response) == ["Telescope 5", "Telescope 4"]
    assert response.json()["total"] == 6
    assert response.json()["facets"] == {"tags": {"optics": 6, "stock": 5, "sale": 1}}


def test_suggest_completes_the_last_word_and_the_cloud_describes_the_matches(service):
    assert titles(service.get("suggest", q="lentil so")) == ["Lentil soup"]
    terms = [term["text"] for term in service.get("cloud", q="telescope").json()["terms"]]
    assert "tripod" in terms and "cumin" not in terms


def test_the_whole_text_comes_only_when_asked_for(service):
    assert "body" not in service.get("search", q="cumin").json()["hits"][0]
    assert "Simmer" in service.get("search", q="cumin", body="true").json()["hits"][0]["body"]


@pytest.mark.parametrize("route", ROUTES)
def test_nothing_is_read_without_the_whole_key(service, route):
    key = service.key()
    wrong = [key[:-1], key[:4], key + "0", key[:-1] + "g", "é\0", "%"]
    assert service.get(route, key="").status_code == 401
    assert {service.get(route, key=given).status_code for given in wrong} == {403}


def test_a_key_opens_only_its_own_collection_and_new_documents_need_no_restart(service):
    key = service.key("second")
    assert titles(service.get("search", key=key)) == []
    service.index_documents(
        Document(url="https://b.example/", site="b", title="Kiln"), collection="second"
    )
    assert titles(service.get("search", key=key)) == ["Kiln"]
    assert titles(service.get("search", q="kiln")) == []


def test_new_tuning_applies_to_the_next_request(service):
    assert titles(service.get("search", q="pottage")) == []
    collections.set_tuning(service.catalog, "default", Tuning(synonyms=(("pottage", "soup"),)))
    assert titles(service.get("search", q="pottage")) == ["Lentil soup"]


def test_a_rotated_key_stops_working_at_once(service):
    old = service.key("rotated")
    assert service.get("search", key=old).status_code == 200
    new = service.keys("--collection", "rotated", "--rotate", "search")
    assert service.get("search", key=old).status_code == 403
    assert service.get("search", key=new["search"]).status_code == 200
    assert service.get("search", key=new["admin"]).status_code == 403
    newer = service.keys("--collection", "rotated", "--rotate", "admin")
    assert newer["search"] == new["search"] and newer["admin"] != new["admin"]


@pytest.mark.parametrize(
    ("parameters", "named"),
    [
        ({"limit": "ten"}, "limit"),
        ({"limit": 101}, "limit"),
        ({"page": 0}, "page"),
        ({"page": "9" * 5000}, "page"),
        ({"q": "w" * 1001}, "too long"),
        ({"filter": "blog"}, "colon"),
        ({"sort": "price:up"}, "direction"),
        ({"track": "maybe"}, "track"),
    ],
)
def test_a_bad_parameter_is_named_in_an_error_that_another_origin_can_read(
    service, parameters, named
):
    response = service.get("search", **parameters)
    assert response.status_code == 400
    assert named in response.json()["error"]
    assert response.headers["access-control-allow-origin"] == "*"


def test_only_the_api_is_open_to_other_origins(service):
    asking = {"Origin": "https://a.example", "Access-Control-Request-Headers": "content-type"}
    allowed = service.http.options("/api/v1/search", headers=asking).headers
    assert allowed["access-control-allow-origin"] == "*"
    assert allowed["access-control-allow-headers"] == "content-type"
    assert "access-control-allow-origin" not in service.http.get("/healthz", headers=asking).headers


def test_openapi_describes_what_a_search_really_answers(service):
    described = service.http.get("/openapi.json").json()
    answer = described["paths"]["/api/v1/search"]["get"]["responses"]["200"]["content"]
    assert answer["application/json"]["schema"] == {"$ref": "#/components/schemas/SearchAnswer"}
    schemas = described["components"]["schemas"]
    real = service.get("search", q="soup").json()
    assert set(schemas["SearchAnswer"]["required"]) == set(real)
    assert set(schemas["Hit"]["required"]) == set(real["hits"][0])
    assert service.http.get("/docs").status_code == 404


def test_a_long_body_is_refused_whether_or_not_its_length_is_declared(service):
    for content in (b"x" * 70_000, iter([b"x" * 10_000] * 7)):
        response = service.http.post("/api/v1/public/engines/search.json", content=content)
        assert (response.status_code, "too long" in response.json()["error"]) == (413, True)


def test_headers_that_never_end_are_cut_off(service):
    with socket.create_connection(("127.0.0.1", service.http.base_url.port), 10) as connection:
        connection.sendall(b"GET /healthz HTTP/1.1\r\nX-Long: " + b"x" * 66_000)
        assert connection.recv(100).startswith(b"HTTP/1.1 400")


def test_a_catalog_that_is_away_gives_503_until_it_is_back(service):
    key = service.key()

    def rename(old, new):
        with service.catalog.write() as connection:
            connection.exec_driver_sql(f"ALTER TABLE {old} RENAME TO {new}")

    rename("collections", "away")
    away = service.http.get("/api/v1/search", params={"key": key})
    health = service.http.get("/healthz")
    rename("away", "collections")
    assert (away.status_code, health.status_code) == (503, 503)
    assert "catalog" in away.text and str(service.product.folder) not in away.text
    assert service.http.get("/healthz").status_code == 200
