"""Later runs: what they ask for, what they write, and what leaves the index."""

import json
import sqlite3
import time
from contextlib import closing

from sitesearch.catalog.db.database import SQLITE_FILE
from tests.support.pages import Reply, canonical, page, redirect, rss, text, words
from tests.support.site import wait_until


def last_run(product):
    return json.loads(product.output("report", "--json"))["sites"][0]["runs"][0]


def dated(url, **dates):
    entries = (f"<url><loc>{url}/{k}</loc><lastmod>{v}</lastmod></url>" for k, v in dates.items())
    return Reply(f"<urlset>{''.join(entries)}</urlset>", "application/xml", etag=True)


def test_an_unchanged_site_is_not_written_again_and_a_change_behind_it_is_found(site, each_product):
    site.routes = {
        "/": Reply(page("home", "/no-etag", "/nonce"), etag=True),
        "/no-etag": page("hub", "/leaf"),
        "/nonce": lambda hit: page("nonce", body=f"<script>{hit.at}</script>"),
        "/leaf": Reply(page("before"), etag=True),
    }
    before = each_product.crawl(site.url)
    site.hits.clear()
    assert each_product.crawl(site.url) == before
    assert {hit.path for hit in site.hits if hit.status == 304} == {"/", "/leaf"}
    assert "written" not in last_run(each_product)["tally"]
    site.routes |= {"/leaf": page("after", "/new"), "/new": page("new")}
    found = each_product.crawl(site.url)
    assert "/new" in found and "after" in words(found["/leaf"]["body"])


def test_new_rules_selectors_and_headers_take_effect_on_unchanged_pages(site, product):
    def unchanged(word, **headers):
        return Reply(page(word, body="<p class=ad>advert</p>"), headers=headers, etag=True)

    site.routes = {
        "/": Reply(page("home", "/denied", "/tag", "/ad", "/header"), etag=True),
        **{f"/{word}": unchanged(word) for word in ("denied", "tag", "ad")},
        "/header": unchanged("header", **{"X-Robots-Tag": "noindex"}),
    }
    assert set(product.crawl(site.url, deny=["/denied"], noindex=["/tag"])) == {"/", "/ad"}
    site.routes["/header"] = unchanged("header")
    site.routes["/ad"] = unchanged("ad", **{"X-Robots-Tag": "noindex"})
    assert set(product.crawl(site.url)) == {"/", "/header"}
    site.routes["/ad"] = unchanged("ad")
    assert "/ad" in product.crawl(site.url)
    found = product.crawl(site.url, exclude=[".ad"])
    assert set(found) == set(site.routes) and "advert" not in words(found["/ad"]["body"])


def test_evidence_removes_a_page_a_failure_keeps_it_and_a_copy_takes_over(site, each_product):
    gone = {
        "/404": Reply(status=404),
        "/403": Reply(status=403),
        "/noindex": page("/noindex", head='<meta name="robots" content="noindex">'),
        "/moved": redirect("/"),
        "/original": Reply(status=410),
        "/main": Reply(status=404),
    }
    kept = {"/500": Reply(status=500), "/blank": Reply(""), "/unlinked": page("/unlinked")}
    paths = [*gone, *kept, "/robots", "/rule", "/original-copy", "/variant"]
    site.routes = {"/": page("home", *paths), **{path: page(path) for path in paths}}
    site.routes |= {
        "/original-copy": page("/original"),
        "/variant": page("v", head=canonical("/main")),
    }
    assert set(paths) - set(each_product.crawl(site.url)) == {"/original-copy", "/variant"}

    paths.remove("/unlinked")
    site.routes |= gone | kept | {"/robots.txt": text("User-agent: *\nDisallow: /robots$")}
    site.routes["/"] = page("home", *paths)
    found = each_product.crawl(site.url, deny=["/rule"], retries=0)
    assert set(found) == {"/", *kept, "/original-copy", "/variant"}


def test_sitemap_and_feed_runs_fetch_only_what_is_new_or_changed(site, product):
    def poll(spider):
        site.hits.clear()
        done = product.run("scrapy", "crawl", spider, "-a", f"domain={site.url}")
        assert done.returncode == 0, done.stderr
        return {hit.path for hit in site.hits if hit.status == 200}

    site.routes = {f"/{name}": page(name) for name in ("", "same", "edited", "new", "news")}
    site.routes |= {
        "/sitemap.xml": dated(site.url, same="2020-01-01", edited="2020-01-01"),
        "/rss": rss(),
    }
    product.crawl(site.url, feeds=["/rss"])
    site.routes |= {
        "/sitemap.xml": dated(site.url, same="2020-01-01", edited="2020-01-02", new="2019-01-01"),
        "/rss": rss("<link>/news</link>", "<link>/same</link>"),
        "/edited": page("edited", body="afterword"),
    }
    assert poll("sitemap") == {"/sitemap.xml", "/edited", "/new"}
    assert poll("sitemap") == set()
    assert poll("feed") == {"/rss", "/news"}
    found = product.documents()
    assert len(found) == 5 and "afterword" in found["/edited"]["body"]


