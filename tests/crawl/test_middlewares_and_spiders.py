"""A user's middlewares and spiders, and Scrapy's own commands."""

import json

import pytest

from tests.support.pages import Reply, page, redirect, text

SUBCLASS = """
        import scrapy
        from sitesearch.crawl.items import PageItem
        from sitesearch.crawl.spiders.site import SiteSpider

        SPIDER_MODULES += ["mine"]

        class Mine(SiteSpider):
            name = "mine"
"""


def crawl(product, site, *arguments):
    done = product.run("scrapy", "crawl", "mine", "-a", f"domain={site.url}", *arguments)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return product.documents()


@pytest.mark.parametrize(
    ("table", "method"),
    [
        ("DOWNLOADER_MIDDLEWARES", "process_request(self, request)"),
        ("DOWNLOADER_MIDDLEWARES", "process_response(self, request, response)"),
        ("SPIDER_MIDDLEWARES", "process_spider_input(self, response)"),
    ],
)
def test_ignoring_removes_a_page_and_failing_keeps_it(site, product, table, method):
    site.routes = {"/": page("home", "/a", "/b"), "/a": page("first"), "/b": page("second")}
    product.crawl(site.url)
    product.extend(f"""
        from scrapy.exceptions import IgnoreRequest

        class Mine:
            def {method}:
                url = locals().get("request", locals().get("response")).url
                if url.endswith("/a"):
                    raise IgnoreRequest("not this")
                if url.endswith("/b"):
                    raise ValueError("oh")
                return {"response" if "process_response" in method else None}

        {table} = {{"mine.Mine": 543}}
    """)
    done = product.try_crawl(site.url)
    assert done.returncode == 1 and "mine.Mine raised ValueError: oh." in done.stderr
    assert set(product.documents()) == {"/", "/b"}
    assert product.diagnose(f"{site.url}/a")["evidence"] == "mine.Mine dropped it: not this."


def test_a_middleware_that_reads_pages_gets_whole_ones_at_a_recrawl(site, product):
    site.routes = {"/": Reply(page("home", "/a"), etag=True), "/a": Reply(page("a"), etag=True)}
    product.extend("""
        from scrapy.exceptions import IgnoreRequest

        class Mine:
            def process_response(self, request, response):
                if response.status != 404 and not response.css("h1"):
                    raise IgnoreRequest
                return response

        DOWNLOADER_MIDDLEWARES = {"mine.Mine": 543}
    """)
    product.crawl(site.url)
    assert "2 unchanged" in product.try_crawl(site.url).stderr


def test_a_middleware_sees_no_secret_and_cannot_lead_one_off_the_site(site, other, product):
    site.routes = {"/": page("home", "/away")}
    log = product.folder / "log"
    product.env["KEY"] = "a-long-api-key-value"
    product.extend(f"""
        class Mine:
            def process_response(self, request, response):
                print(request.headers, file=open({str(log)!r}, "a"))
                if request.url.endswith("/away"):
                    return request.replace(url="{other.url}/x")
                return response

        DOWNLOADER_MIDDLEWARES = {{"mine.Mine": 990}}
    """)
    product.output("crawl", site.url, "-a", 'headers={"X-Key": "KEY"}')
    signed = [hit for hit in site.hits if "UID/" in hit.headers["User-Agent"]]
    assert signed and all(hit.headers["X-Key"] for hit in signed) and other.hits == []
    assert "api-key" not in log.read_text() and "UID/" not in log.read_text()


def test_a_middleware_cannot_ignore_robots_txt_away(site, product):
    site.routes = {"/": page("home", "/no"), "/robots.txt": text("User-agent: *\nDisallow: /no")}
    product.extend("""
        from scrapy.exceptions import IgnoreRequest

        class Mine:
            def process_request(self, request):
                if request.url.endswith(".txt"):
                    raise IgnoreRequest

        DOWNLOADER_MIDDLEWARES = {"mine.Mine": 543}
    """)
    assert set(product.crawl(site.url)) == {"/"} and "/no" not in site.requested


