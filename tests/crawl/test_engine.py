"""Our shorter way through Scrapy's engine and downloader, beside Scrapy's own."""

import json

from tests.support.pages import Reply, page, redirect

RECORDER = """
        import collections, json, os
        from scrapy import signals

        EXTENSIONS = {"mine.Recorder": 0}
        names = [
            "request_scheduled", "request_reached_downloader", "response_downloaded",
            "request_left_downloader", "response_received", "item_scraped",
        ]

        class Recorder:
            def __init__(self, crawler):
                self.seen, self.stats = collections.defaultdict(list), crawler.stats
                for name in names:
                    crawler.signals.connect(self.note, getattr(signals, name))
                crawler.signals.connect(self.save, signals.spider_closed)

            @classmethod
            def from_crawler(cls, crawler):
                return cls(crawler)

            def note(self, signal, request=None, response=None):
                name = next(name for name in names if getattr(signals, name) is signal)
                self.seen[(request or response).url].append(name)

            def save(self):
                counts = {k: v for k, v in self.stats.get_stats().items() if "_count" in k}
                counts.pop("log_count/DEBUG", None)
                with open(os.environ["RECORD"], "w") as file:
                    json.dump([self.seen, counts], file)

        if os.environ["RECORD"].endswith("stock"):
            from scrapy.crawler import Crawler
            from sitesearch.crawl.internals.crawler import SiteCrawler
            from sitesearch.crawl.internals.downloader import SiteDownloader

            SiteCrawler._create_engine = Crawler._create_engine
            SiteDownloader._send = SiteDownloader._enqueue_request
"""


def test_an_extension_gets_the_signals_and_stats_that_scrapys_engine_would_give(site, product):
    site.routes = {
        "/": page("home", "/moved", "/broken", "/gone"),
        "/moved": redirect("/new"),
        "/new": page("new"),
        "/broken": Reply("oh", status=500),
    }
    product.extend(RECORDER)
    records = []
    for name in ("ours", "stock"):
        product.env["RECORD"] = str(record := product.folder / name)
        product.env["SITESEARCH_DATA_DIR"] = str(product.folder / f"data-{name}")
        done = product.run("scrapy", "crawl", "site", "-a", f"domain={site.url}", "-L", "DEBUG")
        assert f"Crawled (200) <GET {site.url}/new>" in done.stderr
        assert f"Scraped from <200 {site.url}/new>" in done.stderr
        seen, counts = json.loads(record.read_text())
        paths = ("/robots.txt", *site.routes, "/gone")
        records.append(([seen[site.url + path] for path in paths], counts))
    assert records[0] == records[1]
    assert seen[f"{site.url}/new"][-2:] == ["response_received", "item_scraped"]


COMPONENTS = """
        import asyncio
        from scrapy import Request, signals
        from scrapy.downloadermiddlewares.stats import DownloaderStats

        DOWNLOADER_MIDDLEWARES = {
            "mine.Cancelled": 600,
            "scrapy.downloadermiddlewares.stats.DownloaderStats": None,
            "mine.Stats": 850,
        }
        EXTENSIONS = {"mine.Lister": 0}

        class Stats(DownloaderStats):
            pass

        class Cancelled:
            async def process_request(self, request):
                if request.url.endswith("/cancelled"):
                    raise asyncio.CancelledError

        class Lister:
            def __init__(self, crawler):
                self.crawler = crawler
                crawler.signals.connect(self.ask, signals.item_scraped)

            @classmethod
            def from_crawler(cls, crawler):
                return cls(crawler)

            def ask(self, response):
                self.crawler.engine.crawl(Request(response.urljoin("/list"), self.read))

            def read(self, response):
                yield response.follow("/listed")
"""


def test_components_without_a_spider_work_as_in_scrapy(site, product):
    site.routes = {"/": page("home", "/cancelled"), "/list": page("list"), "/listed": page("end")}
    product.extend(COMPONENTS)
    log = product.run("scrapy", "crawl", "site", "-a", f"domain={site.url}", "-L", "DEBUG").stderr
    assert f"Scraped from <200 {site.url}/listed>" in log
    assert "mine.Cancelled raised CancelledError" in log
    assert f"'downloader/response_count': {log.count('Crawled (')}," in log
