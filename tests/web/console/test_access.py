"""Who gets into the console, and what a request must carry to change anything."""

import re
import time

import httpx
import pytest
from fastapi.routing import iter_route_contexts

from sitesearch.catalog.access import installation, logins
from sitesearch.web.app import create_app
from sitesearch.web.console.context import COOKIE
from tests.support.console import Owner, attribute, sign_in, text_of

OPEN = {"/console", "/console/login", "/console/static/{file}"}
ROUTES = sorted(
    (method, re.sub("{site_id.*?}", "1", re.sub("{(name|rest).*?}", "default", route.path)))
    for route in iter_route_contexts(create_app(None).routes)
    if route.path.startswith("/console") and route.path not in OPEN
    for method in route.methods
)
SCREENS = [path for method, path in ROUTES if method == "GET"]
CHANGES = [path for method, path in ROUTES if method != "GET"]


@pytest.fixture(scope="module")
def service(owner):
    return owner.service


@pytest.fixture(scope="module")
def site_path(owner):
    return owner.add(f"{owner.service.url}/never-crawled/", "default", crawl=False)


@pytest.fixture(scope="module")
def screens(site_path):
    return [path.replace("sites/1", site_path) for path in SCREENS]


def test_every_route_refuses_a_visitor_who_has_only_the_search_key(service):
    key = service.key()
    headers = {"Authorization": f"Bearer {key}", "Cookie": f"{COOKIE}={key}"}
    assert len(SCREENS) > 15 and len(CHANGES) > 15
    for method, path in ROUTES:
        fields = {"key": key, "csrf": key} if method == "POST" else None
        answer = service.http.request(
            method, path, params={"key": key}, data=fields, headers=headers
        )
        if method == "GET":
            assert answer.status_code == 303, path
            assert answer.url.join(answer.headers["location"]).path == "/console/login"
        else:
            assert (answer.status_code, text_of(answer, "h1")) == (401, "Sign in"), path
    refused = sign_in(service, key)
    assert refused.status_code == 401 and "set-cookie" not in refused.headers


def test_every_change_refuses_a_missing_or_foreign_csrf_token(service):
    owner, other = Owner(service), Owner(service)
    for path in CHANGES:
        url = service.url + path
        assert owner.http.post(url).status_code == 403, path
        assert owner.http.post(url, data={"csrf": other.csrf}).status_code == 403, path
        elsewhere = {"Sec-Fetch-Site": "same-site"}
        assert owner.http.post(url, data={"csrf": owner.csrf}, headers=elsewhere).status_code == 403


def test_every_screen_is_sealed_off_and_links_relatively_for_the_sake_of_proxies(service, screens):
    owner = Owner(service)
    for path in screens:
        answer = owner.get(service.url + path)
        assert answer.status_code == (404 if path == "/console/default" else 200), path
        policy = answer.headers["content-security-policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert answer.headers["cache-control"] == "no-store"
        targets = [*attribute(answer, "[src]", "src"), *attribute(answer, "[action]", "action")]
        targets += attribute(answer, "[href]:not([target])", "href")
        targets += [hop.headers["location"] for hop in answer.history]
        assert not [target for target in targets if re.match("/|[a-z]+:", target)], path
        assert installation.admin_key(service.catalog) not in answer.text


def test_the_cookie_is_not_the_key_and_is_secure_behind_https(service):
    cookie = sign_in(service).headers["set-cookie"]
    assert installation.admin_key(service.catalog) not in cookie
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie
    assert ("Secure" in cookie) == service.url.startswith("https:")
    assert "Secure" in sign_in(service, **{"X-Forwarded-Proto": "https"}).headers["set-cookie"]
    assert "Secure" in sign_in(service, Origin="https://search.example").headers["set-cookie"]


def test_signing_in_leads_to_the_screen_that_was_wanted_and_never_out_of_the_console(service):
    key = installation.admin_key(service.catalog)
    with httpx.Client(
        base_url=service.url, trust_env=False, follow_redirects=True, verify=False
    ) as http:
        assert http.get("/").url.path == "/console/login"
        [wanted] = attribute(http.get("/console/sites/1/pages?q=a b"), "[name=next]", "value")
        arrived = http.post("/console/login", data={"key": f" {key}\n", "next": wanted}).url
        assert (arrived.path, arrived.params["q"]) == ("/console/sites/1/pages", "a b")
    for wanted in ("//other.example", "https://other.example", "../healthz", "a\r\nX: y"):
        answer = service.http.post("/console/login", data={"key": key, "next": wanted})
        assert answer.headers["location"] == "./"
    service.http.cookies.clear()


def test_signing_out_ends_the_login_even_for_a_copy_of_the_cookie(service):
    owner, other = Owner(service), Owner(service)
    copy = {"Cookie": f"{COOKIE}={owner.http.cookies[COOKIE]}"}
    assert service.http.get("/console/collections", headers=copy).status_code == 200
    owner.post("logout")
    assert service.http.get("/console/collections", headers=copy).status_code == 303
    assert other.get("collections").url.path == "/console/collections"


def test_a_link_from_elsewhere_puts_no_words_on_the_screen_and_fetches_nothing(service, site_path):
    owner = Owner(service)
    assert "Call us" not in owner.get("collections", notice="Call us", seal="0").text
    elsewhere = {"Sec-Fetch-Site": "cross-site"}
    answer = owner.http.get(f"{site_path}/diagnose?url=page", headers=elsewhere)
    assert attribute(answer, "#url", "value") == ["page"] and "Checks" not in text_of(answer)


def test_odd_addresses_get_a_screen_and_no_fault(service, screens):
    owner = Owner(service)
    for path in ("sites/9999", f"sites/{10**30}", "collections/none", "static/context.py"):
        assert owner.get(path).status_code == 404
    odd = dict.fromkeys(("q", "page", "reason", "kind", "days", "seal"), "é\0%_" * 100)
    for path in screens:
        assert owner.get(service.url + path, **odd).status_code in (200, 404), path
        assert owner.get(service.url + path, page="999999").status_code in (200, 404), path


def test_a_login_expires_and_is_then_cleared_away(catalog):
    now = time.time()
    token = logins.begin(catalog, now)
    assert logins.is_valid(catalog, token, now + logins.LIFETIME - 1)
    assert not logins.is_valid(catalog, token, now + logins.LIFETIME)
    logins.begin(catalog, now + logins.LIFETIME)
    assert not logins.is_valid(catalog, token, now)
