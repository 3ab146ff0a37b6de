"""The site fails, and the index survives."""

import time

import pytest

from tests.support.pages import Reply, document, page, prose, redirect, text


def small_site(count):
    paths = [f"/p{n}" for n in range(count)]
    return {"/": page("home", *paths), **{path: page(path) for path in paths}}


def login(hit):
    if hit.path.startswith(("/login", "/forgot")):
        return page(hit.path.partition("?")[0], "/forgot")
    return redirect(f"/login?next={hit.path}")


def maintenance(hit):
    notice = f"<p>{hit.path} is away. Request {hit.at}. <a href=/status>See</a>"
    return document("Back soon", f"{notice}<p>{prose('terms', 1000)}")


OUTAGES = {
    "404": ({}, Reply(status=404)),
    "403": ({}, Reply(status=403)),
    "login": ({"/robots.txt": text("")}, login),
    "maintenance": ({}, maintenance),
    "staging robots.txt": ({"/robots.txt": text("User-agent: *\nDisallow: /")}, Reply(status=404)),
    "staging noindex": ({}, Reply(page("x"), headers={"X-Robots-Tag": "noindex"})),
}


@pytest.mark.parametrize("count", [3, 30])
def test_no_outage_changes_the_index_and_each_says_how_to_confirm(site, product, count):
    site.routes = small_site(count)
    before = product.crawl(site.url)
    for name, (site.routes, site.fallback) in OUTAGES.items():
        done = product.try_crawl(site.url)
        assert done.returncode == 1 and f"sitesearch confirm {site.url}/" in done.stderr, name
        after = product.documents()
        after.pop("/forgot", None)  # a public page like any other
        assert after == before, name
    site.routes, site.fallback = small_site(count), Reply(status=404)
    assert product.crawl(site.url) == before
    assert "holds nothing" in product.output("confirm", site.url)


def test_a_site_that_answers_nothing_at_all_fails_the_run(site, product):
    site.routes = small_site(2)
    before = product.crawl(site.url)
    site.routes, site.fallback = {}, Reply("")
    assert product.try_crawl(site.url).returncode == 1 and product.documents() == before


def test_a_site_that_is_down_loses_nothing(site, each_product):
    site.routes = small_site(30)
    before = each_product.crawl(site.url, retries=0)
    for site.routes in ({}, {"/robots.txt": text("")}):
        site.fallback = Reply(status=503)
        site.hits.clear()
        done = each_product.try_crawl(site.url)
        assert done.returncode == 1 and "503" in done.stderr and len(site.hits) <= 2
    assert each_product.documents() == before


def test_a_site_that_goes_down_in_mid_crawl_ends_the_run(site, product):
    routes = small_site(300)
    site.fallback = lambda hit: (
        routes.get(hit.path, "") if len(site.hits) < 10 else Reply(status=502)
    )
    product.configure(site.url, retries=0)
    done = product.try_crawl(site.url)
    assert done.returncode == 1 and "stopped answering" in done.stderr and len(site.hits) < 200


def test_one_page_is_not_removed_or_replaced_while_the_whole_site_is_away(site, product):
    site.routes = small_site(3)
    before = product.crawl(site.url)
    for name in ("404", "maintenance"):
        site.routes, site.fallback = OUTAGES[name]
        assert product.run("sitesearch", "update", f"{site.url}/p0").returncode == 1, name
    assert product.documents() == before


def test_the_owner_confirms_a_large_removal_and_a_path_rule_needs_no_confirming(site, each_product):
    site.routes = small_site(40)
    each_product.crawl(site.url)
    site.routes = {path: reply for path, reply in site.routes.items() if not path.startswith("/p1")}
    each_product.configure(site.url, deny=["/p2"])
    assert each_product.try_crawl(site.url).returncode == 1
    assert len(each_product.documents()) == 30
    assert "Dropped 11" in each_product.output("dismiss", site.url)
    assert each_product.try_crawl(site.url).returncode == 1
    assert "Carried out 11" in each_product.output("confirm", site.url)
    assert len(each_product.documents()) == len(each_product.crawl(site.url)) == 19


def test_retry_after_holds_back_the_whole_site(site, product):
    def busy_once(hit):
        first = sum(seen.path == hit.path for seen in site.hits) == 1
        return Reply(status=429, headers={"Retry-After": "1"}) if first else page("busy")

    site.routes = small_site(5) | {"/p0": busy_once}
    assert len(product.crawl(site.url, concurrency=1)) == 6
    at = next(number for number, hit in enumerate(site.hits) if hit.status == 429)
    assert site.hits[at + 1].at - site.hits[at].at > 0.95


def test_a_long_retry_after_ends_the_run_and_binds_the_next(site, product):
    site.routes = small_site(2) | {"/p0": Reply(status=503, headers={"Retry-After": "3600"})}
    assert set(product.crawl(site.url)) == {"/", "/p1"}  # one closed page is only that page
    site.routes["/"] = site.routes["/p0"]
    assert "Retry-After" in product.try_crawl(site.url).stderr
    site.hits.clear()
    again = product.try_crawl(site.url)
    assert again.returncode == 1 and "Retry-After" in again.stderr and not site.hits


def test_a_page_that_hangs_is_cut_short_or_is_garbled_costs_only_itself(site, product):
    site.routes = small_site(4) | {
        "/p0": lambda hit: time.sleep(4) or page("late"),
        "/p1": Reply(b"not gzip", headers={"Content-Encoding": "gzip"}),
        "/p2": Reply(status=302, headers={"Location": "file:///etc/hostname"}),
    }
    assert set(product.crawl(site.url, timeout=2, retries=0)) == {"/", "/p3"}
