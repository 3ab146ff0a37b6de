"""The one add-on that wires every component."""

import gc
from urllib.request import getproxies

from scrapy.settings import BaseSettings, Settings, default_settings

from sitesearch.crawl.logs import choose_log_format
from sitesearch.model.document import Document

_HANDLER = "sitesearch.crawl.handler.HttpHandler"
_PROXY = "scrapy.downloadermiddlewares.httpproxy.HttpProxyMiddleware"
_EXTENSIONS_OFF = ("telnet.TelnetConsole", "remote_control.RemoteControl", "throttle.AutoThrottle")

BEFORE_THE_CRAWLER = {
    "SPIDER_MODULES": ["sitesearch.crawl.spiders"],
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    "LOG_LEVEL": "WARNING",
    "LOG_VERSIONS": [],
}
SCALARS = {
    "SCHEDULER": "sitesearch.crawl.scheduler.FrontierScheduler",
    # Both of these listen on a port and run the code that they are sent.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "CONCURRENT_ITEMS": 1,  # a response gives one item, and Scrapy starts this many tasks for each
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 16_000_000,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "FEED_EXPORT_ENCODING": "utf-8",
}
COMPONENTS: dict[str, dict[str, object]] = {
    # The other schemes would let a link read a local file.
    "DOWNLOAD_HANDLERS": dict.fromkeys(default_settings.DOWNLOAD_HANDLERS_BASE)
    | {"http": _HANDLER, "https": _HANDLER},
    # The stock middlewares drop requests without saying why, race on robots.txt, and carry
    # headers across redirects. Ours replace them all.
    "DOWNLOADER_MIDDLEWARES": dict.fromkeys(default_settings.DOWNLOADER_MIDDLEWARES_BASE)
    | {
        "sitesearch.crawl.downloadermiddlewares.scope.ScopeMiddleware": 50,
        "sitesearch.crawl.downloadermiddlewares.robots.RobotsMiddleware": 100,
        "sitesearch.crawl.downloadermiddlewares.conditional.ConditionalMiddleware": 200,
        "sitesearch.crawl.downloadermiddlewares.pace.PaceMiddleware": 550,
        "sitesearch.crawl.downloadermiddlewares.identity.IdentityMiddleware": 600,
    },
    "SPIDER_MIDDLEWARES": dict.fromkeys(default_settings.SPIDER_MIDDLEWARES_BASE)
    | {
        "sitesearch.crawl.spidermiddlewares.links.LinksMiddleware": 300,
        "sitesearch.crawl.spidermiddlewares.canonical.CanonicalMiddleware": 400,
        "sitesearch.crawl.spidermiddlewares.metarobots.MetaRobotsMiddleware": 500,
    },
    "ITEM_PIPELINES": {
        "sitesearch.crawl.pipelines.content.ContentPipeline": 300,
        "sitesearch.crawl.pipelines.bulkload.BulkLoadPipeline": 800,
    },
    "EXTENSIONS": dict.fromkeys(f"scrapy.extensions.{name}" for name in _EXTENSIONS_OFF)
    | {"sitesearch.crawl.progress.ProgressBar": 0},
}


class Addon:
    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.update(BEFORE_THE_CRAWLER, "addon")
        choose_log_format(settings)
        # The imports that follow, and then the crawl, make many objects and few cycles.
        gc.set_threshold(50_000)

    def update_settings(self, settings: Settings) -> None:
        settings.update(SCALARS, "addon")
        if getproxies().keys() & {"http", "https"}:
            settings["DOWNLOADER_MIDDLEWARES"].setdefault(_PROXY, 750, "addon")
        for name, components in COMPONENTS.items():
            for component, value in components.items():
                settings[name].setdefault(component, value, "addon")
        # Visits pass through the pipelines too, but what `-O` writes is the finished documents.
        feeds = {
            uri: {"item_classes": [Document], **options}
            for uri, options in settings.getdict("FEEDS").items()
        }
        if feeds:
            settings.set("FEEDS", feeds, "cmdline")
