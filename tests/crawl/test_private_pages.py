"""Sorting the pages of a privileged site into public and private."""

import itertools
from collections import Counter
from contextlib import closing

from sitesearch.catalog.access import installation, shown_tokens
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.config.environment import Environment
from sitesearch.policy.scope import Scope
from tests.support.logins import crawl, records, sorted_pages
from tests.support.pages import Reply, page, pdf, prose, redirect, rss

KEY = "a-long-api-key-value"
NO = Reply(status=401)


def either(member, visitor):
    """A route that tells the crawler's key from a request with none."""

    def route(hit):
        answer = member if hit.headers["X-Key"] == KEY else visitor
        return answer(hit) if callable(answer) else answer

    return route


def with_key(product, site, **settings):
    product.env["KEY"] = KEY
    lines = [f"{name} = {value}" for name, value in settings.items()]
    head = ["[[sites]]", f'url = "{site.url}"', 'headers = { X-Key = "KEY" }', "retries = 0"]
    product.config.write_text("\n".join(head + lines))


def test_a_page_is_public_only_with_what_a_visitor_gets_and_is_checked_at_each_crawl(site, product):
    quotes = (f"<p>{prose(f'quote {n}', 8)} {'abcdefgh'[n % 8] * 5}</p>" for n in itertools.count())
    for_members = page(
        "greeted",
        head='<meta name="description" content="hush">',
        body='<p>Hello hush. <a href="/logout">Log out</a></p><a href="/linked">hush</a>',
    )

    def consent(hit):
        return page("consent") if hit.headers["Cookie"] else redirect("/accept", 302)

    def varying(hit):
        return page("varying", body=next(quotes))

    public = {
        "/moves": page("moves"),
        "/greeted": either(for_members, page("greeted")),
        "/consent": either(page("consent"), consent),
        "/varying": varying,
        "/open.pdf": Reply(pdf("open words"), "application/pdf"),
        **{f"/{name}": Reply(page(name), etag=True) for name in ("closes", "slow", "edited")},
        **{f"/{name}": page(name) for name in ("fails", "replaced")},
    }
    private = {
        "/paid": either(page("paid", body="<p>The rest, for subscribers.</p>"), page("paid")),
        "/hidden": either(page("hidden"), Reply(page("hidden"), headers={"X-Robots-Tag": "none"})),
        "/closed.pdf": either(Reply(pdf("closed words"), "application/pdf"), NO),
        "/unchecked": either(page("unchecked"), Reply(status=500)),
        "/opens": either(Reply(page("opens"), etag=True), NO),
        f"/keyed?key={KEY}": page("keyed"),
    }
    accept = Reply(status=302, headers={"Location": "/consent", "Set-Cookie": "ok=1"})
    site.routes = public | private | {"/": page("home", *public, *private), "/accept": accept}
    site.routes["/linked"] = either(page("linked"), NO)
    with_key(product, site)
    crawl(product, site)
    (keyed,) = [path for path in records(product) if path.startswith("/keyed")]
    public, private = {"/", *public}, {*private, "/linked", keyed} - {f"/keyed?key={KEY}"}
    assert sorted_pages(product) == (public, private)
    assert "hush" not in str(product.documents()["/greeted"])
    # Only the checks of the key carry the token without it.
    keyless = [hit for hit in site.hits if "X-Key" not in hit.headers]
    assert public <= {hit.path for hit in keyless if "UID/" not in hit.headers["User-Agent"]}
    assert all("UID/" in hit.headers["User-Agent"] for hit in site.hits if "X-Key" in hit.headers)
    assert not [hit for hit in site.hits if KEY in hit.path and "X-Key" not in hit.headers]

    down = Reply(status=500)
    site.routes |= {
        "/closes": either(site.routes["/closes"], NO),
        "/slow": either(site.routes["/slow"], down),
        "/edited": either(page("edited", body="<p>An embargoed line.</p>"), down),
        "/fails": either(down, NO),
        "/replaced": either(page("another"), NO),
        "/unchecked": page("unchecked"),
        "/moves": redirect("/moved"),
        "/moved": page("moves"),
        "/opens": Reply(page("opens"), etag=True),
    }
    site.hits.clear()
    crawl(product, site)
    moved = {"/closes", "/edited", "/fails", "/replaced", "/unchecked", "/opens"}
    assert sorted_pages(product) == (public ^ moved ^ {"/moves", "/moved"}, private ^ moved)
    assert [hit.status for hit in site.hits if hit.path == "/slow"] == [500, 304]
    groups = {path for path, row in product.documents().items() if row.get("groups")}
    assert groups == private ^ moved