def test_a_spider_middleware_may_edit_and_withhold_items(site, product):
    site.routes = {"/": page("home", "/a"), "/a": page("first", "/b"), "/b": page("second")}
    product.extend("""
        class Mine:
            async def process_spider_output(self, response, result):
                async for item in result:
                    if item["title"] != "first":
                        item["title"] = item["title"].upper()
                        yield item

        SPIDER_MIDDLEWARES = {"mine.Mine": 543}
    """)
    assert {row["title"] for row in product.crawl(site.url).values()} == {"HOME", "SECOND"}
    assert product.diagnose(f"{site.url}/a")["reason"] == "dropped"


def test_a_subclasss_requests_obey_scope_robots_and_rules(site, other, product):
    site.routes = {path: page(path) for path in ("/", "/start", "/no", "/denied", "/new")}
    site.routes |= {"/robots.txt": text("User-agent: *\nDisallow: /no"), "/old": redirect("/new")}
    product.extend(f"""{SUBCLASS}
            deny = ["/denied"]
            start_urls = ["{site.url}/start", "{other.url}/", "file:///etc/hostname"]

            async def parse(self, response):
                async for item in super().parse(response):
                    yield item
                for url in ("/no", "/denied", "/old", "{other.url}/"):
                    yield response.follow(url, meta=response.meta)
    """)
    assert set(crawl(product, site)) == {"/", "/start", "/new"}
    assert other.hits == [] and site.requested.isdisjoint(["/no", "/denied"])
    assert sum(hit.path == "/old" for hit in site.hits) == 1


def test_callbacks_and_errbacks_of_a_subclasss_own_are_called(site, product):
    site.routes = {
        "/": page("home", "/product"),
        "/product": page("product"),
        "/api.json": Reply('["/listed"]', "application/json"),
        "/listed": page("listed"),
    }
    product.extend(f"""{SUBCLASS}
            async def parse(self, response):
                async for item in super().parse(response):
                    yield item
                if response.url == "{site.url}/":
                    yield response.follow("/product", self.product, cb_kwargs={{"price": 5}})
                    yield response.follow("/api.json", self.api)
                    yield response.follow("/dead", self.api, errback=self.failed)

            async def product(self, response, price):
                async for item in self.parse(response):
                    item.fields["price"] = price
                    yield item

            def api(self, response):
                return response.follow_all(response.json(), callback=self.note)

            def note(self, response):
                yield {{"noted": response.url}}

            def failed(self, failure):
                yield {{"noted": failure.value.response.status}}
    """)
    out = product.folder / "out.jsonl"
    for _ in range(2):
        found = crawl(product, site, "-O", str(out))
        assert set(found) == {"/", "/product", "/listed"}
        assert found["/product"]["fields"] == {"price": 5}
        rows = [json.loads(line) for line in out.read_text().splitlines()]
        assert {row.get("noted") for row in rows} == {None, 404, f"{site.url}/listed"}
        assert len(rows) == 5


def test_a_subclass_may_clean_a_response_skip_it_or_make_its_item(site, product):
    site.routes = {f"/{word}": page(word) for word in ("skipped", "made")}
    site.routes["/"] = page("home", *site.routes, body="<p>hunter2</p>")
    product.extend(f"""{SUBCLASS}
            async def parse(self, response):
                if response.url.endswith("/made"):
                    yield PageItem(url=response.url, title="By hand")
                elif not response.url.endswith("/skipped"):
                    clean = response.replace(body=response.body.replace(b"hunter2", b""))
                    async for item in super().parse(clean):
                        yield item
    """)
    found = crawl(product, site)
    assert set(found) == {"/", "/made"} and "hunter2" not in found["/"]["body"]
    assert found["/made"]["title"] == "By hand" and "made" in found["/made"]["body"]
    assert "mine.Mine dropped it" in product.diagnose(f"{site.url}/skipped")["evidence"]


def test_a_failing_subclass_is_named(site, product):
    site.routes = {"/": page("home")}
    product.crawl(site.url)
    product.extend(f"""{SUBCLASS}
            def parse(self, response):
                return 1 / 0
    """)
    done = product.run("scrapy", "crawl", "mine", "-a", f"domain={site.url}")
    assert done.returncode == 1 and "mine.Mine raised ZeroDivisionError" in done.stderr
    assert set(product.documents()) == {"/"}


