"""Where a first crawl looks, and where it does not."""

import gzip

import pytest

from tests.support.pages import (
    Reply,
    canonical,
    document,
    page,
    redirect,
    rss,
    sitemap,
    sitemap_index,
    text,
    words,
    xml,
)


def pages(*paths):
    return {path: page(path) for path in paths}


def test_links_sitemaps_and_feeds_all_lead_to_searchable_pages(site, other, each_product):
    u = site.url
    feed = '<link rel="alternate" type="application/rss+xml" href="/rss">'
    other.routes = {"/map": xml(sitemap(f"{u}/elsewhere-listed", f"{other.url}/stranger"))}
    site.routes = {
        "/robots.txt": text(f"Sitemap: /index.xml\nSitemap: {other.url}/map\nSitemap: /broken"),
        "/index.xml": xml(sitemap_index(f"{u}/a.gz", f"{u}/b.txt", f"{u}/index.xml", f"{u}/404")),
        "/a.gz": Reply(gzip.compress(sitemap(f"{u}/zipped").encode()), "application/gzip"),
        "/b.txt": text(f"{u}/plain\r\nfile:///etc/hostname\r\n"),
        "/broken": xml(sitemap(f"{u}/before-the-fault", f"{u}/cut")[:-25]),
        "/rss": rss("<link>/news</link>"),
        "/": page("home", "/linked#part", "/linked?utm_source=x", "http://[oops", head=feed),
        **pages("/zipped", "/plain", "/news", "/elsewhere-listed", "/before-the-fault"),
        "/linked": page("walrus"),
    }
    assert set(each_product.crawl(u)) == {
        "/", "/linked", "/zipped", "/plain", "/news", "/elsewhere-listed", "/before-the-fault",
    }  # fmt: skip
    assert each_product.search("walrus") == ["/linked"]
    assert other.requested == {"/map"}
    assert "UID/" not in other.hits[0].headers["User-Agent"]
    assert len(site.hits) == len(site.requested)


def test_the_crawl_keeps_to_its_folder_and_its_rules_at_every_hop(site, other, product):
    kept_out = ("/", "/docs-old", "/docs/admin/x", "/docs/admin/y", "/docs/secret", "/docs/secret2")
    links = ("../", "/docs-old", "admin/x", "secret", "away", "to-admin", "to-secret", "tag/red")
    site.routes = {
        "/robots.txt": text("User-agent: *\nDisallow: /docs/secret"),
        "/docs/": page("docs", *links, f"{other.url}/docs/"),
        "/docs/away": redirect(f"{other.url}/docs/z"),
        "/docs/to-admin": redirect("/docs/admin/y"),
        "/docs/to-secret": redirect("/docs/%73ecret2"),
        "/docs/tag/red": page("listing", "/docs/product"),
        **pages("/docs/product", *kept_out),
    }
    found = product.crawl(f"{site.url}/docs", deny=["*/admin/"], noindex=["*/tag/"])
    assert set(found) == {"/docs/", "/docs/product"}
    assert site.requested.isdisjoint((*kept_out, "/docs/%73ecret2")) and not other.hits


def test_a_folder_that_is_served_only_as_typed_is_still_crawled(site, product):
    site.routes = {"/docs/index.html": page("docs", "a"), "/docs/a": page("first")}
    assert set(product.crawl(f"{site.url}/docs/index.html")) == set(site.routes)


@pytest.mark.parametrize("start", ["/maps/all.xml", "/blog/feed"])
def test_a_start_url_that_is_a_sitemap_or_a_feed_serves_the_whole_host(site, product, start):
    site.routes = {
        "/maps/all.xml": xml(sitemap(f"{site.url}/a")),
        "/blog/feed": rss("<link>/a</link>"),
        **pages("/a", "/b"),
    }
    assert set(product.crawl(site.url + start)) == {"/a"}
    product.output("update", f"{site.url}/b")
    assert set(product.documents()) == {"/a", "/b"}


def test_one_source_can_be_the_only_one(site, product):
    site.routes = {
        "/sitemap.xml": xml(sitemap(f"{site.url}/listed")),
        "/listed": page("listed", "/unlisted"),
        **pages("/", "/unlisted"),
    }
    assert set(product.crawl(site.url, sources=["sitemaps"])) == {"/listed"}


