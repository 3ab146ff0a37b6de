import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.crawl.browser.request_filter import BrowserRequest


def post(body):
    return BrowserRequest(
        "https://example.com/graphql", "XHR", "POST", body=json.dumps(body).encode()
    )


@pytest.mark.parametrize("query", ["{ page }", "# note\n query A { b }", "fragment F on P { a }"])
def test_a_graphql_query_only_reads(query):
    assert post({"query": query}).only_reads
    assert post([{"query": query}, {"query": "{ more }"}]).only_reads


@pytest.mark.parametrize(
    "body",
    [
        {"query": "mutation { like }"},
        {"query": "query A { a } mutation B { b }", "operationName": "B"},
        [{"query": "{ a }"}, {"query": "mutation { b }"}],
        {"query": "How do I cancel my order?"},
        {"extensions": {"persistedQuery": {}}},
        [],
    ],
)
def test_any_other_post_may_write(body):
    assert not post(body).only_reads


@given(st.binary())
def test_a_body_of_arbitrary_bytes_is_not_sent(body):
    assert not BrowserRequest("https://example.com/", "XHR", "POST", body=body).only_reads


def test_a_counters_host_is_refused_unless_it_is_the_site_itself():
    counter = BrowserRequest("https://plausible.io/js/script.js", "Script")
    assert not counter.may_bring_text(on_site=False)
    assert counter.may_bring_text(on_site=True)
    assert BrowserRequest("https://implausible.io/app.js", "Script").may_bring_text(on_site=False)