def test_scrapys_own_commands_and_plain_spiders_work_and_store_nothing(site, product):
    site.routes = {"/": redirect("/a"), "/a": page("walrus")}
    product.extend(f"""
        import scrapy

        class Plain(scrapy.Spider):
            name, start_urls = "plain", ["{site.url}"]

            def parse(self, response):
                yield {{"heading": response.css("h1::text").get()}}

        SPIDER_MODULES = ["mine"]
    """)
    for command in (
        ["fetch", site.url],
        ["shell", site.url, "-c", "response.css('h1::text').get()"],
        ["parse", site.url, "--spider", "plain"],
        ["crawl", "plain", "-o", "-:jsonl"],
        ["runspider", str(product.folder / "mine.py"), "-o", "-:jsonl"],
    ):
        done = product.run("scrapy", *command)
        assert done.returncode == 0 and "walrus" in done.stdout, (command, done.stderr)
    assert {"plain", "site", "pages"} <= set(product.run("scrapy", "list").stdout.split())
    assert product.output("sites", "--json") == "[]\n"


@pytest.mark.parametrize("new", ["Request(url)", "Request(url, request.callback)"])
def test_a_middleware_may_put_a_new_request_in_the_place_of_one(site, product, new):
    site.routes = {
        "/robots.txt?en": text("User-agent: *\nDisallow: /no"),
        "/?en": page("home", "/a", "/no"),
        "/a?en": page("first"),
    }
    product.extend(f"""
        from scrapy import Request

        class Mine:
            def process_request(self, request):
                url = f"{{request.url}}?en"
                return None if "?" in request.url else {new}

        DOWNLOADER_MIDDLEWARES = {{"mine.Mine": 543}}
    """)
    assert set(product.crawl(site.url)) == {"/", "/a"} and "/no?en" not in site.requested
    assert product.diagnose(f"{site.url}/a")["indexed"]


def test_a_page_that_a_subclass_asks_for_again_is_fetched_once(site, product):
    site.routes = {f"/p{n}": page(f"word{n}", "/", "/p0", "/p5") for n in range(6)}
    site.routes["/"] = page("home", *site.routes)
    product.extend(f"""{SUBCLASS}
            start_urls = ["{site.url}/", "{site.url}/p1"]

            async def parse(self, response):
                async for item in super().parse(response):
                    yield item
                for request in response.follow_all(css="a", callback=self.parse):
                    yield request
                yield response.request.replace(url="{site.url}/p2")
    """)
    assert len(crawl(product, site)) == 7
    assert len(site.hits) == len(site.requested)


def test_a_subclass_has_scrapys_usual_attributes_and_meta_keys(site, product):
    site.routes = {"/": page("home", "/late"), "/late": page("late"), "/old": redirect("/new")}
    product.extend(f"""{SUBCLASS}
            start_page = 1

            def __init__(self, domain=None, **kwargs):
                super().__init__(**kwargs)
                self.home = domain

            async def start(self):
                meta = {{"handle_httpstatus_all": True, "dont_redirect": True}}
                for path in (f"/dead{{self.start_page}}", "/old"):
                    yield scrapy.Request(self.home + path, self.auth, meta=meta)

            def auth(self, response):
                yield {{"status": response.status}}

            async def parse(self, response):
                async for item in super().parse(response):
                    yield item
                if "late" in response.url:
                    raise scrapy.exceptions.DropItem("on second thoughts")
    """)
    out = product.folder / "out.jsonl"
    assert set(crawl(product, site, "-O", str(out))) == {"/"}
    assert {json.loads(line).get("status") for line in out.open()} == {None, 301, 404}
    assert "/dead1" in site.requested and "/new" not in site.requested


def test_scrapys_commands_for_one_response_never_start_a_crawl(site, product):
    site.routes = {"/": page("walrus")}
    product.extend(f"""{SUBCLASS}
            domain, allowed_domains = "{site.url}", ["{site.url.removeprefix("http://")}"]
    """)
    assert "walrus" in product.run("scrapy", "fetch", site.url).stdout
    for command in ("fetch", "shell", "parse"):
        done = product.run("scrapy", command, site.url, "--spider", "mine")
        assert done.returncode == 2 and "sitesearch diagnose" in done.stderr
    assert product.run("scrapy", "check").returncode == 0
    assert product.output("sites", "--json") == "[]\n"
