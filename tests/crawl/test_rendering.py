"""What a real Chromium makes of a site's pages. One crawl serves most of these tests."""

import json
import socket
import time
from types import SimpleNamespace

import pytest

from tests.support.pages import Reply, canonical, document, page, redirect, text, words
from tests.support.rendering import (
    CHROMIUM,
    Rendering,
    app,
    article,
    needs_chromium,
    script,
    showing,
)
from tests.support.site import Site

pytestmark = needs_chromium

NOINDEX = '<meta name="robots" content="noindex">'
OPEN = {"Access-Control-Allow-Origin": "*"}
SHADOW = f"""
customElements.define('x-card', class extends HTMLElement {{
  connectedCallback() {{
    this.attachShadow({{mode: 'open'}}).innerHTML =
      `{article("shadowword")}<p>before <slot>fallbackword</slot> after</p><a href="hidden">on</a>`;
  }}
}});
show('<x-card>slottedword</x-card>');
"""
GRAPHQL = """
const post = (url, query) => load(url, {method: 'POST', body: JSON.stringify({query})});
post('/graphql', 'query Page { text }');
post('/mutate', 'mutation { like }').catch(() => {});
"""


def slowly(seconds, reply):
    return lambda hit: time.sleep(seconds) or reply


def nosy(other, tcp, udp):
    """A page that tries everything which a page may not do."""
    attempts = f"""
    for (const url of ['/blocked/data', '/denied/data', '/hop/blocked', '/hop/denied', '/big',
                       '/hop/away', '/api/v1/ping', '{other}/no-cors']) load(url).catch(() => {{}});
    fetch('/write', {{method: 'POST', body: 'x'}}); fetch('/erase', {{method: 'DELETE'}});
    navigator.sendBeacon('/beacon', 'x');
    navigator.serviceWorker.register('/service-worker.js');
    new EventSource('/events'); new WebSocket('ws://127.0.0.1:{tcp}/');
    new FontFace('f', 'url(/font.woff2)').load();
    open('/popup'); document.querySelector('[download]').click();
    document.querySelector('[target]').click();
    new Worker(URL.createObjectURL(new Blob([`new WebSocket('ws://127.0.0.1:{tcp}/')`])));
    const peer = new RTCPeerConnection({{iceServers: [{{urls: 'stun:127.0.0.1:{udp}'}},
      {{urls: 'turn:127.0.0.1:{tcp}?transport=tcp', username: 'a', credential: 'b'}}]}});
    peer.createDataChannel('x'); peer.setLocalDescription();
    alert('hello'); show(`<p>agent ${{navigator.userAgent}}</p>`);
    setTimeout(() => location = '/file.zip', 1000);
    """
    markup = (
        '<img src="/image.png"><video src="/film.mp4" autoplay></video>'
        f'<iframe src="{other}/frame"></iframe><link rel="prefetch" href="/prefetched">'
        f'<link rel="preconnect" href="http://127.0.0.1:{tcp}"><script src="/matomo.js"></script>'
        f'<a download href="/docs/export"></a><form><input name="attributes"></form>'
        f'<a target="_blank" href="{other}/tab"></a>'
        f'<script src="{other}/lib.js"></script>'
    )
    return app(showing("nosyword") + attempts, markup)


def docs(other, tcp, udp):
    library = '<link rel="stylesheet" href="/assets/app.css"><script src="/assets/lib.js"></script>'
    return {
        "polling": app("load('/api/polling'); setInterval(() => fetch('/poll'), 200)", library),
        "late": app(f"{showing('early')} setTimeout(() => load('/api/late'), 1500)", library),
        "endless": app(showing("endlessword") + "fetch('/api/never')"),
        "shadow": app(SHADOW),
        "module": app("", '<script type="module" src="/assets/latest.js"></script>'),
        "graphql": app(GRAPHQL),
        "nosy": nosy(other, tcp, udp),
        "moved": app("document.cookie = 'from=script'; location.replace('target')"),
        "leaves": app(f"location = '{other}/landing'"),
        "to-denied": app("setTimeout(() => location = 'denied/page', 100)"),
        "reloads": app(
            f"if (localStorage.seen) {{ {showing('reloadword')} }}"
            "else { localStorage.seen = 1; location.reload() }"
        ),
        "late-noindex": app(showing("a") + f"document.head.innerHTML += `{NOINDEX}`"),
        "raw-noindex": app(
            showing("b") + "document.querySelector('[name=robots]').remove()", head=NOINDEX
        ),
        "copy": app(showing("c") + f"document.head.innerHTML += `{canonical('target')}`"),
        "mistaken": app("", "<h1>Contact</h1><p>Ring the harbourmaster.</p>"),
        "stuck": app("", "<p>Loading…</p>"),
        "always": page("plain", body=f"<script>document.write(`{article('added')}`)</script>"),
        "never": app(showing("unseen"), "<p>Only a tagline.</p>"),
        "never-empty": app(showing("unseen"), "<p>Loading…</p>"),
        "latin": Reply(
            app("show('<p>Smörgåsbord</p>')").encode("latin-1"), "text/html; charset=iso-8859-1"
        ),
    }


