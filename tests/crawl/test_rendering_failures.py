"""When the site, the page or the browser fails, or the crawl is stopped."""

import itertools
import os
import signal
import ssl
import subprocess
import sys
import time

import pytest

from tests.support.pages import Reply, page, words
from tests.support.product import PROJECT
from tests.support.rendering import Rendering, app, article, needs_chromium, script, showing
from tests.support.site import Site, wait_until

pytestmark = needs_chromium


@pytest.fixture
def product(tmp_path):
    return Rendering(tmp_path)


def test_a_recrawl_renders_again_and_a_failed_render_keeps_the_page(site, product):
    names = ("fresh", "down", "partly", "hung", "broken")
    loads = "fetch('/api/NAME').then(r => r.ok ? r.text() : '<p>Sorry!</p>').then(show)"
    site.routes = {
        "/": page("home", *names),
        **{f"/{name}": Reply(app(loads.replace("NAME", name)), etag=True) for name in names},
        **{f"/api/{name}": article(f"old{name}") for name in names},
        "/partly": app(showing("frame") + loads.replace("NAME", "partly")),
    }
    before = product.crawl(site.url, retries=0)
    site.routes |= {
        "/api/fresh": article("newfresh"),
        "/api/down": Reply(status=500),
        "/api/partly": Reply(status=502),
        "/hung": app("while (true) {}"),
        "/broken": app("", '<script src="/missing.js"></script>'),
        "/": page("home", *names, "widget"),
        "/widget": app(showing("widgetword") + "fetch('/api/down')"),
    }
    product.configure(site.url, retries=0, render_timeout=3)
    assert "4 of the site's 7 pages failed" in product.try_crawl(site.url).stderr
    after = product.documents()

    assert "newfresh" in words(after["/fresh"]["body"])
    assert "widgetword" in words(after["/widget"]["body"])
    causes = {"down": "500", "partly": "502", "hung": "render_timeout", "broken": "/missing.js"}
    for name, cause in causes.items():
        assert after[f"/{name}"]["body"] == before[f"/{name}"]["body"]
        assert cause in product.row(f"{site.url}/{name}").failure
    assert product.intact_pages() == []


def test_without_a_browser_pages_are_kept_and_the_reason_says_how_to_get_one(site, product):
    site.routes = {"/": page("home", "/old"), "/old": page("old")}
    product.crawl(site.url)
    site.routes = {"/": page("home", "/old", "/new"), "/old": app(""), "/new": app("")}
    del product.env["SITESEARCH_BROWSER"]
    product.env |= {"PATH": str(product.folder), "PLAYWRIGHT_BROWSERS_PATH": str(product.folder)}

    assert set(product.crawl(site.url)) == {"/", "/old"}
    row = product.row(f"{site.url}/new")
    assert row.reason == "needs-javascript"
    assert "No browser is installed" in row.evidence and "apt-get install chromium" in row.evidence


def test_a_browser_that_crashes_or_hangs_is_replaced(site, product):
    signals = {"/crash": signal.SIGKILL, "/hang": signal.SIGSTOP}

    def strike(hit):
        if blow := signals.pop(hit.path, None):
            os.killpg(product.starts()[-1][0], blow)
        return article(hit.path[1:]) + "<a href='/second'>on</a>"

    site.routes = {"/": app("load('/crash')"), "/second": app("load('/hang')")}
    site.routes |= dict.fromkeys(signals, strike)
    assert set(product.crawl(site.url, render_timeout=3)) == {"/", "/second"}
    assert len({driver for _, driver in product.starts()}) == 3
    assert wait_until(lambda: not product.intact_pages(), 5)


@pytest.mark.parametrize("blow", [signal.SIGINT, signal.SIGKILL], ids=["Ctrl-C", "kill-9"])
def test_a_stopped_crawl_records_nothing_for_its_renders_and_leaves_no_browser(site, product, blow):
    names = [f"/app{number}" for number in range(6)]
    site.routes = dict.fromkeys(names, app(showing("half") + "load('/api')"))
    site.routes |= {"/": page("home", *names), "/api": lambda hit: time.sleep(60) or ""}
    product.configure(site.url, render_timeout=300, timeout=300)
    crawl = product.start("sitesearch", "crawl", site.url)
    try:
        assert wait_until(lambda: "/api" in site.requested, 60)
        crawl.send_signal(blow)
        assert crawl.wait(20) != 0
    finally:
        crawl.kill()
    assert wait_until(lambda: not product.intact_pages(), 20)
    assert [product.row(site.url + name) for name in names] == [None] * len(names)
    assert "Traceback" not in (product.folder / "background.log").read_text()


def test_the_sites_pace_holds_and_its_time_is_not_charged_to_the_page(site, product):
    site.routes = {
        "/": app("Promise.all([1, 2, 3, 4].map(n => load('/part' + n)))"),
        **{f"/part{n}": article(f"word{n}") for n in (1, 2, 3, 4)},
    }
    found = product.crawl(site.url, delay=1, render_timeout=2.5, sources=["links"])
    assert {"word1", "word2", "word3", "word4"} <= words(found["/"]["body"])
    times = [hit.at for hit in site.hits if hit.path.startswith("/part")]
    assert min(b - a for a, b in itertools.pairwise(times)) > 0.7


def over_tls(folder, name):
    key, certificate = folder / f"{name}.key", folder / f"{name}.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -addext subjectAltName=IP:127.0.0.1 -subj"
    subprocess.run(
        [*command.split(), f"/CN={name}", "-keyout", key, "-out", certificate],
        check=True,
        capture_output=True,
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = Site()
    accept = server.server.get_request

    def accept_with_tls():
        connection, peer = accept()
        return context.wrap_socket(connection, server_side=True), peer

    server.server.get_request = accept_with_tls
    server.url = server.url.replace("http:", "https:")
    return server, str(certificate)


def test_diagnose_renders_and_trusts_only_the_certificates_that_the_crawl_does(product, request):
    site, bundle = over_tls(product.folder, "site")
    stranger, _ = over_tls(product.folder, "stranger")
    request.addfinalizer(site.close)
    request.addfinalizer(stranger.close)
    site.routes = {"/": app("load('/api')", f'<script src="{stranger.url}/lib.js"></script>')}
    site.routes["/api"] = article("secureword")
    product.configure(site.url, ca_bundle=bundle)

    assert "secureword" in str(product.diagnose(f"{site.url}/"))
    assert stranger.hits == []


def test_a_public_sites_page_cannot_reach_a_private_address(site, other, product):
    site.routes = {"/": app("", f'<script src="{other.url}/lib.js"></script>')}
    other.routes = {"/lib.js": script(showing("privateword"))}
    as_if_public = (
        "from sitesearch.crawl.http.connections import Connections\n"
        "async def no(self): return False\n"
        "Connections._is_intranet = no\n"
        "from sitesearch.cli.app import main; main()"
    )
    command = [sys.executable, "-c", as_if_public, "crawl", site.url]
    subprocess.run(command, env=product.env, cwd=PROJECT, capture_output=True, timeout=120)
    assert "private network" in product.row(f"{site.url}/").evidence
    assert other.hits == []
