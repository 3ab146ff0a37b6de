"""The events index, and the queries that docs/kibana.md offers, on a real server."""

import json
import re
import time
from contextlib import closing
from dataclasses import replace

import httpx
import pytest

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.monitoring import events
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import registry
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.config.environment import Environment
from sitesearch.index.elasticsearch.events import MAPPING
from sitesearch.indexing.events import send_events
from sitesearch.indexing.flushing import rebuild
from sitesearch.model.ecs import ecs_fields
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import Action, Reason, Verdict
from tests.support.pages import Reply, page
from tests.support.product import PROJECT, Product
from tests.support.site import Site

DAY = 86400
QUERIES = re.findall(
    r"^### ([^\n]+)\n.*?^GET (\S+)\n(.*?)^```",
    (PROJECT / "docs/kibana.md").read_text(),
    re.S | re.M,
)


def ask(environment, path, body):
    server, prefix = environment.elasticsearch_url, environment.index_prefix
    httpx.post(f"{server}/{prefix}*/_refresh").raise_for_status()
    reply = httpx.post(f"{server}/{path.replace('sitesearch', prefix)}", json=body, timeout=30)
    assert reply.status_code == 200, reply.text
    return reply.json()


def sent(environment):
    hits = ask(environment, "sitesearch.events-*/_search", {"size": 100})["hits"]["hits"]
    return [hit["_source"] for hit in hits]


def environment_of(product):
    return Environment(
        data_dir=product.folder / "data",
        elasticsearch_url=product.server,
        index_prefix=product.env["SITESEARCH_INDEX_PREFIX"],
    )


def record_gone(catalog, *paths):
    """Record that these pages of a site are gone."""
    site = registry.save(catalog, registry.resolve(catalog, "example.com"))
    gone = Verdict(Action.REMOVE, Reason.GONE, "HTTP 404")
    results = [FetchResult(url=f"https://example.com/{p}", verdict=gone, at=1) for p in paths]
    PageWriter(catalog, site).record(results)
    return site


def waiting(catalog):
    with catalog.read() as connection:
        return list(events.oldest(connection, 100).values())


@pytest.fixture
def with_events(catalog, search_server, tmp_path):
    """A catalog that keeps events, in each database in turn."""
    with closing(Product(tmp_path, search_server)) as product:
        settings = replace(environment_of(product), database_url=catalog.environment.database_url)
        with closing(open_catalog(settings, check_node=False)) as opened:
            yield opened


@pytest.fixture(scope="module")
def crawled(search_server, tmp_path_factory):
    """The environment after two crawls, between which one page went and another began to fail."""
    with (
        closing(Site()) as site,
        closing(Product(tmp_path_factory.mktemp("x"), search_server)) as p,
    ):
        paths = ["/blog/old", "/blog/flaky", "/docs/leaving"]
        site.routes = {path: page(path.split("/")[2]) for path in paths}
        site.routes |= {"/": page("home", *paths, "/missing", "/blog/old-copy")}
        site.routes["/blog/old-copy"] = site.routes["/blog/old"]
        p.configure(site.url, retries=0)
        p.output("crawl")
        site.routes |= {"/blog/flaky": Reply(status=500), "/docs/leaving": Reply(status=410)}
        p.output("crawl")
        with closing(open_catalog(environment_of(p))) as catalog:
            with catalog.write() as connection:
                connection.exec_driver_sql("UPDATE pages SET changed_at = 1e9 WHERE title = 'old'")
            rebuild(catalog, "default")
        yield environment_of(p)


@pytest.mark.parametrize(("title", "path", "body"), QUERIES, ids=[query[0] for query in QUERIES])
def test_each_documented_query_finds_what_it_promises(crawled, title, path, body):
    reply = ask(crawled, path, json.loads(body))
    hits = [hit["_source"] for hit in reply["hits"]["hits"]]
    buckets = [
        bucket for found in reply.get("aggregations", {}).values() for bucket in found["buckets"]
    ]
    counts = {bucket["key"]: bucket["doc_count"] for bucket in buckets}
    match title:
        case "Stale pages":
            assert [hit["title"] for hit in hits] == ["old"]
        case "Pages kept although they fail":
            assert [hit["url"]["full"].split("/")[-1] for hit in hits] == ["flaky"]
        case "Failures by reason":
            assert counts == {"gone": 2, "fetch-failed": 1}
        case "Pages by section":
            assert counts == {"blog": 2, "(top level)": 1}
        case "Pages that left the index":
            assert [hit["event"]["reason"] for hit in hits] == ["gone", "duplicate"]
        case "The latest full crawl of each site":
            assert [hit["sitesearch"]["pages"]["indexed"] for hit in hits] == [3]
        case _:
            pytest.fail(f"Say here what the query {title!r} should find.")


def test_a_crawl_sends_events_only_for_itself_and_for_changed_pages(crawled):
    second = [event for event in sent(crawled) if event["sitesearch"].get("run", {}).get("id") == 2]
    assert sorted((event["url"]["path"], event["event"]["reason"]) for event in second) == [
        ("/", "succeeded"),
        ("/blog/flaky", "fetch-failed"),
        ("/docs/leaving", "gone"),
    ]
    assert len(QUERIES) >= 3


def test_nothing_piles_up_without_a_search_server(catalog):
    runs.begin(catalog, record_gone(catalog, "a").id, "site", "", 1, full=True)
    with catalog.write() as connection:
        runs.mark_interrupted(connection, time.time())
    assert waiting(catalog) == []


def test_events_outlast_an_outage_and_arrive_once(with_events, site, monkeypatch):
    runs.begin(
        with_events, record_gone(with_events, "a", "b").id, "site", "", time.time() - 100, full=True
    )
    with with_events.write() as connection:
        runs.mark_interrupted(connection, time.time())
    assert all(ecs_fields(e).keys() <= MAPPING["properties"].keys() for e in waiting(with_events))
    with monkeypatch.context() as patch:
        patch.setattr(
            with_events, "environment", replace(with_events.environment, elasticsearch_url=site.url)
        )
        site.fallback = Reply("{}", "application/json", 503)
        assert send_events(with_events, 30) == ""
        site.fallback = Reply("{}", "application/json", 403)
        assert "denied access" in send_events(with_events, 30)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(events, "clear", lambda *_: 1 / 0)  # as if killed once the server had them
        send_events(with_events, 30)
    send_events(with_events, 30)
    reasons = sorted(event["event"]["reason"] for event in sent(with_events.environment))
    assert (reasons, waiting(with_events)) == (["gone", "gone", "interrupted"], [])


def test_in_a_long_outage_the_oldest_events_are_deleted(with_events, monkeypatch):
    monkeypatch.setattr(events, "MAX_EVENTS", 2)
    record_gone(with_events, "a", "b")
    record_gone(with_events, "c")
    assert [event.url[-1] for event in waiting(with_events)] == ["b", "c"]


def test_weeks_past_the_retention_are_deleted(with_events, monkeypatch):
    environment, now = with_events.environment, time.time()
    monkeypatch.setattr(with_events, "environment", replace(environment, event_days=100))
    for days in (29, 38):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda days=days: now - days * DAY)
            record_gone(with_events, days)
    send_events(with_events, 30)
    assert len(sent(environment)) == 2
    with_events.environment = environment
    record_gone(with_events, "today")
    send_events(with_events, 30)
    assert sorted(event["url"]["path"] for event in sent(environment)) == ["/29", "/today"]