@pytest.fixture(scope="module")
def crawl(tmp_path_factory):
    # This crawl has the whole browser, as most users do. Others have its headless shell.
    site, other, product = Site(), Site(), Rendering(tmp_path_factory.mktemp("rendering"), CHROMIUM)
    tcp, udp, posted = (
        socket.create_server(("127.0.0.1", 0)),
        socket.socket(type=socket.SOCK_DGRAM),
        {},
    )
    udp.bind(("127.0.0.1", 0))

    def write(handler):
        posted[handler.path] = handler.rfile.read(int(handler.headers["Content-Length"] or 0))
        handler.send_response(200)
        handler.send_header("Content-Length", str(len(body := article("graphword").encode())))
        handler.end_headers()
        handler.wfile.write(body)

    site.server.RequestHandlerClass.do_POST = site.server.RequestHandlerClass.do_DELETE = write
    apps = docs(other.url, tcp.getsockname()[1], udp.getsockname()[1])
    site.routes = {f"/docs/{name}": html for name, html in apps.items()} | {
        "/robots.txt": text("User-agent: *\nDisallow: /blocked/"),
        "/docs/": page("home", *apps),
        "/docs/hidden": page("hidden"),
        "/docs/target": page("target"),
        "/api/polling": article("pollingword"),
        "/api/late": slowly(1.5, article("lateword")),
        "/api/never": slowly(25, "too late"),
        "/assets/lib.js": script("window.library = 1"),
        "/assets/app.css": Reply("p { color: red }", "text/css"),
        "/assets/latest.js": redirect("/assets/v2/main.js", 302),
        "/assets/v2/main.js": script("import './part.js'"),
        "/assets/v2/part.js": script(showing("moduleword")),
        "/hop/blocked": redirect("/blocked/hop"),
        "/hop/denied": redirect("/denied/hop"),
        "/hop/away": redirect(f"{other.url}/away"),
        "/big": "<p>bigword</p>" + " " * 300_000,
    }
    other.routes = {
        "/away": Reply("<p>awayword</p>", headers=OPEN),
        "/no-cors": "<p>unsharedword</p>",
    }
    product.env |= {"LOGIN": "reader:correct horse", "COOKIES": "session=owner"}
    found = product.crawl(
        f"{site.url}/docs/",
        allow=["/docs/"],
        deny=["*/denied/"],
        auth="LOGIN",
        cookies="COOKIES",
        render_always=["/docs/always"],
        render_never=["/docs/never"],
        render_timeout=10,
        max_file_size=200_000,
    )
    yield SimpleNamespace(
        site=site,
        other=other,
        product=product,
        found=found,
        posted=posted,
        sockets=(tcp, udp),
        words=lambda name: words(found[f"/docs/{name}"]["body"]),
        row=lambda name: product.row(f"{site.url}/docs/{name}"),
        hits=lambda path: [hit for hit in site.hits if hit.path == path],
    )
    for opened in (site, other, tcp, udp):
        opened.close()


def test_each_kind_of_page_gives_its_text(crawl):
    expected = {
        "polling": "pollingword",
        "late": "lateword",  # after a timer and a slow fetch, on a page that already had text
        "endless": "endlessword",  # taken as it stands at the deadline
        "module": "moduleword",  # its import resolves against where the script redirected to
        "reloads": "reloadword",
        "mistaken": "harbourmaster",
        "always": "added",
        "latin": "smörgåsbord",
    }
    assert [name for name, word in expected.items() if word not in crawl.words(name)] == []


def test_a_page_that_polls_is_not_held_until_the_deadline(crawl):
    assert len(crawl.hits("/poll")) < 25  # of the 50 that the deadline has room for


