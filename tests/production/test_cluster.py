"""Two Scrapyd nodes, PostgreSQL and a search server, with nobody to look after them."""

from collections import Counter
from contextlib import ExitStack, closing

import httpx

from tests.support.pages import page
from tests.support.postgres import execute
from tests.support.product import Product
from tests.support.scrapyd import deploy, running_node, scrapyd_url
from tests.support.search_server import running_server
from tests.support.site import Site, wait_until

SITES, PAGES = 6, 40


def chain(number, is_slow):
    """A site's routes. Each page links to the next, so a crawl can go on only where it left off."""

    def answer(hit):
        at = int(hit.path[1:] or 0)
        # Slow enough past its first pages that the crawl is sure to be under way.
        if at > 5:
            wait_until(lambda: not is_slow(), 20)
        return page(f"site{number}page{at}", *([f"/{at + 1}"] if at + 1 < PAGES else []))

    return dict.fromkeys(["/", *(f"/{at}" for at in range(1, PAGES))], answer)


def test_no_page_is_lost_or_doubled_when_a_node_dies_and_the_search_server_restarts(
    tmp_path, database_url
):
    with ExitStack() as stack:
        server = stack.enter_context(running_server())
        product = Product(tmp_path, server.url)
        product.env |= {"SITESEARCH_DATABASE_URL": database_url, "SITESEARCH_SECRET": "shared"}
        # As machines of their own: the nodes share no folder, and never see the file of sites.
        doomed, survivor = (
            stack.enter_context(
                running_node(
                    product.env
                    | {"SITESEARCH_DATA_DIR": str(tmp_path / name), "SITESEARCH_CONFIG": ""}
                )
            )
            for name in ("doomed", "survivor")
        )
        assert (deployed := deploy(doomed, survivor)).returncode == 0, deployed.stderr

        slow, sites = True, [stack.enter_context(closing(Site())) for _ in range(SITES)]
        for number, site in enumerate(sites):
            site.routes = chain(number, lambda: slow)
        product.config.write_text("".join(f'[[sites]]\nurl = "{site.url}"\n' for site in sites))
        product.env["SCRAPYD_URL"] = scrapyd_url(doomed, survivor)
        service = stack.enter_context(product.serve())

        def count(rows):
            return execute(database_url, f"SELECT count(*) FROM {rows}")[0][0]

        def indexed():
            prefix = product.env["SITESEARCH_INDEX_PREFIX"]
            reply = httpx.get(f"{server.url}/{prefix}-*/_search?size=1000&_source=url", timeout=30)
            hits = reply.json().get("hits", {}).get("hits", [])
            return Counter(hit["_source"]["url"] for hit in hits)

        def state():
            runs = execute(database_url, "SELECT site_id, status, message FROM runs ORDER BY id")
            return f"{runs}\n{(tmp_path / 'background.log').read_text()[-3000:]}"

        assert wait_until(lambda: count("runs WHERE status = 'running'") == SITES, 180), state()
        assert wait_until(lambda: count("pages") >= 5 * SITES and indexed(), 120), state()
        victims = doomed.jobs("running")
        doomed.kill()
        server.stop()
        slow = False
        assert wait_until(lambda: count("pages") >= PAGES * (SITES - len(victims)), 120), state()
        assert count("pending") > 0
        server.start()

        expected = Counter(site.url + path for site in sites for path in site.routes)
        at_rest = "jobs WHERE state != 'idle'", "pending"
        settled = wait_until(lambda: indexed() == expected and not any(map(count, at_rest)), 240)
        assert settled, state()
        assert victims and count("runs WHERE status = 'interrupted'") == len(victims)
        assert service.paths("site3page39") == ["/39"]
        # What a node had stored before it died was not fetched again.
        assert all([hit.path for hit in site.hits].count("/2") == 1 for site in sites)
