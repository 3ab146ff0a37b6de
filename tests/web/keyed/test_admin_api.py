"""The admin API's routes. `Program.call` holds each answer to the OpenAPI description."""

import json
from datetime import UTC, datetime

from sitesearch.catalog.monitoring import analytics
from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.indexing.holds import apply_or_hold
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.guard import SiteHealth
from tests.support.pages import page, text
from tests.support.programs import Program, description
from tests.support.site import wait_until


def test_a_program_does_all_that_the_console_does(service, site):
    program = Program(service)
    site.routes = {
        "/": page("Home", "/pricing", "/tags/a", "/hr/wages", "/gone", "/cart/1"),
        "/pricing": page("Pricing"),
        "/tags/a": page("Tag"),
        "/hr/wages": page("Wages"),
        "/unlinked": page("Unlinked"),
        "/robots.txt": text("User-agent: *\nDisallow: /admin/\n"),
    }
    added = add_and_crawl(program, site)
    own, collection = f"sites/{added['id']}", f"collections/{program.collection}"
    explain_pages(program, own, site)
    tune(program, collection, site)
    change_rules(program, own, site)
    settle_holds(program, added["id"], site)
    show_and_rotate_keys(program, collection, own)
    move_and_delete(program, collection, own)

    described = {
        operation["operationId"]
        for path, methods in description(service.url)["paths"].items()
        for operation in methods.values()
        if path.startswith("/api/v1/admin/")
    }
    assert program.operations == described


def wait_for_crawl(program, own):
    assert wait_until(lambda: program.call("GET", f"{own}/crawl")["state"] == "idle", 60)


def add_and_crawl(program, site):
    call = program.call
    settings = {"collection": program.collection, "deny": "/cart/", "groups": {"/hr/": ["hr"]}}
    added = call("POST", "sites", {"url": site.url, **settings}, status=201, crawl=False)
    own = f"sites/{added['id']}"
    assert (added["settings"]["deny"], added["scheduled"]) == (["/cart/"], False)
    assert call("POST", f"collections/{program.collection}/crawl") == {"count": 0}
    assert not call("DELETE", f"{own}/crawl")["changed"] and not site.hits
    assert call("POST", f"{own}/crawl", status=202)["changed"]
    wait_for_crawl(program, own)
    (run,) = call("GET", f"{own}/runs", spider="site")["items"]
    assert (run["status"], run["counts"]["added"]) == ("succeeded", 4)
    (listed,) = call("GET", "sites", collection=program.collection)["items"]
    assert (listed["id"], listed["indexed"]) == (added["id"], 4)
    assert call("GET", own)["pages"]["private"] == 1
    return added


def explain_pages(program, own, site):
    call = program.call
    first, last = (call("GET", f"{own}/pages", reason="indexed", limit=3, page=n) for n in (1, 2))
    assert (first["total"], first["next_page"], last["next_page"]) == (4, 2, None)
    assert len({each["url"] for each in first["items"] + last["items"]}) == 4
    assert call("GET", f"{own}/pages", q="CART")["items"][0]["reason"] == "path-rule"
    assert call("GET", f"{own}/private-pages")["items"][0]["groups"] == ["hr"]
    (broken,) = call("GET", f"{own}/findings", kind="broken-link")["items"]
    assert broken["url"] == f"{site.url}/gone"
    assert call("GET", f"{own}/report")["reasons"]["indexed"] == 4
    assert f"{site.url}/gone" in call("GET", f"{own}/report.csv")
    assert call("POST", f"{own}/diagnose", {"url": "/unlinked"})["reason"] == "not-linked"

    call("GET", f"{own}/index-page", url="/unlinked", status=404)
    call("POST", f"{own}/index-page", {"url": "/unlinked"}, status=202)
    assert wait_until(
        lambda: call("GET", f"{own}/index-page", url="/unlinked")["state"] == "indexed", 60
    )
    assert "Unlinked" in program.titles()


