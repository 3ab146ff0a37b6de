"""The crawl's proxy: its failures are not the site's, and our other calls do not go through it."""

import asyncio
import json
import socket
from contextlib import closing

import pytest

from sitesearch.catalog.db.schema import open_catalog
from sitesearch.config.environment import Environment
from sitesearch.embeddings.service_model import ServiceModel
from sitesearch.index.elasticsearch.client import connect
from sitesearch.index.elasticsearch.kibana import Kibana
from sitesearch.jobs.pings.indexnow_key import SiteUnavailable, holds_key
from tests.support.forked import run_spider
from tests.support.freshness import add_site
from tests.support.pages import Reply, page
from tests.support.site import Site

ANSWER = {"status": "ok", "data_view": {}, "data": [{"embedding": [1.0]}]}


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield bound.getsockname()[1]


@pytest.fixture
def proxy():
    with closing(Site()) as server:
        handler = server.server.RequestHandlerClass
        handler.do_CONNECT = handler.do_GET
        yield server


@pytest.mark.parametrize(
    ("scheme", "status", "said"),
    [
        ("http", 0, "cannot be reached: Connection refused"),
        ("http", 407, "answered 407 Proxy Authentication Required. Put its user"),
        ("https", 407, "answered 407 Proxy Authentication Required. Put its user"),
        ("https", 403, "answered 403 Forbidden when asked for the site"),
    ],
)
def test_a_proxy_that_fails_is_named_and_the_site_is_not_blamed(
    product, site, proxy, closed_port, scheme, status, said
):
    site.routes["/"], proxy.fallback = page("home"), Reply(status=status)
    address = proxy.url.removeprefix("http://") if status else f"127.0.0.1:{closed_port}"
    product.env |= {f"{scheme}_proxy": f"http://me:proxy-password@{address}", "no_proxy": ""}
    start = site.url.replace("http", scheme)
    exit_status, printed = run_spider(product, "site", domain=start, retries="0")
    assert exit_status == 1 and f"The proxy {address} {said}" in printed
    assert "once the proxy works" in printed and "proxy-password" not in printed
    assert "plain HTTP" not in printed and not site.hits
    assert len(proxy.hits) == bool(status), "a 407 for robots.txt does not mean that all is allowed"


def test_a_broken_answer_that_may_be_the_proxys_names_it(product, site, proxy):
    proxy.fallback = Reply("not gzip", headers={"Content-Encoding": "gzip"})
    product.env |= {"http_proxy": proxy.url, "no_proxy": ""}
    _, printed = run_spider(product, "site", domain=site.url, retries="0")
    assert f"It was asked through the proxy {proxy.url.removeprefix('http://')}." in printed


def test_a_407_does_not_mean_that_an_indexnow_key_is_wrong(product, site, proxy, monkeypatch):
    proxy.fallback = Reply(status=407)
    for name, value in {"http_proxy": proxy.url, "no_proxy": "", "NO_PROXY": ""}.items():
        monkeypatch.setenv(name, value)
    with (
        closing(open_catalog(Environment(data_dir=product.folder / "data"))) as catalog,
        pytest.raises(SiteUnavailable, match="proxy"),
    ):
        asyncio.run(holds_key(catalog, add_site(catalog, site.url), f"{site.url}/key.txt", "key"))


def test_calls_to_our_own_servers_go_past_the_crawls_proxy(product, site, proxy, monkeypatch):
    site.fallback = proxy.fallback = Reply(json.dumps(ANSWER), "application/json")
    variables = dict.fromkeys(("http_proxy", "HTTP_PROXY", "all_proxy"), proxy.url)
    variables |= {"no_proxy": "", "NO_PROXY": ""}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    # Python reads the variables for urllib once, so Scrapyd is called from a new process.
    product.env, product.forks = product.env | variables, False
    call = f"from sitesearch.jobs.runners.scrapyd import Node; Node({site.url!r}).get('status')"
    assert product.run("python", "-c", call).returncode == 0
    urls = dict.fromkeys(("elasticsearch_url", "kibana_url", "embeddings"), site.url)
    environment = Environment(data_dir=product.folder, **urls)
    with connect(environment) as client:
        client.info()
    Kibana(environment).ensure({"id": "pages"})
    ServiceModel(environment, patient=False).embed(["text"])
    assert (len(site.hits), proxy.hits) == (4, [])

    environment = Environment(data_dir=product.folder, service_proxy=proxy.url, **urls)
    ServiceModel(environment, patient=False).embed(["text"])
    assert [hit.path for hit in proxy.hits] == [f"{site.url}/v1/embeddings"]
