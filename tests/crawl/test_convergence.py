"""However a site changes, and whatever fails on the way, the index ends as a fresh crawl's."""

import random

import pytest

from tests.support.pages import Reply, canonical, document, prose, redirect, sitemap, xml
from tests.support.product import Product
from tests.support.site import wait_until

PATHS = [f"/{folder}/p{n}" for folder in "ab" for n in range(14)]
NOINDEX = '<meta name="robots" content="noindex">'


def random_reply(dice, path):
    roll, other = dice.random(), dice.choice(PATHS)
    if roll < 0.1:
        return Reply(status=dice.choice([403, 404, 410]))
    if roll < 0.2:
        return redirect(other)
    head = NOINDEX if roll < 0.3 else canonical(other) if roll < 0.4 else ""
    subject = f"shared {dice.randrange(2)}" if roll > 0.85 else f"{path} {dice.randrange(3)}"
    links = "".join(f'<a href="{link}">see {link}</a> ' for link in dice.sample(PATHS, 2))
    body = f"<nav>{links}</nav><div><p>{prose(subject)}</p></div><div>Our promise to you.</div>"
    return Reply(document(f"{subject} | Acme", body, head), etag=dice.random() < 0.5)


def stable(documents):
    return {path: row | {"crawled_at": None} for path, row in documents.items()}


@pytest.mark.parametrize("seed", [1, 2])
def test_the_index_converges_on_a_fresh_crawl_plus_its_live_orphans(
    site, each_product, tmp_path, seed
):
    dice, product = random.Random(seed), each_product
    home = "".join(f'<a href="{path}">{path}</a> ' for path in PATHS[:10])
    routes = {"/": document("Home", home), **{path: random_reply(dice, path) for path in PATHS}}
    site.routes = routes
    product.crawl(site.url, retries=0, concurrency=2)
    for mishap in dice.sample(["kill", "kill", "outage", "none"], 4):
        routes |= {path: random_reply(dice, path) for path in dice.sample(PATHS, 7)}
        site.hits.clear()
        if mishap == "outage":
            site.routes, site.fallback = {}, Reply(status=dice.choice([404, 500, 503]))
        with product.start("sitesearch", "crawl", site.url) as crawl:
            if mishap == "kill":
                moment = dice.randrange(3, 20)
                wait_until(lambda moment=moment: len(site.hits) >= moment, 30)
                crawl.kill()
        site.routes, site.fallback = routes, Reply(status=404)
    product.try_crawl(site.url)  # which finishes a killed pass
    site.hits.clear()
    found = product.crawl(site.url)

    # The pages that this crawl still asked for are the linked ones and the orphans that it knows.
    orphans = site.requested & set(PATHS)
    (fresh_folder := tmp_path / "fresh").mkdir()
    assert set(Product(fresh_folder).crawl(site.url)) <= orphans | {"/"}
    site.routes["/sitemap.xml"] = xml(sitemap(*(site.url + path for path in orphans)))
    (listed_folder := tmp_path / "listed").mkdir()
    assert stable(found) == stable(Product(listed_folder).crawl(site.url))