def tune(program, collection, site):
    call, tuning = program.call, f"{collection}/tuning"

    def found(q):
        return [hit["title"] for hit in call("GET", f"{collection}/search", q=q)["hits"]]

    assert found("wages") == ["Wages"] and not program.titles("wages")
    file = "\ufeff# Shop\r\n\r\nsofa, couch\r\nalone\r\n".encode()
    imported = call("POST", f"{tuning}/synonyms.txt", file)
    assert imported["tuning"] == {"synonyms": [["sofa", "couch"]]}
    assert "Line 4" in imported["skipped"][0]
    call("PUT", f"{tuning}/synonyms", {"rules": ["cost, pricing"]})
    call("POST", f"{tuning}/synonyms", {"rules": ["tv => television"]})
    call("POST", f"{tuning}/pins", {"query": "plans", "urls": ["/tags/a"]})
    call("POST", f"{tuning}/pins", {"query": "plans", "urls": ["/pricing"], "position": "first"})
    call("POST", f"{tuning}/pins", {"query": "plans", "urls": ["/nothing"]}, status=400)
    call("POST", f"{tuning}/boosts", {"prefix": "/tags/", "factor": 0.5})
    call("POST", f"{tuning}/weights", {"field": "title", "factor": 2})
    call("PUT", f"{tuning}/recency", {"days": 30})
    assert (found("cost"), found("plans")) == (["Pricing"], ["Pricing", "Tag"])
    assert call("GET", tuning)["effects"]["boosted_pages"] == {"/tags/": 1}
    for rule in call("GET", f"{tuning}/synonyms.txt").splitlines():
        call("DELETE", f"{tuning}/synonyms", rule=rule)
    call("DELETE", f"{tuning}/pins", query="plans", url=f"{site.url}/pricing")
    assert found("plans") == ["Tag"]
    call("DELETE", f"{tuning}/pins", query="plans")
    left = call("DELETE", f"{tuning}/boosts", prefix="/tags/")["tuning"]
    assert left == {"weights": {"title": 2}, "recency_days": 30}

    today = datetime.now(UTC).date()
    search = analytics.AnalyticsEvent(program.collection, today, analytics.SEARCH, "hats")
    analytics.add(program.service.catalog, {search: 3})
    counted = call("GET", f"{collection}/analytics", days=7)
    assert len(counted["days"]) == 7 and counted["queries"][0]["searches"] == 3
    assert call("GET", f"{collection}/instant-indexing")["pings"]["state"] == "none"


def change_rules(program, own, site):
    call = program.call
    assert "/admin/" in call("GET", f"{own}/robots")["text"]
    draft = call("POST", f"{own}/robots/draft")["text"]
    tried = call("POST", f"{own}/robots/preview", {"text": draft, "urls": ["/cart/2", "/a"]})
    assert [each["allowed"] for each in tried["urls"]] == [False, True]
    rules = {"deny": ["/cart/", "/tags/"]}
    (removed,) = call("POST", f"{own}/rules/preview", rules)["removed"]["items"]
    assert removed["url"] == f"{site.url}/tags/a" and "Tag" in program.titles()
    changed = call(
        "PATCH", own, {**rules, "groups": None, "auth": "SHOP_LOGIN", "access": "public"}
    )
    assert "groups" not in changed["settings"] and changed["moved_from"] is None
    assert program.titles() == {"Home", "Pricing", "Wages", "Unlinked"}
    access = call("GET", f"{own}/access")
    assert access["variables"] == {"SHOP_LOGIN": True}
    assert "open-sesame" not in json.dumps(
        [changed, access, call("GET", own), call("GET", "sites")]
    )


def settle_holds(program, site_id, site):
    call, catalog, hold = program.call, program.service.catalog, f"sites/{site_id}/hold"

    def lose_pages():
        """As a run would that finds the start page away and two others gone."""
        writer = PageWriter(catalog, sites.get(catalog, site_id), run_id=10**6)
        gone, now = Verdict(Action.REMOVE, Reason.GONE, "404"), datetime.now(UTC).timestamp()
        urls = f"{site.url}/pricing", f"{site.url}/unlinked"
        writer.record([FetchResult(url=url, verdict=gone, at=now) for url in urls])
        assert apply_or_hold(
            writer, SiteHealth(indexed=4, intact_pages=0, start_failed=True), set()
        )

    lose_pages()
    assert call("GET", "sites", collection=program.collection, troubled=True)["total"] == 1
    assert call("POST", f"{hold}/dismiss") == {"count": 2}
    assert call("GET", "sites", collection=program.collection, troubled=True)["total"] == 0
    lose_pages()
    assert "2 changes" in call("GET", hold)["summary"]
    assert call("POST", f"{hold}/confirm", {"digest": "0"}, status=409)["code"] == "changes-held"
    assert call("POST", f"{hold}/confirm", {"digest": call("GET", hold)["digest"]})["count"] == 2
    assert program.titles() == {"Home", "Wages"} and call("GET", hold)["total"] == 0


