import re
import subprocess
from datetime import date

import httpx
import pytest

from sitesearch.catalog.monitoring import analytics
from sitesearch.web.server.rate_limit import RateLimiter
from tests.support.pages import Reply, page
from tests.support.product import BIN
from tests.support.serving import serving, shop


@pytest.fixture(scope="module")
def limited(tmp_path_factory):
    options = "--rate-limit", "1", "--trusted-proxy", "10.1.0.0/16"
    with serving(tmp_path_factory.mktemp("limited"), *options) as running:
        yield running


def statuses(service, *forwarded):
    """The answers to requests that a proxy on loopback passes on for these addresses."""
    url = f"/api/v1/search?key={service.key()}"
    headers = [{"X-Forwarded-For": addresses} if addresses else {} for addresses in forwarded]
    return [service.http.get(url, headers=given).status_code for given in headers]


def test_a_flood_from_one_address_is_refused_and_others_are_served(limited):
    flood = statuses(limited, *["192.0.2.1"] * 30)
    assert flood[:10] == [200] * 10 and flood.count(429) > 5
    assert statuses(limited, "192.0.2.2") == [200]


def test_a_program_on_this_machine_has_no_rate_limit(limited):
    assert statuses(limited, *[""] * 30) == [200] * 30


def test_only_trusted_proxies_are_believed(limited):
    assert 429 in statuses(limited, *(f"198.51.100.{n}, 192.0.2.3" for n in range(30)))
    assert 429 not in statuses(limited, *(f"198.51.100.{n}, 10.1.2.3" for n in range(30)))


def test_an_ipv6_network_is_one_client(limited):
    assert 429 in statuses(limited, *(f"2001:db8::{n}" for n in range(30)))


def test_the_limiter_refills_and_remembers_only_so_many_keys():
    now = 0
    limiter = RateLimiter(per_second=2, burst=2, max_keys=2, clock=lambda: now)
    assert [limiter.take("a") for _ in range(3)] == [0, 0, 0.5]
    now = 0.5
    assert [limiter.take("a") for _ in range(2)] == [0, 0.5]
    assert [limiter.take(key) for key in "bca"] == [0, 0, 0]


def test_a_port_that_is_taken_and_a_bad_proxy_are_explained(limited):
    taken = limited.product.run("sitesearch", "serve", "--port", str(limited.http.base_url.port))
    proxy = limited.product.run("sitesearch", "serve", "--port", "0", "--trusted-proxy", "nginx")
    assert (taken.returncode, proxy.returncode) == (1, 1)
    assert "another program has that port" in taken.stderr and "'nginx'" in proxy.stderr
    assert "Traceback" not in taken.stderr + proxy.stderr


def test_keys_prints_the_embed_code_for_the_public_address(limited):
    printed = limited.product.output("keys", "--url", "example.com/find")
    assert '<script src="https://example.com/find/widget.js" async>' in printed
    assert f'<site-search key="{limited.key()}">' in printed


def test_an_engine_that_is_away_gives_503_and_one_line_in_the_log(tmp_path, site):
    site.close()
    with serving(tmp_path, server=site.url) as service:
        answers = [service.get(route, q="a") for route in ("search", "suggest", "cloud")]
        answers.append(service.http.get("/healthz"))
        assert [(a.status_code, a.headers["retry-after"]) for a in answers] == [(503, "5")] * 4
        assert "search engine" in answers[0].json()["error"] and "127.0" not in answers[0].text
        assert 1 <= service.log.count("cannot be reached") < 4 and "Traceback" not in service.log


def test_sigterm_saves_the_analytics_and_no_key_or_address_was_kept(tmp_path):
    with serving(tmp_path) as service:
        key = service.index_documents(*shop())
        service.http.headers["X-Forwarded-For"] = "192.0.2.77"
        (hit,) = service.get("search", q="Cumin").json()["hits"]
        for page_id in (hit["id"], "0" * 40):
            asked = {"key": key, "q": "cumin", "id": page_id}
            assert service.http.post("/api/v1/click", params=asked).status_code == 204
        service.get("search", q="comet", track="false")
        service.get("search", q="telescope", page=2)
        service.process.terminate()
        assert service.process.wait(30) == 0
        with service.catalog.read() as connection:
            queries = analytics.top_queries(connection, "default", date.min)
            clicks = analytics.top_clicks(connection, "default", date.min)
    assert queries == [analytics.QueryCount("cumin", 1, 0, 1)]
    assert clicks == [analytics.PageCount(hit["url"], 1)]
    assert key not in service.log
    assert not any(b"192.0.2.77" in f.read_bytes() for f in tmp_path.rglob("*") if f.is_file())


def test_the_demo_shows_a_search_and_leaves_the_real_installation_alone(product, site, tmp_path):
    site.fallback = Reply(status=503)
    (tmp_path / "scratch").mkdir()
    product.env |= {"ELASTICSEARCH_URL": site.url, "TMPDIR": str(tmp_path / "scratch")}
    done = subprocess.run(
        [BIN / "sitesearch", "demo"], env=product.env, input="", capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "1. How to prune roses" in done.stdout and "demo --serve" in done.stdout
    assert site.hits == [] and not (tmp_path / "data").exists()
    assert list((tmp_path / "scratch").iterdir()) == []


def test_the_demo_ends_at_a_working_search_page(product):
    command = [BIN / "sitesearch", "demo", "--serve"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=product.env, **pipes) as demo:
        try:
            printed = ""
            while "Serving on" not in printed and (line := demo.stdout.readline()):
                printed += line
            link = re.search(r"http\S+/search\?key=\w+", printed)[0]
            with httpx.Client(trust_env=False, timeout=30) as http:
                assert "<site-search" in http.get(link).text
                api = link.replace("/search", "/api/v1/search")
                jackets, sales, files = (
                    http.get(f"{api}&q={q}").json()["hits"]
                    for q in ("jacket&sort=price", '"winter sale"', "sweet peas")
                )
                assert "<site-search" in http.get(jackets[0]["url"]).text
                assert [hit["fields"]["price"] for hit in jackets[:4]] == [34.5, 59, 129, 185]
                assert len({http.get(hit["thumbnail"]).text for hit in jackets[:4]}) == 4
                assert len({hit["date"] for hit in sales[:6]}) == 6
                assert {(hit["thumbnail"], hit["site_section"]) for hit in sales[:6]} == {
                    ("", "news")
                }
                assert files[0]["content_type"] == "application/pdf"
        finally:
            demo.terminate()
        assert demo.wait(30) == 0


def test_a_crawled_site_is_served_from_either_engine_and_catalog(each_product, site):
    site.routes = {"/": page("walrus")}
    each_product.crawl(site.url)
    with each_product.serve() as service:
        key = service.keys["search"]
        (hit,) = service.search("walrus")["hits"]
        assert hit["id"] in service.call("/api/v1/suggest", key=key, q="walr")[1]
        assert service.call("/api/v1/click", {}, key=key, q="walrus", id=hit["id"])[0] == 204
        assert service.call("/api/v1/cloud", key=key[:-1])[0] == 403
