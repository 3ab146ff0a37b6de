"""The examples of docs/elasticsearch.md, and Kibana's search bar, on a real server."""

import json
import re
from contextlib import closing

import httpx
import pytest

from tests.support.doc_examples import examples
from tests.support.product import Product

ROWS = [
    {"url": "/docs/backups", "title": "Running backups", "body": "Restore the foreign key first."},
    {"url": "/docs/pay", "title": "Backup of salaries", "body": "Restore it.", "groups": ["hr"]},
    {"url": "/de/stadt", "title": "Die Stadt", "body": "Alte Häuser", "language": "de"},
    {"url": "/kayak", "title": "Kayak", "body": "A boat.", "price": 120, "colour": "Red"},
    {"url": "/paddle", "title": "Paddle", "body": "Of wood.", "price": 9.5, "colour": "Red"},
    {"url": "/tent", "title": "Tent", "body": "For two.", "price": 80, "colour": "Green"},
]
PUBLIC = sorted(row["url"] for row in ROWS if "groups" not in row)
FOUND = {
    "The search template": ["/docs/backups"],
    "Text": ["/docs/backups", "/docs/pay"],
    "Text in each page's language": ["/de/stadt"],
    "Custom fields": ["/kayak", "/paddle"],
    "Custom fields after the first 200": ["/kayak"],
    "With the public alias": ["/docs/backups"],
    "With a filter": ["/docs/backups"],
    "With a role": PUBLIC,
}
# The API key's request needs security. test_kibana.py compares it with compose.yaml.
REQUESTS = [e for e in examples("elasticsearch.md") if not e.language and e.heading != "Privileges"]


@pytest.fixture(scope="module")
def installation(tmp_path_factory, search_server):
    """Pages in the embedded index, which the page's first example then moves to the server."""
    with closing(Product(tmp_path_factory.mktemp("documented"), search_server)) as product:
        rows = [
            {"language": "en"} | row | {"url": f"https://x.example{row['url']}"} for row in ROWS
        ]
        (product.folder / "rows.json").write_text(json.dumps(rows))
        del product.env["ELASTICSEARCH_URL"]
        product.output("import", str(product.folder / "rows.json"))
        ours = {"https://search.example.com:9200": search_server, "…": "id:key"}
        examples("elasticsearch.md", "sh")[0].run(product.env, cwd=product.folder, replace=ours)
        product.env["ELASTICSEARCH_URL"] = search_server
        yield product


def send(product, method, path, body=""):
    prefix = product.env["SITESEARCH_INDEX_PREFIX"]
    path, body = (text.replace("sitesearch-", f"{prefix}-") for text in (path, body))
    headers = {"Content-Type": "application/json"}
    url = f"{product.server}/{path}"
    reply = httpx.request(method, url, content=body, headers=headers, trust_env=False, timeout=60)
    assert reply.status_code == 200, reply.text
    return reply.json()


def found(product, path, body):
    hits = send(product, "GET", path, body)["hits"]["hits"]
    return sorted(hit["_source"]["url"].removeprefix("https://x.example") for hit in hits)


@pytest.mark.parametrize("example", REQUESTS, ids=lambda example: example.heading)
def test_each_request_finds_what_the_page_promises(installation, example):
    _, path, body = example.text.split(maxsplit=2)
    if path.startswith("_security/role"):
        (grant,) = json.loads(body)["indices"]
        path, body = f"{grant['names'][0]}/_search", json.dumps({"query": grant["query"]})
    assert found(installation, path, body) == FOUND[example.heading]


def test_the_command_stores_a_missing_template(installation):
    send(installation, "DELETE", "_scripts/sitesearch-default")
    (command,) = examples("elasticsearch.md", "sh", "The search template")
    assert "Stored" in command.run(installation.env, cwd=installation.folder)
    assert send(installation, "GET", "_scripts/sitesearch-default")["found"]


def test_each_query_for_kibanas_search_bar_finds_its_pages(installation):
    def in_lucene_syntax(query):
        return re.sub(r"\b(and|not)\b", lambda word: word[0].upper(), query).replace(" > ", ":>")

    (example,) = examples("kibana.md", "kql")
    queries = ({"query_string": {"query": in_lucene_syntax(q)}} for q in example.text.splitlines())
    assert [
        found(installation, "sitesearch-default/_search", json.dumps({"query": query}))
        for query in queries
    ] == [["/docs/backups"], ["/docs/backups"], ["/kayak"], ["/kayak", "/paddle"]]