def test_a_recrawl_takes_what_the_sitemaps_call_new_or_changed_first_and_skips_nothing(
    site, product
):
    def once_the_sitemaps_are_read(hit):
        with closing(sqlite3.connect(product.folder / "data" / SQLITE_FILE)) as catalog:
            query = "SELECT count(*) FROM seed_entries"
            wait_until(lambda: catalog.execute(query).fetchone() == (len(tags) + len(posts),), 20)
        return page("tag9")

    tags = [f"tag{n}" for n in range(40)]
    posts = dict.fromkeys(["liar", "same", "also", "future", "edited"], "2020-01-01")
    site.routes = {f"/{name}": page(name) for name in (*tags, *posts, "new")}
    site.routes |= {
        "/": page("home", *(f"/{name}" for name in (*tags, *posts))),
        "/tags.xml": dated(site.url, **dict.fromkeys(tags, "2020-01-01")),
        "/posts.xml": dated(site.url, **posts),
    }
    product.crawl(site.url, sitemaps=["/tags.xml", "/posts.xml"], concurrency=1)
    posts |= {"future": "2099-01-01", "edited": "2020-01-02", "new": "2019-01-01"}
    site.routes |= {
        "/tags.xml": dated(site.url, **dict.fromkeys(tags, "2020-06-01")),
        "/posts.xml": dated(site.url, **posts),
        "/liar": page("liar", body="afterword"),
        "/tag9": once_the_sitemaps_are_read,
    }
    site.hits.clear()
    assert "afterword" in product.crawl(site.url)["/liar"]["body"]
    order = [hit.path[1:] for hit in site.hits if hit.path[1:] in (*tags, *posts)]
    assert sorted(order) == sorted([*tags, *posts])
    assert [name for name in order if name in posts][:3] == ["new", "edited", "future"]
    # The first few tags are fetched while the sitemaps are read.
    assert order.index("edited") < order.index(tags[-1]) < order.index("liar")


def test_a_feed_of_a_known_site_is_read_under_its_rules_and_a_typo_moves_no_start(site, product):
    site.routes = {f"/{name}": page(name) for name in ("", "news", "admin")}
    site.routes["/blog/feed"] = rss("<link>/news</link>", "<link>/admin</link>")
    product.output("crawl", site.url, "-a", "deny=/admin")
    assert not product.run("scrapy", "crawl", "feed", f"-adomain={site.url}/blog/feed").returncode
    assert product.try_crawl(f"{site.url}/typo.html").returncode == 1
    product.output("crawl")
    assert set(product.documents()) == {"/", "/news"} and "/admin" not in site.requested


def test_past_the_limit_no_page_is_added_but_indexed_ones_are_still_checked(site, product):
    paths = [f"/p{n}" for n in range(20)]
    site.routes = {"/": page("home", *paths), **{path: page(path) for path in paths}}
    assert len(product.crawl(site.url, max_pages=5)) == 5
    assert len(product.crawl(site.url, max_pages=100)) == 21
    site.routes |= {"/p18": page("/p18", "/new"), "/new": page("new"), "/p19": Reply(status=404)}
    assert set(product.crawl(site.url, max_pages=5)) == {"/", *paths[:19]}
    assert last_run(product)["tally"]["over_limit"] == 1


def test_pages_are_updated_beside_a_full_crawl_and_a_second_one_is_refused(site, other, product):
    released = []
    site.routes = {
        "/": page("home", "/slow"),
        "/slow": lambda hit: wait_until(lambda: released, 60) and page("slow"),
        "/new": page("new", "/not-followed"),
    }
    other.routes = {"/other": page("other"), "/": redirect("/other")}
    product.configure(site.url, timeout=90)
    with product.start("sitesearch", "crawl", site.url) as crawl:
        try:
            assert wait_until(lambda: "/slow" in site.requested, 60)
            second = product.try_crawl(site.url)
            product.output("update", f"{site.url}/new")
            assert "/not-followed" not in site.requested
            assert {"/new", "/other"} <= set(product.crawl(other.url))
        finally:
            released.append(time.time())
    assert second.returncode == 1 and "already being crawled" in second.stderr
    assert crawl.returncode == 0 and set(product.documents()) == {"/", "/slow", "/new", "/other"}

    del site.routes["/new"]
    product.output("update", f"{site.url}/new")
    assert "/new" not in product.documents()


def test_a_trap_ends_is_reported_and_does_not_grow_with_each_crawl(site, product):
    def calendar(hit):
        month = hit.path.partition("=")[2]
        return page(hit.path, f"/cal?month={int(month) + 1}") if month else Reply(status=404)

    site.routes, site.fallback = {"/": page("home", "/cal?month=1")}, calendar
    first = product.crawl(site.url, max_chain=100)
    assert len(first) < 15 and product.crawl(site.url).keys() == first.keys()
    assert "Traps (1)" in product.output("report")
