"""What a crawl does with "not found" pages and login forms that answer 200."""

from tests.support.pages import Reply, document, page, prose

LOGIN = document(
    "Log in",
    '<h1>Log in</h1><form><input name="n"><input type="password"><button>Go</button></form>'
    '<a href="/help">Help</a>',
)


def notice(hit):
    """It has none of the usual phrases, so only the answer to a made-up address reveals it."""
    body = f"<h1>Wps</h1><p>Does dim byd yn {hit.path}, mae'n ddrwg gennym. Cod {id(hit)}.</p>"
    return document("Acme", body)


def test_they_stay_out_with_their_reasons_and_many_removals_are_held(site, product):
    real = {f"/p{n}": page(f"word{n}") for n in range(12)}
    missing = document("Page not found", "<h1>Page not found</h1>")
    site.routes = real | {
        "/": page("home", *real, "/short", "/login", "/old", "/older/yet", "/item?id=9"),
        "/short": document("Acme", "<h1>Hours</h1><p>Nine to five.</p>"),
        "/login": Reply(LOGIN, etag=True),
        "/help": page("help"),
        "/item?id=9": missing,
        "/robots.txt": Reply(status=404),
    }
    site.fallback = notice
    expected = {"/", "/short", "/help", *real}
    assert set(product.crawl(site.url)) == expected
    made_up = [hit for hit in site.hits if hit.path[1:].isalpha() and len(hit.path) == 13]
    assert len(made_up) == 1
    found = product.diagnose(f"{site.url}/old")
    assert found["reason"] == "soft-404" and "made-up address" in found["evidence"]

    site.routes["/p0"] = LOGIN
    del site.routes["/p1"]
    assert set(product.crawl(site.url)) == expected - {"/p0", "/p1"}
    assert "/login" in product.output("report", "--reason", "login-form")

    site.routes |= dict.fromkeys(real, missing)
    assert product.try_crawl(site.url).returncode == 1
    assert set(product.documents()) == expected - {"/p0", "/p1"}


def test_a_longer_notice_is_compared_once_two_addresses_show_it(site, product):
    site.routes = {
        "/": page("home", "/old", "/real"),
        "/real": page("real", "/older", "/oldest"),
        "/robots.txt": Reply(status=404),
    }
    site.fallback = document("Acme", f"<h1>Wps</h1><p>{prose('notice', 55)}</p>")
    for _ in range(2):
        assert set(product.crawl(site.url)) == {"/", "/real"}


def test_a_short_home_page_that_is_served_for_any_address_is_kept(site, product):
    home = document("Acme", '<p>We mend kettles.</p><a href="/a">A</a> <a href="/b">B</a>')
    site.routes, site.fallback = {"/robots.txt": Reply(status=404)}, home
    assert set(product.crawl(f"{site.url}/")) == {"/"}
