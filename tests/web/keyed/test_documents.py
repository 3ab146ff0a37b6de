"""Documents over HTTP, and fetching addresses now."""

import gzip
import json
import socket
import threading
from urllib.parse import urlsplit

from sitesearch.admin import keys
from sitesearch.admin.sites import add_site, change_site
from sitesearch.catalog.urls import pending
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.web.keyed.documents import MAX_BYTES, MAX_ROWS
from tests.support.pages import page
from tests.support.programs import Program, bearer, stranger
from tests.support.site import wait_until

ROUTE = "/api/v1/documents"


def test_each_row_gets_its_answer_in_order_and_the_good_ones_are_found(service):
    cms = Program(service)
    root = f"https://{cms.collection}.example/"
    items = cms.send(
        [
            {"url": "hat", "title": "Hat", "body": "<p>Warm</p>", "sizes": {"a": {"b": 1}}},
            {"title": "No address"},
            7,
            {"url": "empty"},
            {"url": "sale", "title": "Sale", "published_at": "01/02/2024"},
            {"url": "wages", "title": "Wages", "groups": ["hr"]},
        ],
        site=root,
        date_order="dmy",
    )
    assert [(item["url"].removeprefix(root), item["ok"]) for item in items] == [
        ("hat", True),
        ("", False),
        ("", False),
        ("empty", False),
        ("sale", True),
        ("wages", True),
    ]
    assert "sizes" in items[0]["warnings"][0] and "no address" in items[1]["error"]
    cms.wait_for_titles("Hat", "Sale")

    rows = {"url": root + "hat", "delete": True}, {"url": root + "cap", "title": "Cap"}
    lines = "\n".join(map(json.dumps, rows))
    assert service.http.post(ROUTE, content=lines, headers=bearer(cms.write_key)).is_success
    cms.wait_for_titles("Cap", "Sale")


def status_before_body(service, key, length):
    """Send the head of a request whose body never follows."""
    headers = {"Host": "test", "Content-Length": length, **bearer(key), **stranger()}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", urlsplit(service.url).port), 30) as connection:
        connection.sendall(f"POST {ROUTE} HTTP/1.1\r\n{head}\r\n".encode())
        return int(connection.recv(100).split()[1])


def test_a_wrong_key_and_a_body_past_the_limits_are_refused_with_nothing_read_or_stored(service):
    cms = Program(service)
    replaced, cms.write_key = cms.write_key, keys.rotate_write_key(service.catalog, cms.collection)
    for wrong in (replaced, cms.search_key, cms.admin_key):
        assert status_before_body(service, wrong, 100) == 403
    assert status_before_body(service, "", 100) == 401
    assert status_before_body(service, cms.write_key, MAX_BYTES + 1) == 413

    rows = [{"url": f"https://{cms.collection}.example/", "title": "Hat"}] * (MAX_ROWS + 1)
    answer = service.http.post(ROUTE, json=rows, headers=bearer(cms.write_key))
    assert answer.status_code == 413 and "1,000 rows" in answer.json()["error"]
    cut_short = json.dumps(rows[:2])[:-5]
    answer = service.http.post(ROUTE, content=cut_short, headers=bearer(cms.write_key))
    assert answer.status_code == 400 and "not valid JSON" in answer.json()["error"]
    headers = bearer(cms.write_key) | {"Content-Encoding": "gzip"}
    assert (
        service.http.post(ROUTE, content=gzip.compress(b"[]"), headers=headers).status_code == 415
    )
    with service.catalog.read() as connection:
        assert not pending.count(connection, cms.collection) and not cms.titles()
    assert len(cms.send(rows[1:])) == MAX_ROWS


def test_rows_are_found_during_a_crawl_and_a_hook_has_pages_fetched(service, site, other):
    cms, neighbour, released = Program(service), Program(service), threading.Event()
    site.routes = {
        "/": page("Home", "/slow"),
        "/slow": lambda hit: released.wait(60) and page("Slow"),
        "/new?id=1": page("New"),
    }
    stored = add_site(service.catalog, site.url, cms.collection, crawl=False)
    change_site(service.catalog, stored, {"deny": ["/drafts/"], "timeout": 90}, crawl=True)
    try:
        assert wait_until(lambda: "/slow" in site.requested, 60)
        cms.send([{"url": f"{site.url}/sent", "title": "Sent"}])
        assert wait_until(lambda: "Sent" in cms.titles(), 30)
        assert crawl_states(service.catalog)[stored.id].state == "running"
    finally:
        released.set()

    # The row makes a site for its host, which must not let the key send the crawler there.
    cms.send([{"url": f"{other.url}/row", "title": "Row"}])
    paths = "/new?id=1", "/drafts/a", "/sent", "/" + "a" * 3000
    urls = [*(site.url + path for path in paths), f"{other.url}/page", "ftp://a"]
    items = cms.send({"urls": urls}, "/fetch")
    assert [item["ok"] for item in items] == [True] + [False] * 5
    assert "/drafts/" in items[1]["error"] and "sent as a document" in items[2]["error"]
    assert not neighbour.send({"urls": urls[:1]}, "/fetch")[0]["ok"]
    cms.wait_for_titles("Home", "Slow", "Sent", "Row", "New")
    assert not other.hits
