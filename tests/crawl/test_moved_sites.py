"""A known site that is crawled at its www twin, while its old address no longer serves it."""

import json

import pytest

from tests.support.forked import run_spider
from tests.support.pages import Reply, page

OLD, NEW = "http://shop.test", "http://www.shop.test"
PATHS = [f"/{number}" for number in range(12)]
PAGES = {"/": page("home", *PATHS)} | {path: page(f"item{path[1:]}") for path in PATHS}


def crawl_at(product, site, origin, pages):
    product.env |= {"http_proxy": site.url, "no_proxy": ""}  # so that one server is both hosts
    served = pages | {"/robots.txt": Reply(status=404), "/sitemap.xml": Reply(status=404)}
    site.routes = {origin + path: reply for path, reply in served.items()}
    status, printed = run_spider(product, "site", domain=origin, retries="0")
    assert status == 0, printed
    return printed


@pytest.mark.parametrize("old_status", [500, 404])
def test_results_and_pins_follow_the_site_in_one_crawl(product, site, old_status):
    product.output("tuning", "pin", "bargain", f"{OLD}/1")
    crawl_at(product, site, OLD, PAGES)
    site.fallback = Reply(status=old_status)
    printed = crawl_at(product, site, NEW, PAGES | {"/2": Reply(status=500)})
    urls = {row["url"] for row in product.documents().values()}
    # A page that does not answer at the new address either is judged as any other.
    kept = {f"{OLD}/2"} if old_status == 500 else set()
    assert urls == {NEW + path for path in PAGES if path != "/2"} | kept
    assert f"Failed   {1 + len(kept)}" in printed
    (hit,) = json.loads(product.output("search", "--json", "bargain"))["hits"]
    assert hit["url"] == f"{NEW}/1"