def show_and_rotate_keys(program, collection, own):
    call = program.call
    keys = call("GET", f"{collection}/keys")
    assert (keys["search"], keys["write"]) == (program.search_key, program.write_key)
    for kind in keys:
        old, keys = keys, call("POST", f"{collection}/keys/rotate", {"kind": kind})
        assert [each for each in keys if keys[each] != old[each]] == [kind]
    assert all(keys["search"] in code for code in call("GET", f"{collection}/embed-code").values())
    shown = call("POST", f"{own}/user-agent")
    assert shown == call("POST", f"{own}/user-agent") != call("POST", f"{own}/user-agent/rotate")
    old = program.admin_key
    assert call("POST", "admin-key/rotate")["admin"] == program.admin_key != old


def move_and_delete(program, collection, own):
    call = program.call
    name = call("POST", "collections", {"name": f"New {program.collection}"}, status=201)["name"]
    assert call("PATCH", own, {"collection": name})["moved_from"] == program.collection
    assert call("GET", "collections", q=name)["items"] == [{"name": name, "sites": 1}]
    assert call("GET", collection)["moves"][0]["collection"] == name
    root = call("DELETE", f"{own}/move")["root"]
    assert not call("GET", collection)["moves"]
    call("PUT", f"{own}/address", {"url": f"{root}docs/"}, status=409)
    call("DELETE", own)
    assert call("GET", f"collections/{name}/search")["total"] == 0
    call("DELETE", f"collections/{name}")
    for deleted in (own, f"collections/{name}"):
        call("GET", deleted, status=404)


def test_wrong_input_is_refused_with_its_cause_and_changes_nothing(service):
    program = Program(service)
    call, collection = program.call, f"collections/{program.collection}"
    new = {"url": f"https://{program.collection}.example", "collection": program.collection}
    for body, cause in [
        ({}, "url is missing"),
        ([new], "Expected `object`"),
        ({**new, "url": 5}, "url is 5"),
        ({**new, "url": f"{new['url']}/{'a' * 3000}/"}, "shorter address"),
        ({**new, "dney": ["/a"]}, "Did you mean 'deny'"),
        ({**new, "max_pages": "many"}, "whole number"),
        ({**new, "collection": "absent"}, "no collection named"),
        ({**new, "deny": ["/a\0"]}, "NUL"),
        ({**new, "auth": "crawler:open-sesame"}, "environment variable"),
    ]:
        error = call("POST", "sites", body, status=400)["error"]
        assert cause in error and "open-sesame" not in error
    assert call("GET", "sites", collection=program.collection)["total"] == 0

    own = f"sites/{call('POST', 'sites', new, crawl=False)['id']}"
    assert call("POST", "sites", new, status=409)["code"] == "conflict"
    call("POST", "collections", {"name": program.collection}, status=409)
    for path, parameters, cause in [
        ("sites", {"limit": 1001}, "<= 1000"),
        ("sites", {"page": [1, 2]}, "repeated"),
        (f"{own}/pages", {"reason": "lost"}, "'lost'"),
        (own, {"verbose": 1}, "`verbose`"),
    ]:
        assert cause in call("GET", path, status=400, **parameters)["error"]
    boost = {"prefix": "/a", "facter": 2}
    error = call("POST", f"{collection}/tuning/boosts", boost, status=400)["error"]
    assert "`facter`" in error and "prefix, factor" in error
    call("POST", f"{collection}/tuning/synonyms", {"rules": ["a" * 2**21]}, status=413)
    for wrong in ("sofa", "a, b\nc, d"):
        rules = {"rules": ["tv, telly", wrong]}
        assert "Rule 2" in call("PUT", f"{collection}/tuning/synonyms", rules, status=400)["error"]
    for absent in ("sites/0", "sites/x", f"sites/{10**30}", "collections/absent/keys"):
        call("GET", absent, status=404)
    moved = call("PUT", f"{own}/address", {"url": f"http://{program.collection}.example"})
    assert moved["root"].startswith("http://")