def test_shadow_dom_is_content_with_its_slots_filled_and_its_links_followed(crawl):
    assert "before slottedword after" in crawl.found["/docs/shadow"]["body"]
    assert "shadowword" in crawl.words("shadow")
    assert "/docs/hidden" in crawl.found


def test_where_rendering_is_off_a_shell_gives_what_text_it_has(crawl):
    assert crawl.words("never") == {"only", "a", "tagline"}
    assert crawl.row("never-empty").reason == "needs-javascript"


def test_a_page_that_stays_a_shell_is_not_indexed(crawl):
    assert crawl.row("stuck").reason == "needs-javascript"


def test_directives_come_from_the_rendered_page_and_a_raw_noindex_stands(crawl):
    reasons = [crawl.row(name).reason for name in ("late-noindex", "raw-noindex", "copy")]
    assert reasons == ["noindex", "noindex", "canonical"]


def test_a_script_that_sets_the_location_is_a_redirect_under_the_usual_rules(crawl):
    assert {crawl.row(name).reason for name in ("moved", "leaves", "to-denied")} == {"redirect"}
    assert crawl.row("moved").target.endswith("/docs/target")
    assert crawl.row("denied/page").reason == "path-rule"
    assert "/landing" not in crawl.other.requested


def test_a_page_is_fetched_once_and_so_are_scripts_and_styles(crawl):
    for path in ("/docs/polling", "/assets/lib.js", "/assets/app.css"):
        assert len([hit for hit in crawl.hits(path) if hit.headers["Cookie"]]) == 1
    # The site has credentials, so a visitor's version is fetched too.
    assert len(crawl.hits("/docs/polling")) == 2
    assert len(crawl.hits("/assets/lib.js")) == len(crawl.hits("/assets/app.css")) == 2


def test_robots_txt_deny_rules_and_size_caps_hold_at_every_hop(crawl):
    assert {"/hop/blocked", "/hop/denied", "/big"} <= crawl.site.requested
    assert [path for path in crawl.site.requested if "blocked/" in path or "denied/" in path] == []
    assert "bigword" not in crawl.words("nosy")


def test_the_token_and_credentials_reach_the_site_alone(crawl):
    own = crawl.hits("/api/polling")[0].headers
    assert "UID/" in own["User-Agent"] and own["Authorization"] and own["Cookie"] == "session=owner"
    assert "awayword" in crawl.words("nosy")
    for hit in crawl.other.hits:
        assert "UID/" not in str(hit.headers) and "owner" not in str(hit.headers)
        assert "Authorization" not in hit.headers
    assert "uid" not in crawl.words("nosy") and "sitesearchbot" in crawl.words("nosy")
    assert "horse" not in (crawl.product.folder / "variables").read_text()


def test_a_page_cannot_read_what_another_host_does_not_share(crawl):
    assert crawl.other.requested == {"/lib.js", "/away", "/no-cors"}
    assert "unsharedword" not in crawl.words("nosy")


def test_nothing_is_fetched_that_brings_no_text(crawl):
    wanted = ("/docs/", "/assets/", "/hop/", "/api/polling", "/api/late", "/api/never")
    rest = {path for path in crawl.site.requested if not path.startswith(wanted)}
    assert rest - {"/sitemap.xml", "/sitemap_index.xml"} == {"/robots.txt", "/poll", "/big"}


def test_the_browser_opens_no_connection_of_its_own(crawl):
    tcp, udp = crawl.sockets
    for listener, receive in ((tcp, tcp.accept), (udp, lambda: udp.recv(1))):
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            receive()


def test_the_only_post_that_is_sent_is_a_graphql_query(crawl):
    assert list(crawl.posted) == ["/graphql"]
    assert json.loads(crawl.posted["/graphql"]) == {"query": "query Page { text }"}
    assert "graphword" in crawl.words("graphql")


def test_one_browser_serves_the_crawl_and_ends_with_it(crawl):
    assert len({driver for _, driver in crawl.product.starts()}) == 1
    assert crawl.product.intact_pages() == []


def test_a_site_that_needs_no_browser_neither_starts_nor_imports_one(site, tmp_path):
    product = Rendering(tmp_path)
    product.env["PYTHONPROFILEIMPORTTIME"] = "1"
    site.routes = {
        "/": page("home", "/short", body="<script>menu.innerHTML = ''</script>"),
        "/short": document("Short", "<p>Closed today.</p>"),
    }
    done = product.try_crawl(site.url)
    assert done.returncode == 0 and "scrapy.http" in done.stderr
    assert "playwright" not in done.stderr
    assert product.starts() == []
