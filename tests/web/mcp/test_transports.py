"""The server over HTTP and stdio, with the SDK's client: access, limits, logs and the docs."""

import json
import re
import subprocess
from dataclasses import replace
from datetime import date

import jwt
import pytest
from mcp import MCPError, StdioServerParameters
from starlette.testclient import TestClient

from sitesearch.admin import keys
from sitesearch.catalog.monitoring import analytics
from sitesearch.model.document import Document, Section
from sitesearch.search.tokens import make_token
from sitesearch.web.app import create_app
from sitesearch.web.service import Service
from tests.support.doc_examples import examples
from tests.support.mcp_client import connected, over_http
from tests.support.product import BIN
from tests.support.serving import serving
from tests.support.site import wait_until

SITE = "https://example.com"
BODY = "Backups\nWe copy your data every night.\nRestoring\nTo restore a backup, open Settings."
BACKUPS = Document(
    url=f"{SITE}/docs/backups",
    site=f"{SITE}/",
    title="Backups",
    body=BODY,
    sections=(Section("Backups", "", 0, 1), Section("Restoring", "restoring", 39, 2)),
    language="en",
    dir1="docs",
    crawled_at="2026-03-01T04:00:00Z",
)
PAY = Document(url=f"{SITE}/hr/pay", site=f"{SITE}/", title="Pay", body="Salaries.", dir1="hr")
PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


def started(folder, **options):
    return serving(folder, "--rate-limit", "1", **options)


def fill(service):
    service.index_documents(BACKUPS, replace(PAY, groups=("hr",)))
    service.index_documents(replace(PAY, title="Elsewhere"), collection="intranet")
    return service


@pytest.fixture(scope="module")
def embedded(tmp_path_factory):
    with started(tmp_path_factory.mktemp("mcp"), PYTHONPROFILEIMPORTTIME="1") as running:
        del running.product.env["PYTHONPROFILEIMPORTTIME"]
        yield fill(running)


@pytest.fixture(scope="module")
def production(tmp_path_factory, search_server):
    with started(tmp_path_factory.mktemp("mcp"), server=search_server, https=True) as running:
        yield fill(running)


@pytest.fixture(params=["embedded", "production"])
def service(request):
    return request.getfixturevalue(request.param)


def token(service, *groups, filters=(), seconds=600, collection="default"):
    return make_token(keys.signing_secret(service.catalog, collection), groups, filters, seconds)


def agent_with(service, credential, **options):
    return connected(over_http(f"{service.url}/mcp", credential), **options)


def post(service, credential, path="/mcp", body=PING, **headers):
    headers |= {"Accept": "application/json", "Authorization": f"Bearer {credential}"}
    return service.http.post(path, json=body, headers=headers)


def on_stdio(service, *arguments, **options):
    command = str(BIN / "sitesearch")
    parameters = StdioServerParameters(command=command, args=arguments, env=service.product.env)
    return connected(parameters, **options)


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_a_key_reads_the_public_pages_in_both_generations_of_the_protocol(service, mode):
    with agent_with(service, service.key(), mode=mode) as agent:
        assert list(agent.tools()) == ["search", "fetch"]
        assert wait_until(lambda: agent.titles("") == ["Backups"], 20)
        assert "every night" in agent.call("fetch", url=BACKUPS.url)["text"]
        assert agent.error("fetch", url=PAY.url) == agent.error("fetch", url=f"{SITE}/hr/none")


def test_a_token_names_its_collection_and_brings_its_groups_and_its_filter(service):
    with agent_with(service, token(service, "hr")) as agent:
        assert wait_until(lambda: sorted(agent.titles("")) == ["Backups", "Pay"], 20)
    with agent_with(service, token(service, "hr", filters=["dir1:hr"])) as agent:
        assert agent.titles("", filters=["dir1:docs", "dir1:hr"]) == ["Pay"]
        assert agent.call("fetch", url=PAY.url)["text"] == "Salaries."
        assert agent.error("fetch", url=BACKUPS.url) == agent.error("fetch", url="/none")
    with agent_with(service, token(service, "hr", collection="intranet")) as agent:
        assert wait_until(lambda: agent.titles("") == ["Elsewhere"], 20)


def test_each_call_is_checked_again_and_a_refusal_reaches_the_client(embedded):
    with agent_with(embedded, token(embedded, collection="intranet")) as agent:
        assert agent.titles("salaries") == ["Elsewhere"]
        keys.rotate_signing_secret(embedded.catalog, "intranet")
        with pytest.raises(MCPError, match="signature is wrong"):
            agent.titles("salaries")


def test_wrong_credentials_get_401_with_the_cause(embedded):
    expired = jwt.encode({"exp": 1}, keys.signing_secret(embedded.catalog, "default"))
    refusals = {
        "0" * 32: "key is wrong",
        keys.signing_secret(embedded.catalog, "default"): "key is wrong",
        expired: "expired",
        jwt.encode({"exp": 2**33, "groups": ["hr"]}, None, "none"): "cannot be used",
        "not.a.token": "cannot be used",
    }
    for credential, cause in refusals.items():
        response = post(embedded, credential)
        assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")
        assert cause in response.json()["error"]["message"]
    missing = embedded.http.post("/mcp", json=PING, params={"key": embedded.key()})
    assert missing.status_code == 401 and "Authorization: Bearer" in missing.text