def test_a_feeds_full_text_stands_in_for_its_page_even_when_that_is_linked(site, product):
    def story(path):
        return (
            f"<title>T{path}</title><link>{path}</link><content:encoded>fulltext</content:encoded>"
        )

    site.routes = {"/": page("home", "/a"), "/rss": rss(story("/a"), story("/denied"))}
    found = product.crawl(site.url, feeds=["/rss"], feed_content=True, deny=["/denied"])
    assert set(found) == {"/", "/a"} and words(found["/a"]["body"]) >= {"fulltext"}
    assert "/a" not in site.requested


def test_the_log_names_a_missing_feed_without_the_secrets_in_its_address(site, product):
    looping = "/0123456789abcdef/rss?token=hunter2"
    site.routes = {"/": page("home"), looping: redirect(looping)}
    feeds = ["/rss?kind=news&api_key=hunter2&u=0123456789abcdef", looping]
    product.configure(site.url, feeds=feeds)
    log = product.try_crawl(site.url).stderr
    assert "/rss?kind=news&api_key=…&u=…: The server answered 404" in log and "hunter2" not in log
    assert log.count("/…/rss?token=…") == 2  # the cause names the address again


def test_directives_decide_what_is_indexed_and_what_is_followed(site, product):
    def tagged(word, name, content):
        return page(word, f"/from-{word}", head=f'<META NAME="{name}" CONTENT="{content}">')

    directed = {
        "noindex": tagged("noindex", "st:robots", "NOINDEX"),
        "nofollow": tagged("nofollow", "robots", "nofollow"),
        "foreign": tagged("foreign", "googlebot", "none"),
        "header": Reply(page("header", "/from-header"), headers={"X-Robots-Tag": "none"}),
    }
    site.routes = {"/": page("home", *directed)}
    for name, reply in directed.items():
        site.routes |= {f"/{name}": reply, **pages(f"/from-{name}")}
    assert set(product.crawl(site.url)) == {
        "/",
        "/from-noindex",
        "/nofollow",
        "/foreign",
        "/from-foreign",
    }


def test_redirects_are_followed_as_given_with_their_cookies_and_loops_end(site, product):
    def wants_cookie(hit):
        if hit.headers["Cookie"] == f"back={hit.path}":
            return page(hit.path)
        return Reply(status=302, headers={"Location": "/bounce", "Set-Cookie": f"back={hit.path}"})

    site.routes = {
        "/": redirect("/en/"),
        "/en/": page("home", "/s", "/c1", "/c2", "/loop", "/moved", "/latin"),
        "/s": redirect("/s;jsessionid=1#top"),
        "/s;jsessionid=1": page("session"),
        "/c1": wants_cookie,
        "/c2": wants_cookie,
        "/bounce": lambda hit: redirect(hit.headers["Cookie"].partition("=")[2], 302),
        "/loop": redirect("/loop"),
        "/moved": document("Moved", "", '<meta content="0; URL=/new" http-equiv="Refresh">'),
        "/latin": redirect("/caf\xe9"),
        **pages("/new", "/caf%E9"),
    }
    assert set(product.crawl(site.url)) == {"/en/", "/s", "/c1", "/c2", "/new", "/caf%E9"}
    assert {hit.path for hit in site.hits if hit.headers["Cookie"]} == {"/c1", "/c2", "/bounce"}


def test_a_template_that_names_the_home_page_loses_no_page_and_true_variants_fold(site, product):
    guide = page("guide", head=canonical("/guide"))
    site.routes = {
        "/": page("home", "/a", "/b", "/g?print=1"),
        "/g?print=1": guide,
        "/guide": guide,
        **{path: page(path, head=canonical("/")) for path in ("/a", "/b")},
    }
    assert set(product.crawl(site.url)) == {"/", "/a", "/b", "/guide"}


def test_crawl_delay_is_kept(site, product):
    site.routes = {
        "/robots.txt": text("User-agent: *\nCrawl-delay: 0.4"),
        "/": page("home", "/a", "/b"),
        **pages("/a", "/b"),
    }
    product.crawl(site.url)
    assert site.hits[-1].at - site.hits[0].at > 0.35 * (len(site.hits) - 1)
