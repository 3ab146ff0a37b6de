"""A site remembers the settings module and the spider that crawl it."""

import pytest

from tests.support.pages import page, sitemap, xml

FILTER = """
    from scrapy.exceptions import DropItem

    class Filter:
        def process_item(self, item):
            if "secret" in item.title:
                raise DropItem("secret")
            return item

    ITEM_PIPELINES["mine.Filter"] = 300
"""


@pytest.fixture(autouse=True)
def routes(site):
    site.routes = {"/": page("home", "/secret"), "/secret": page("secret")}
    site.routes["/sitemap.xml"] = xml(sitemap(f"{site.url}/secret"))


def test_a_run_that_names_no_module_loads_the_sites_or_stops(site, other, product):
    other.routes = site.routes
    product.extend(FILTER)
    product.crawl(site.url)
    del product.env["SCRAPY_SETTINGS_MODULE"]
    product.output("crawl", other.url, "--collection", "other")
    product.output("crawl")
    assert set(product.crawl(site.url)) == {"/"}
    assert "/secret" in product.output("export", "--collection", "other")

    del product.env["PYTHONPATH"]
    site.hits.clear()
    for command in ("crawl", "update", "diagnose"):
        done = product.run("sitesearch", command, site.url)
        assert done.returncode == 1 and "mine cannot be loaded" in done.stderr
        assert "Traceback" not in done.stderr and site.hits == []
    product.output("crawl", site.url, "-a", "reset_project=true")
    assert set(product.crawl(site.url)) == {"/", "/secret"}


def test_polls_pings_and_updates_parse_as_the_sites_subclass_does(site, product):
    product.extend("""
        from sitesearch.crawl.spiders.site import SiteSpider

        class Mine(SiteSpider):
            name = "mine"
            skip = "nothing"

            async def parse(self, response):
                if self.skip not in response.url:
                    async for item in super().parse(response):
                        yield item

        SPIDER_MODULES = ["mine"]
    """)
    domain = f"domain={site.url}"
    assert "'skip'" in product.run("scrapy", "crawl", "mine", "-a", domain, "-a", "skp=x").stderr
    assert product.run("scrapy", "crawl", "mine", "-a", domain, "-a", "skip=secret").returncode == 0
    site.routes["/sitemap.xml"] = xml(sitemap(f"{site.url}/secret2", f"{site.url}/open"))
    site.routes |= {"/secret2": page("second"), "/open": page("open")}
    del product.env["SCRAPY_SETTINGS_MODULE"]
    assert product.run("scrapy", "crawl", "sitemap", "-a", domain).returncode == 0
    assert "dropped" in product.run("sitesearch", "update", f"{site.url}/secret").stderr
    assert set(product.crawl(site.url)) == {"/", "/open"}
    assert "last crawl succeeded" in product.output("sites")


def test_the_schedule_uses_the_module_of_its_folders_scrapy_cfg(site, product):
    product.extend(FILTER)
    del product.env["SCRAPY_SETTINGS_MODULE"], product.env["PYTHONPATH"]
    (product.folder / "scrapy.cfg").write_text("[settings]\ndefault = mine\n")
    product.cwd = product.folder
    product.configure(site.url)
    product.output("crawl", "--due")
    assert set(product.documents()) == {"/"}


@pytest.mark.parametrize("source", ['ITEM_PIPELINES = {"no.Such": 1}', "import no_such_module"])
def test_the_folder_of_an_unrelated_scrapy_project_changes_nothing(site, product, source):
    (product.folder / "scrapy.cfg").write_text("[settings]\ndefault = theirs\n")
    (product.folder / "theirs.py").write_text(source)
    product.cwd = product.folder
    done = product.run("sitesearch", "crawl", site.url)
    assert done.returncode == 0 and "theirs in scrapy.cfg is not used" in done.stderr


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("1 / 0", "mine cannot be loaded: ZeroDivisionError"),
        ('ITEM_PIPELINES = {"mine.Typo": 300}', "ITEM_PIPELINES names mine.Typo"),
        ('SPIDER_MODULES = ["no_such"]', "SPIDER_MODULES"),
        ('DEPTH_LIMIT = "deep"', "DEPTH_LIMIT is 'deep'. Give a number."),
        ("del SITESEARCH_SETTINGS", "must start with: from sitesearch.crawl.settings import *"),
    ],
)
def test_a_broken_module_gets_one_clear_message(site, product, source, said):
    product.extend(source)
    done = product.run("sitesearch", "crawl", site.url)
    assert done.returncode == 1 and said in done.stderr and done.stderr.count("\n") == 1
    assert site.hits == []


def test_only_a_crawl_of_the_site_by_hand_gives_it_another_module(site, product):
    product.extend(FILTER)
    product.crawl(site.url)
    other = "from sitesearch.crawl.settings import *\nUSER_AGENT = 'Other'\n"
    (product.folder / "other.py").write_text(other)
    product.env["SCRAPY_SETTINGS_MODULE"] = "other"
    product.run("sitesearch", "update", f"{site.url}/secret")
    product.output("crawl")
    product.run("scrapy", "crawl", "site", "-a", f"domain={site.url}", "-a", "_job=1")
    assert set(product.documents()) == {"/"}
    assert not any("Other" in hit.headers["User-Agent"] for hit in site.hits)
    assert "now crawled with other" in product.run("sitesearch", "crawl", site.url).stderr
    assert set(product.documents()) == {"/", "/secret"}


def test_pages_are_read_again_for_a_change_of_code_and_not_of_command(site, product):
    (product.folder / "banned.py").write_text("WORD = 'secret'")
    product.extend("    from banned import WORD" + FILTER.replace('"secret" in', "WORD in"))
    product.crawl(site.url)
    del product.env["SCRAPY_SETTINGS_MODULE"]
    for profile in ("default", "production"):
        product.env["SCRAPY_PROJECT"] = profile
        assert "1 unchanged" in product.try_crawl(site.url).stderr
        assert "1 unchanged" in product.run("sitesearch", "crawl", site.url).stderr
    (product.folder / "banned.py").write_text("WORD = 'home'")
    assert set(product.crawl(site.url)) == {"/secret"}


def test_a_component_that_the_site_cannot_remember_gets_a_warning(site, product):
    product.extend(FILTER)
    assert "this run alone" not in product.try_crawl(site.url).stderr
    given = 'ITEM_PIPELINES={"mine.Filter": 1}'
    done = product.run("scrapy", "crawl", "site", "-a", f"domain={site.url}", "-s", given)
    assert "ITEM_PIPELINES lasts for this run alone" in done.stderr
