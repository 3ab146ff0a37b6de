"""Servers that allow less: Elastic Serverless, and a login with no cluster privilege.

The gateway refuses what Elasticsearch's list of Serverless settings, its `SourceFieldMapper` and
its API specification say that Serverless refuses. OpenSearch does the rest.
"""

import json
import re
import time
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import httpx
import pytest

from sitesearch.index import open_index
from sitesearch.index.elasticsearch.events import EventIndex
from sitesearch.index.elasticsearch.schema import install_template
from sitesearch.model.errors import EngineRefused
from sitesearch.model.event import VerdictChanged
from sitesearch.model.verdict import Reason
from tests.support.engines import Corpus, doc

SERVERLESS_SETTINGS = {"analysis", "query"}  # of those that are allowed, the ones that we use
SERVERLESS_APIS = re.compile(
    r"/[^/]+|/_aliases|/_bulk|/_search/scroll|/_scripts/[^/]+"
    r"|/[^_/][^/]*/_(alias|bulk|mapping|refresh|search)"
)
PAGE = doc("/a", "Kayaks", "Red boats", fields={"price": 12}, language="en")
EVENT = VerdictChanged(
    at=time.time(), site=PAGE.site, collection="default", run_id=0, url=PAGE.url, previous=None,
    reason=Reason.INDEXED, indexed=True, failing=False, evidence="", status=200,
)  # fmt: skip


def refusal(status, reason):
    return status, json.dumps({"error": {"type": "refused", "reason": reason}}).encode()


def as_serverless(path, body):
    path = path.partition("?")[0]
    if not SERVERLESS_APIS.fullmatch(path):
        return refusal(410, f"{path} is not available when running in serverless mode")
    if b'"mappings"' in body:
        creation = json.loads(body)
        if refused := creation.get("settings", {}).keys() - SERVERLESS_SETTINGS:
            return refusal(400, f"{refused} are not available when running in serverless mode")
        if "_source" in creation["mappings"]:
            return refusal(400, "Parameter [excludes] is not allowed in source")
    return None


@pytest.fixture
def restricted(direct, gateway):
    return replace(direct, elasticsearch_url=f"http://{gateway.host}")


def test_pages_and_events_need_nothing_that_serverless_refuses(restricted, gateway):
    gateway.rule = as_serverless
    with closing(open_index(restricted, "default")) as index:
        index.prepare()
        assert index.write([PAGE], []) == []
        assert index.replace([PAGE])[1] == []
        assert list(index.documents()) == [PAGE] and len(index.digests()) == 1
        assert Corpus(index).paths("kayakk", filters=["price:10.."], facets=["price"]) == ["/a"]
    with closing(EventIndex(restricted, datetime.now(UTC).date(), 60)) as events:
        events.write([EVENT])
    prefix = f"{restricted.elasticsearch_url}/{restricted.index_prefix}"
    httpx.post(f"{prefix}.events-*/_refresh", trust_env=False).raise_for_status()
    found = httpx.get(f"{prefix}.events-*/_search", trust_env=False).json()
    assert found["hits"]["total"]["value"] == 1
    assert all(SERVERLESS_APIS.fullmatch(path.partition("?")[0]) for path, *_ in gateway.requests)


def test_indexing_needs_no_cluster_privilege_and_says_what_it_leaves_undone(
    restricted, gateway, capsys
):
    def unauthorized(path, _):
        return refusal(403, "unauthorized") if "_scripts" in path else None

    gateway.rule = unauthorized
    with closing(open_index(restricted, "default")) as index:
        index.prepare()
        assert index.write([PAGE], []) == []
        assert index.write([PAGE], []) == []
        (said,) = capsys.readouterr().err.splitlines()
        assert "cluster privilege" in said and "search-template --collection default" in said
        gateway.rule = lambda path, _: refusal(503, "busy") if "_scripts" in path else None
        assert index.replace([PAGE])[1] == []
        assert "busy" in capsys.readouterr().err
        gateway.rule = unauthorized
        with pytest.raises(EngineRefused, match="cluster privilege"):
            install_template(restricted, "default")
        index.delete()


def test_a_refused_mapping_stops_the_first_pages_but_no_later_ones(restricted, gateway):
    def refuse_additions(path, body):
        return refusal(400, "too many fields") if "_mapping" in path and body else None

    with closing(open_index(restricted, "default")) as index:
        index.prepare()
        gateway.rule = refuse_additions
        with pytest.raises(EngineRefused, match="too many fields"):
            index.write([PAGE], [])
        gateway.rule = lambda *_: None
        index.write([PAGE], [])
        gateway.rule = refuse_additions
        assert index.write([doc("/b", fields={"weight": 1}, language="de")], []) == []


def test_the_first_releases_index_is_replaced_in_one_step(direct):
    alias = f"{direct.index_prefix}-default"
    properties = {
        "language": {"type": "keyword"},
        "title": {"type": "text", "fields": {"keyword": {"type": "keyword"}}},
        "fields": {"type": "object", "enabled": False},
    }
    with httpx.Client(base_url=direct.elasticsearch_url, trust_env=False, timeout=60) as http:
        old = {"mappings": {"dynamic": False, "properties": properties}, "aliases": {alias: {}}}
        http.put(f"/{alias}.v1-0123456789ab", json=old).raise_for_status()
        http.post(
            f"/{alias}/_doc", json={"title": "Old", "fields": {"price": 1}}
        ).raise_for_status()
        with closing(open_index(direct, "default")) as index:
            identity, _ = index.replace([PAGE])
        assert list(http.get(f"/{alias}*/_alias").json()) == [identity]
        query = {"query": {"range": {"fields.price": {"gt": 10}}}}
        assert http.post(f"/{alias}/_count", json=query).json()["count"] == 1


def test_pages_are_written_where_the_mapping_cannot_be_read(restricted, gateway):
    gateway.rule = lambda path, body: (200, b"{}") if "/_mapping" in path else None
    with closing(open_index(restricted, "default")) as index:
        index.prepare()
        assert index.write([PAGE], []) == []
        index.refresh()
        assert list(index.documents()) == [PAGE]
        assert Corpus(index).paths("kayak", filters=["price:10.."]) == ["/a"]