def test_a_token_counts_once_it_is_shown_and_other_access_needs_no_second_request(site, product):
    agents = []
    staff = Reply(page("staff"), etag=True)
    site.routes = {"/": page("home", "/staff"), "/staff": staff}

    def requests_in_crawl(**settings):
        product.configure(site.url, sources=["links"], **settings)
        site.hits.clear()
        crawl(product, site)
        return Counter(hit.path for hit in site.hits)["/staff"]

    assert requests_in_crawl() == 1 and sorted_pages(product) == ({"/", "/staff"}, set())
    agents.append(product.output("user-agent", site.url).strip())
    site.routes["/staff"] = lambda hit: staff if hit.headers["User-Agent"] in agents else NO
    assert requests_in_crawl(access="public") == 1
    assert sorted_pages(product) == (set(), {"/", "/staff"})
    assert requests_in_crawl() == 2 and sorted_pages(product) == ({"/"}, {"/staff"})
    agents.clear()  # as after the token is rotated
    assert "sitesearch user-agent" in crawl(product, site, succeeds=False)
    assert sorted_pages(product) == ({"/"}, {"/staff"})


def test_a_feeds_text_is_public_only_if_anyone_gets_it(site, product):
    def item(name):
        return (
            f"<item><title>{name}</title><link>{site.url}/{name}</link>"
            '<content:encoded xmlns:content="http://purl.org/rss/1.0/modules/content/">'
            f"{name} {prose(name)}</content:encoded></item>"
        )

    site.routes = {
        "/feed": either(rss(*map(item, ("free", "paid", "unlisted"))), rss(item("free"))),
        "/paid": page("teaser"),
        "/unlisted": page("unlisted"),
    }
    with_key(product, site, feeds='["/feed"]', feed_content="true", sources='["feeds"]')
    crawl(product, site)
    assert sorted_pages(product) == ({"/free", "/unlisted"}, {"/paid"})


def test_a_credential_from_a_users_middleware_is_not_on_the_anonymous_request(site, product):
    site.routes = {"/": page("home", "/staff"), "/staff": either(page("staff"), NO)}
    product.extend(f"""
        class Key:
            def process_request(self, request):
                request.headers["X-Key"] = "{KEY}"

        DOWNLOADER_MIDDLEWARES = {{Key: 990}}
    """)
    crawl(product, site)
    assert sorted_pages(product) == ({"/"}, {"/staff"})


def test_an_upgraded_site_is_compared_once_unless_its_token_opens_a_page(site, product):
    site.routes = {"/": page("home")}
    scope, name = Scope(f"{site.url}/"), f"token in doubt {site.url.removeprefix('http://')}/"
    with closing(open_catalog(Environment(data_dir=product.folder / "data"))) as catalog:

        def stays_privileged():
            installation.put(catalog, name, "")
            crawl(product, site)
            with catalog.read() as connection:
                assert not shown_tokens.is_in_doubt(connection, scope)
                return shown_tokens.may_be_known(connection, scope)

        assert not stays_privileged()
        site.routes["/"] = lambda hit: page("home") if "UID/" in hit.headers["User-Agent"] else NO
        assert stays_privileged() and sorted_pages(product) == (set(), {"/"})
