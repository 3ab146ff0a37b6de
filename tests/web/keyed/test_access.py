"""Who may call the routes that take a secret key."""

import http.client
import json
import re
import ssl

import httpx

from tests.support.product import PROJECT
from tests.support.programs import EMBEDDED_ONLY, Program, bearer, description, stranger
from tests.support.proxies import https_proxy

pytestmark = EMBEDDED_ONLY

SITES = "/api/v1/admin/sites"


def test_every_route_asks_for_its_own_kind_of_key_and_is_documented(service):
    program, described = Program(service), description(service.url)
    assert described["components"]["securitySchemes"]["adminKey"]["scheme"] == "bearer"
    # A client generator fails on, or repeats, a record that is written out in each route.
    assert '"properties"' not in json.dumps([*described["paths"][SITES].values()])
    assert "Site" in described["components"]["schemas"]
    others = {"adminKey": program.write_key, "writeKey": program.admin_key}
    operations = [
        (method, path, operation)
        for path, methods in described["paths"].items()
        for method, operation in methods.items()
        if path.startswith(("/api/v1/admin", "/api/v1/documents"))
    ]
    for method, path, operation in operations:
        ((scheme,),) = operation["security"]
        assert (scheme == "adminKey") == path.startswith("/api/v1/admin/")
        url = path.format(site_id=1, collection=program.collection)
        for key, status in ((others[scheme], 403), (program.search_key, 403), (None, 401)):
            headers = stranger() | (bearer(key) if key else {})
            answer = service.http.request(method, url, headers=headers)
            assert answer.status_code == status, (method, path)

    manual = (PROJECT / "docs/admin-api.md").read_text()
    assert set(re.findall(r"(?m)^\| `([A-Z]+ \S+)` \|", manual)) == {
        f"{method.upper()} {path.format(site_id='{id}', collection='{c}').partition('admin/')[2]}"
        for method, path, _ in operations
        if path.startswith("/api/v1/admin/")
    }


def test_wrong_admin_keys_count_together_with_those_at_the_login(service):
    program, client = Program(service), stranger()

    def status(key, client=client):
        return service.http.get(SITES, headers=client | bearer(key)).status_code

    def log_in(key):
        return service.http.post("/console/login", data={"key": key}, headers=client).status_code

    assert {status(program.admin_key) for _ in range(12)} == {200}
    assert [(status("wrong"), log_in("wrong")) for _ in range(5)] == [(403, 401)] * 5
    assert (status(program.admin_key), log_in(program.admin_key)) == (429, 429)
    assert status(program.admin_key, stranger()) == 200

    def send(key):
        return service.http.post("/api/v1/documents", json=[], headers=client | bearer(key))

    assert send(program.write_key).is_success
    assert [send("wrong").status_code for _ in range(11)] == [403] * 10 + [429]
    assert int(send(program.write_key).headers["retry-after"]) > 0


def test_neither_a_page_of_another_origin_nor_the_consoles_cookie_gets_in(service):
    program, origin = Program(service), {"Origin": "https://elsewhere.example"}
    for method, path, key in (
        ("GET", SITES, program.admin_key),
        ("POST", "/api/v1/documents", program.write_key),
    ):
        preflight = service.http.options(
            path, headers=origin | {"Access-Control-Request-Method": method}
        )
        headers = origin | bearer(key) | {"Sec-Fetch-Site": "cross-site"}
        sent = service.http.request(method, path, json=[], headers=headers)
        assert (preflight.status_code, sent.status_code) == (405, 403)
        assert not any("access-control" in name for name in (*preflight.headers, *sent.headers))
    with httpx.Client(base_url=service.url, trust_env=False) as browser:
        login = browser.post("/console/login", data={"key": program.admin_key})
        cookie = login.headers["set-cookie"].partition(";")[0]
    assert service.http.get(SITES, headers={"Cookie": cookie}).status_code == 401
    answer = service.http.get(SITES, headers=bearer(program.admin_key))
    assert answer.headers["cache-control"] == "no-store"


def status_through(proxy, path, key, method="GET"):
    """Send a path exactly as it is spelled, which httpx would not."""
    context = ssl._create_unverified_context()
    connection = http.client.HTTPSConnection(proxy.removeprefix("https://"), context=context)
    connection.request(method, path, "[]" if method == "POST" else None, bearer(key))
    status = connection.getresponse().status
    connection.close()
    return status


def test_the_sample_proxy_keeps_the_admin_api_inside_and_lets_a_cms_in(service):
    program = Program(service)
    with https_proxy(service.url) as proxy:
        assert status_through(proxy, SITES, program.admin_key) == 200
    with https_proxy(service.url, inside=False) as proxy:
        assert status_through(proxy, "/api/v1/documents", program.write_key, "POST") == 200
        assert status_through(proxy, SITES, program.admin_key) == 403
        for spelling in (
            "/api/v1/%61dmin/sites",
            "/api%2Fv1%2Fadmin%2Fsites",
            "/api/v1/%2561dmin/sites",
            "//api/v1//admin/sites",
            "/api/v1/./admin/sites",
            "/api/v1/documents/../admin/sites",
            "/API/v1/Admin/sites",
            "/api/v1/admin;a/sites",
            "/api/v1/admin/sites/",
            "/api/v1/admin/sites%0A",
            "/api/v1/admin/sites#/../../../search",
            "/api/v1/admin/sites?/../../../search",
            "/api/v1/admin/collections/..",
            "/api/v1/admin/collections/..%2F..%2F..",
            "/api/v1/admin/collections/%2E%2E/keys",
            f"https://search.example.com{SITES}",
        ):
            # The service would answer 401 to a request with no key, had it reached the admin API.
            assert status_through(proxy, spelling, "") in (403, 404), spelling
