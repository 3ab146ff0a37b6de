import json
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from sitesearch.catalog.urls import pages
from sitesearch.model.document import page_id
from sitesearch.web.pings.snippet import ping_snippet
from tests.support.freshness import pinged, serving_sites
from tests.support.pages import Reply, page, redirect, text
from tests.support.site import wait_until


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pings")
    with serving_sites(folder, 7, deny="/admin/", ping_parameters="p") as service:
        service.folder = folder
        yield service


@pytest.fixture
def site(service):
    return service.sites.pop()


def ping(service, url, client="", key=None, **fields):
    """As a beacon sends it."""
    return httpx.post(
        f"{service.url}/api/v1/ping",
        params={"key": service.keys["search"] if key is None else key},
        content=json.dumps({"url": url, **fields}),
        headers={"Content-Type": "text/plain"} | ({"X-Forwarded-For": client} if client else {}),
        trust_env=False,
        verify=False,
        timeout=30,
    )


def final_statuses(service, site):
    def statuses():
        return {path: row.status for path, row in pinged(service.catalog, site.stored).items()}

    assert wait_until(lambda: not {"queued", "fetching"} & set(statuses().values()), 40)
    return statuses()


def test_a_page_is_fetched_once_until_its_signature_changes(service, site):
    site.routes["/news"] = page("walrus")
    with ThreadPoolExecutor(5) as threads:
        answers = threads.map(lambda _: ping(service, f"{site.url}/news", signature="1"), range(20))
    assert {answer.status_code for answer in answers} == {202}
    assert final_statuses(service, site) == {"/news": "indexed"}
    assert service.paths("walrus") == ["/news"]
    site.routes["/news"] = page("walrus", body="<p>penguin</p>")
    ping(service, f"{site.url}/news", signature="1")
    assert pinged(service.catalog, site.stored)["/news"].status == "indexed"
    ping(service, f"{site.url}/news", signature="2")
    assert wait_until(lambda: service.paths("penguin") == ["/news"], 40)
    assert sum(hit.path == "/news" for hit in site.hits) == 2


def test_a_refused_ping_is_told_why(service, site, other):
    assert ping(service, site.url, key="").status_code == 401
    assert ping(service, site.url, key=service.keys["admin"]).status_code == 403
    for wrong in ("file:///notes.txt", 7, "http://", "\ud800"):
        assert ping(service, wrong).status_code == 400
    for url, reason in ((other.url, "off-site"), (f"{site.url}/admin/x", "path-rule")):
        answer = ping(service, url)
        assert (answer.status_code, answer.json()["reason"]) == (422, reason)
    assert site.hits == other.hits == []


def test_junk_and_secrets_leave_no_trace_among_the_pages(service, site):
    site.routes |= {
        "/robots.txt": text("User-agent: *\nDisallow: /private\n"),
        "/away": redirect("/login?next=away"),
        "/login?next=away": Reply(status=403),
    }
    for path in ("/private", "/away", "/reset?token=hush-hush"):
        assert ping(service, site.url + path).status_code == 202
    assert final_statuses(service, site) == {
        "/private": "robots-txt",
        "/away": "redirect",
        "/reset": "gone",
    }
    with service.catalog.read() as connection:
        assert pages.count_by_reason(connection, site.stored.id) == {}
    assert not [path for path in site.requested if "hush" in path or "private" in path]
    written = [*service.folder.glob("data/catalog*"), service.folder / "background.log"]
    assert not [path for path in written if b"hush-hush" in path.read_bytes()]


def test_one_client_cannot_use_up_a_sites_share(service, site):
    flood = [ping(service, f"{site.url}/admin/{n}", "192.0.2.1") for n in range(40)]
    assert {answer.status_code for answer in flood[:30]} == {422}
    assert flood[-1].status_code == 429 and "Retry-After" in flood[-1].headers
    assert ping(service, f"{site.url}/", "192.0.2.2").status_code == 202


def test_many_clients_are_limited_by_site(service, site):
    def from_anywhere(number):
        return ping(service, f"{site.url}/admin/{number}", f"192.0.2.{number + 3}").status_code

    with ThreadPoolExecutor(25) as threads:
        statuses = list(threads.map(from_anywhere, range(250)))
    assert statuses.count(429) >= 20 and statuses.count(422) >= 200


def test_the_service_starts_on_a_broken_file_and_pings_meet_each_edit_at_once(product, other):
    other.routes["/news"] = page("walrus")
    product.config.write_text("[[sites]\n")
    with product.serve() as service:
        log = product.folder / "background.log"
        assert wait_until(lambda: "is not valid TOML" in log.read_text(), 30)
        assert ping(service, f"{other.url}/news").status_code == 422
        product.configure(other.url, recrawl="never")
        assert ping(service, f"{other.url}/news").status_code == 202
        product.configure(other.url, recrawl="never", deny=["/admin/"])
        assert ping(service, f"{other.url}/admin/x").json()["reason"] == "path-rule"
        assert wait_until(lambda: service.paths("walrus") == ["/news"], 40)
    assert "Traceback" not in log.read_text()


def test_the_snippet_reports_views_and_nothing_of_the_visitor(service, site, tab):
    head = ping_snippet(service.url, service.keys["search"])
    narwhal = Reply(page("narwhal", head=head), headers={"Set-Cookie": "session=hush"})
    site.fallback = lambda hit: narwhal if hit.path.startswith("/a?p=1") else Reply(status=404)

    def reported(action):
        with tab.expect_request(lambda request: request.method == "POST") as sent:
            action()
        assert sent.value.response().status == 202
        everything = json.dumps([sent.value.url, sent.value.all_headers(), sent.value.post_data])
        assert "hush" not in everything
        return sent.value.post_data_json

    first = reported(lambda: tab.goto(f"{site.url}/a?p=1&token=hush&utm_source=x#hush"))
    assert first["url"] == f"{site.url}/a?p=1"
    assert first["id"] == page_id(f"{site.url}/a?p=1&token=hush")
    again = reported(lambda: tab.goto(f"{site.url}/a?p=1&site-search=hush&site-search-page=2"))
    assert again == {"url": f"{site.url}/a?p=1", "signature": first["signature"]}
    script = "history.pushState({}, '', '/b'); document.querySelector('h1').textContent = 'Other'"
    moved = reported(lambda: tab.evaluate(script))
    assert moved["url"] == f"{site.url}/b" and moved["signature"] != first["signature"]
    assert wait_until(lambda: service.paths("narwhal"), 40)
