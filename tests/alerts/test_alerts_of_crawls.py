"""What real crawls make alerts say."""

import shutil
from contextlib import closing

import pytest

from sitesearch.admin.holds import confirm_hold, dismiss_hold
from sitesearch.catalog.monitoring.alerts import alerts
from sitesearch.catalog.sites import registry
from tests.support.forked import run_spider
from tests.support.freshness import add_site
from tests.support.logins import PASSWORD, Club
from tests.support.pages import Reply, document, page, redirect
from tests.support.product import Product
from tests.support.site import Site

PATHS = [f"/p{number}" for number in range(14)]
NOINDEX = '<meta name="robots" content="noindex">'


def pages(paths=PATHS, head=""):
    return {path: page(f"word{path[1:]}", head=head) for path in paths}


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    """A sound site, and an installation that has crawled it, which each test copies."""
    with closing(Site()) as site:
        site.routes = {"/": page("home", *PATHS), **pages()}
        first = Product(tmp_path_factory.mktemp("crawled"))
        assert run_spider(first, "site", domain=site.url)[0] == 0
        yield site, first


@pytest.fixture
def site(crawled):
    return crawled[0]


@pytest.fixture
def product(crawled, tmp_path):
    shutil.copytree(crawled[1].folder / "data", tmp_path / "data")
    return Product(tmp_path)


@pytest.fixture
def crawl(product, site, reader):
    def crawl():
        run_spider(product, "site", domain=site.url)
        return [title.replace(f"{site.url}/", "SITE") for title in reader.news()]

    site.routes = {"/": page("home", *PATHS), **pages()}
    assert reader.news() == []
    return crawl


def test_a_hold_is_one_alert_that_the_site_or_the_owner_ends(crawl, site, reader):
    held = ["Changes to SITE are held"]
    gone = dict.fromkeys(PATHS[:12], Reply(status=404))
    site.routes |= gone
    assert crawl() == held
    assert "because 12 of the site's 15 pages would go" in reader.body
    assert f"sitesearch confirm {site.url}/" in reader.body
    assert crawl() == []
    (stored,) = registry.all_sites(reader.catalog)
    dismiss_hold(reader.catalog, stored)
    assert crawl() == ["The hold on SITE has ended", *held]
    confirm_hold(reader.catalog, stored)
    assert "has ended" in reader.news()[0] and "was confirmed" in reader.body
    assert "was dismissed" in reader.bodies[1] and reader.news() == []


def test_a_failed_start_page_and_its_hold_make_one_message_each_way(crawl, site, reader):
    well, site.routes = site.routes, {"/": redirect("https://sso.example/in?ticket=ST-123", 302)}
    assert crawl() == ["The crawl of SITE failed"]
    assert "https://sso.example/in, outside" in reader.body and "The guard holds" in reader.body
    site.routes = well
    assert crawl() == ["The crawl of SITE works again"] and "no longer holds" in reader.body


def test_withdrawals_add_up_across_runs_and_end_when_the_pages_are_back(crawl, site, reader):
    site.routes |= pages(PATHS[:4], NOINDEX)
    assert crawl() == []
    site.routes |= dict.fromkeys(PATHS[4:11], Reply(status=401))
    assert crawl() == ["Many pages of SITE were withdrawn"]
    assert "11 of the site's 15 pages" in reader.body and "4 marked noindex" in reader.body
    site.routes |= pages(PATHS[11:], NOINDEX)
    assert crawl() == []
    site.routes |= pages()
    assert (crawl(), reader.news()) == (["The pages of SITE are back"], [])


def test_a_private_sites_text_and_password_are_in_no_message(crawl, site, product, reader):
    club = Club(site, product)
    site.routes |= {path: club.for_members(content) for path, content in pages().items()}
    assert crawl() == []
    club.password = "changed"
    assert crawl() == ["The login to SITE has stopped working"]
    assert "Check NAME and PASSWORD" in reader.body and PASSWORD not in reader.body
    assert 'It says: "…"' in reader.body


def test_only_a_public_start_pages_title_is_quoted(crawl, site, reader):
    site.routes["/"] = document("Merger plans", "<main><p>Back soon.</p></main>")
    assert crawl() == ["Changes to SITE are held"] and "Merger plans" in reader.body
    add_site(reader.catalog, site.url, access="members")
    with reader.catalog.write() as connection:
        connection.execute(alerts.delete())
    assert reader.news() and "reads as another page" in reader.body
    assert "Merger plans" not in reader.body
