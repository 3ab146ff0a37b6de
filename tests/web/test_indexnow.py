import time

import pytest

from tests.support.freshness import pinged, serving_sites
from tests.support.pages import Reply, page, redirect, text
from tests.support.site import wait_until

KEY = "0123456789abcdef"


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving_sites(tmp_path_factory.mktemp("indexnow"), 6) as service:
        yield service


@pytest.fixture
def site(service):
    site = service.sites.pop()
    site.routes[f"/{KEY}.txt"] = text(f"\ufeff{KEY}\r\n")
    return site


def submit(service, site, *paths, **fields):
    body = {"host": "127.0.0.1", "key": KEY, "urlList": [site.url + path for path in paths]}
    return service.call("/indexnow", body | fields)[0]


def test_a_batch_adds_changes_and_deletes_pages_with_one_look_at_the_key(service, site):
    site.routes |= {"/a?id=1": page("walrus"), "/b": page("penguin")}
    assert submit(service, site, "/a?id=1", "/b") in (200, 202)
    assert wait_until(lambda: service.paths("walrus") and service.paths("penguin"), 40)
    site.routes |= {"/a?id=1": page("narwhal"), "/b": Reply(status=410)}
    assert service.call("/indexnow", url=f"{site.url}/a?id=1", key=KEY)[0] == 200
    assert submit(service, site, "/b") == 200
    assert wait_until(lambda: service.paths("narwhal") and not service.paths("penguin"), 40)
    (look,) = (hit for hit in site.hits if KEY in hit.path)
    assert "UID/" in look.headers["User-Agent"]


def test_the_path_may_be_spelled_in_any_case_and_keeps_its_body_limit(service):
    long = {"key": "short", "urlList": ["https://example.com/" + "a" * 200] * 10_000}
    for path in ("/IndexNow", "/INDEXNOW"):
        assert service.call(path, long) == service.call("/indexnow", long)
        assert service.call(path, long)[0] == 422 and service.call(path, key=KEY)[0] == 400


def test_wrong_requests_get_the_protocols_statuses_and_cost_the_site_nothing(service, site, other):
    assert service.call("/indexnow", key=KEY)[0] == 400
    assert service.call("/indexnow", ["not", "an", "object"])[0] == 400
    assert submit(service, site) == 400
    assert submit(service, site, *["/a"] * 10_001) == 400
    assert submit(service, site, urlList=["not a url"]) == 400
    assert submit(service, site, "/a", key="short") == 422
    assert submit(service, site, "/a", host="example.com") == 422
    assert submit(service, other, "/a") == 422
    assert submit(service, site, urlList=[f"{site.url}/a", f"{other.url}/a"]) == 422
    for location in (f"{other.url}/{KEY}.txt", f"{site.url}/logout", f"{site.url}/?echo=a.txt"):
        assert submit(service, site, "/a", keyLocation=location) == 422
    assert site.hits == other.hits == []


def test_a_key_speaks_only_for_its_folder(service, site):
    site.routes["/blog/key.txt"] = text(KEY)
    location = f"{site.url}/blog/key.txt"
    assert submit(service, site, "/blog/a", "/blogger", keyLocation=location) == 422
    assert submit(service, site, "/blog/../a", keyLocation=location) == 422
    assert submit(service, site, "/blog/a", keyLocation=location) == 200
    assert list(pinged(service.catalog, site.stored)) == ["/blog/a"]


def test_a_key_must_stand_alone_in_a_file_on_the_site(service, site, other):
    other.fallback = text(KEY)
    for answer in (
        redirect(f"{other.url}/{KEY}.txt"),
        f"No such file: {KEY}",
        Reply(KEY, status=404),
    ):
        site.routes[f"/{KEY}.txt"] = answer
        assert submit(service, site, "/a") == 403
    assert other.hits == [] and pinged(service.catalog, site.stored) == {}


def test_strangers_can_neither_hammer_the_site_nor_lock_its_key_out(service, site):
    assert submit(service, site, "/") == 200
    statuses = [submit(service, site, "/", key=f"guess-number-{number}") for number in range(30)]
    assert (statuses[0], statuses[-1]) == (403, 429)
    assert sum("guess" in hit.path for hit in site.hits) <= 10
    assert submit(service, site, "/") == 200


def test_a_slow_key_file_is_answered_with_202_and_the_page_follows(service, site):
    site.routes[f"/{KEY}.txt"] = lambda _: time.sleep(3.5) or text(KEY)
    assert submit(service, site, "/late") == 202
    assert wait_until(lambda: "/late" in site.requested, 40)