def test_any_host_and_origin_is_answered_with_no_session_and_no_redirect(service):
    headers = {"Host": "search.example.com", "Origin": "https://app.example"}
    for path in ("/mcp", "/mcp/"):
        response = post(service, service.key(), path, **headers)
        assert response.json() == {"jsonrpc": "2.0", "id": 1, "result": {}}
        assert "mcp-session-id" not in response.headers
        assert response.headers["cache-control"] == "no-store"
        assert service.http.get(path).status_code == 405
    asked = {"Access-Control-Request-Headers": "authorization", **headers}
    allowed = service.http.options("/mcp", headers=asked).headers
    assert allowed["access-control-allow-headers"] == "authorization"
    assert "access-control-allow-credentials" not in allowed


def test_calls_share_the_rate_limit_of_search_and_a_long_body_is_refused(embedded):
    visitor, key = {"X-Forwarded-For": "203.0.113.9"}, embedded.key()
    answers = (post(embedded, key, **visitor) for _ in range(500))
    refused = next(answer for answer in answers if answer.status_code != 200)
    assert refused.status_code == 429 and refused.headers["retry-after"]
    assert "Try again" in refused.json()["error"]["message"]
    assert post(embedded, key, body=PING | {"id": "x" * 70_000}).status_code == 413


def test_no_key_token_or_query_reaches_the_log(embedded):
    key, signed = embedded.key(), token(embedded, "hr")
    with agent_with(embedded, signed) as agent:
        agent.titles("xylophone")
        agent.error("search", query="xylophone", limit="xylophone")
    for body in ({"xylophone": 1}, PING | {"method": "tools/call", "params": {"xylophone": 1}}):
        assert "error" in post(embedded, key, body=body).json()
    assert not any(text in embedded.log for text in ("xylophone", key, signed, "Traceback"))


def test_a_visitors_search_is_counted_and_an_agents_is_not(embedded):
    service, key = Service(embedded.catalog), embedded.key()
    http = TestClient(create_app(service), headers={"Authorization": f"Bearer {key}"})
    call = {"method": "tools/call", "params": {"name": "search", "arguments": {"query": "night"}}}
    assert "every night" in http.post("/mcp", json=PING | call).text
    http.get("/api/v1/search", params={"key": key, "q": "settings"})
    service.close()
    with embedded.catalog.read() as connection:
        counted = analytics.top_queries(connection, "default", date.min)
    assert [each.query for each in counted] == ["settings"]


def test_stdio_gives_the_public_pages_unless_groups_are_named(production):
    (configuration,) = examples("mcp.md", "json", "On this machine")
    (entry,) = configuration.json()["mcpServers"].values()
    assert entry["command"].endswith("/sitesearch") and set(entry["env"]) <= set(
        production.product.env
    )
    with on_stdio(production, *entry["args"], mode="legacy") as agent:
        assert agent.titles("") == ["Backups"]
        assert agent.error("fetch", url=PAY.url) == agent.error("fetch", url="/none")


def test_stdio_writes_nothing_but_the_protocol_and_ends_with_its_input(embedded):
    (example,) = examples("mcp.md", "sh", "On this machine")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    requests = [
        PING | {"method": "initialize", "params": hello},
        PING | {"id": 2, "method": "tools/call", "params": "xylophone"},
        PING | {"method": "tools/call", "params": {"name": "search", "arguments": {"query": ""}}},
    ]
    command = [BIN / "sitesearch", *example.text.split()[1:]]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, env=embedded.product.env, text=True, **pipes) as process:
        for request in requests:
            print(json.dumps(request), file=process.stdin, flush=True)
            answer = json.loads(process.stdout.readline())
        assert process.communicate(timeout=60) == ("", "") and process.returncode == 0
    assert [each["title"] for each in answer["result"]["structuredContent"]["results"]] == ["Pay"]


def test_the_examples_over_http_in_the_docs_work(embedded, tmp_path):
    ours = {"https://search.example.com": embedded.url, "SEARCH_KEY": embedded.key()}
    (curl,) = examples("mcp.md", "sh", "Over HTTP")
    answer = json.loads(curl.run(embedded.product.env, cwd=tmp_path, replace=ours))
    assert answer["result"]["structuredContent"]["total"] == 1
    (entry,) = examples("mcp.md", "json", "Search for AI agents")[0].json()["mcpServers"].values()
    url = entry["url"].replace("https://search.example.com", embedded.url)
    assert entry["headers"] == {"Authorization": "Bearer SEARCH_KEY"}
    with connected(over_http(url, embedded.key())) as agent:
        for tool in ("search", "fetch"):
            arguments, output = (each.json() for each in examples("mcp.md", "json", f"`{tool}`"))
            assert agent.call(tool, **arguments) == output


def test_the_sdk_is_imported_neither_by_the_command_line_nor_by_the_service(embedded):
    imported = re.findall(r"(?m)^import time:.* (\S+)$", embedded.log.partition("Serving on")[0])
    assert "sitesearch.web.mcp.routes" in imported and "mcp" not in imported
