"""A logged-in crawl finds what guests get, and what only a sitemap shows to be an article."""

from tests.support.logins import Club, crawl, records, sorted_pages
from tests.support.pages import Reply, page, redirect, sitemap, xml


def test_no_public_page_is_lost_to_the_login_and_none_has_a_members_text(site, product):
    club = Club(site, product)
    notice = "<p>Your hush plan renews soon.</p>"
    stories = [f"/story/{name}" for name in ("ant", "bee", "cat")]
    articles = ["/docs/logout", "/cancel-subscription"]
    acting = {"/bye": "Sign out of your account", "/cancel-order": "Stop"}
    controls = "".join(f'<a href="{path}">{text}</a> ' for path, text in acting.items())
    controls += '<a href="/icon" title="Log out"><i></i></a>'

    def renewing(hit):
        is_renewed = "renewed" in hit.headers["Cookie"]
        return page("renewed", body="<p>More hush.</p>") if is_renewed else redirect("/renew", 302)

    site.routes |= {
        "/": club.for_members(redirect("/club/", 302), page("home", *stories, "/paid", "/about")),
        "/club/": club.for_members(page("lobby", *articles, "/renewed", "/app", body=controls)),
        "/about": club.for_members(page("about"), page("about", "/join")),
        "/join": club.for_members(redirect("/club/", 302), page("join")),
        "/app": club.for_members(page("app"), redirect("/tour", 302)),
        "/tour": page("tour"),
        "/paid": club.for_members(page("paid", body=f"{notice}<p>The rest.</p>"), page("paid")),
        "/renewed": club.for_members(renewing, page("renewed")),
        "/renew": Reply(status=302, headers={"Location": "/renewed", "Set-Cookie": "renewed=1"}),
        "/sitemap.xml": xml(sitemap(*(site.url + path for path in (*articles, "/bye")))),
        **{path: club.for_members(page(path, body=notice), page(path)) for path in stories},
        **{path: page(path) for path in articles},
    }
    public = {"/", "/about", "/join", "/tour", *stories, *articles}
    expected = (public, {"/club/", "/app", "/paid", "/renewed"})
    for _ in range(2):
        crawl(product, site)
        assert sorted_pages(product) == expected
    assert not site.requested & {*acting, "/icon"}
    assert {records(product)[path].reason for path in (*acting, "/icon")} == {"action-link"}
    crawl(product, site, f"-aurls={site.url}/docs/logout,{site.url}/join", spider="pages")
    assert sorted_pages(product) == expected
    documents = product.documents()
    assert "hush" not in str([documents[path] for path in public])
