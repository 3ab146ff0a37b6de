"""The add-on that wires every component, and turns off the stock ones that they replace."""

import gc
import logging
from typing import TYPE_CHECKING, Any, Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings, Settings, default_settings
from scrapy.utils.misc import load_object
from scrapy.utils.python import global_object_name

from sitesearch.crawl.internals.project import remove_stock_components
from sitesearch.crawl.project.logs import choose_log_format
from sitesearch.policy import responses
from sitesearch.policy.user_agent import PUBLIC_USER_AGENT

if TYPE_CHECKING:
    from sitesearch.crawl.context import CrawlContext

logger = logging.getLogger(__name__)

SPIDER_MODULE = "sitesearch.crawl.spiders"
_HANDLER = "sitesearch.crawl.http.handler.HttpHandler"
_STATS = "downloadermiddlewares.stats.StatsMiddleware"
_STOCK_STATS = "scrapy.downloadermiddlewares.stats.DownloaderStats"

# For every command and spider, also those that have nothing to do with sitesearch.
PROCESS_DEFAULTS = {
    "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
    "LOG_LEVEL": "WARNING",
    "LOG_VERSIONS": [],
    "FEED_EXPORT_ENCODING": "utf-8",
    # Both of these listen on a port and run the code that they are sent.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}
# For sitesearch's spiders. A user's settings win over these.
DEFAULTS = {
    "USER_AGENT": PUBLIC_USER_AGENT,
    # Without Scrapy's "Accept-Language: en", a site answers in its own language.
    "DEFAULT_REQUEST_HEADERS": {},
    "RETRY_HTTP_CODES": sorted(responses.TRANSIENT),
    "CONCURRENT_ITEMS": 1,  # a response gives one item, and Scrapy starts this many tasks for each
    "SCRAPER_SLOT_MAX_ACTIVE_SIZE": 16_000_000,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "DEFAULT_DROPITEM_LOG_LEVEL": "INFO",  # the summary counts dropped pages
    "LOG_FORMATTER": "sitesearch.crawl.project.logs.LogFormatter",
    "STATS_CLASS": "sitesearch.crawl.internals.stats.StatsCollector",
}
# For sitesearch's spiders, which cannot work with other values.
REQUIRED: dict[str, Any] = {
    "SCHEDULER": "sitesearch.crawl.frontier.scheduler.FrontierScheduler",
    "DOWNLOADER": "sitesearch.crawl.internals.downloader.SiteDownloader",
    "ITEM_PROCESSOR": "sitesearch.crawl.pipelines.manager.PagePipelineManager",
    # The other schemes would let a link read a local file.
    "DOWNLOAD_HANDLERS": dict.fromkeys(default_settings.DOWNLOAD_HANDLERS_BASE)
    | {"http": _HANDLER, "https": _HANDLER},
}
# Paths start in sitesearch.crawl.
COMPONENTS = {
    "DOWNLOADER_MIDDLEWARES": {
        "downloadermiddlewares.scope.ScopeMiddleware": 50,
        "downloadermiddlewares.robots.RobotsMiddleware": 100,
        "downloadermiddlewares.members.MembersMiddleware": 150,
        "downloadermiddlewares.conditional.ConditionalMiddleware": 200,
        "downloadermiddlewares.headers.HeadersMiddleware": 500,
        "downloadermiddlewares.retry.RetryMiddleware": 550,
        "downloadermiddlewares.cookies.CookiesMiddleware": 700,
        "downloadermiddlewares.feedcontent.FeedContentMiddleware": 840,
        _STATS: 850,
        "downloadermiddlewares.httpcache.HttpCacheMiddleware": 900,
        "downloadermiddlewares.throttle.ThrottleMiddleware": 920,
        "downloadermiddlewares.basicauth.BasicAuthMiddleware": 940,
        "downloadermiddlewares.auth.AuthMiddleware": 950,
    },
    "SPIDER_MIDDLEWARES": {
        "spidermiddlewares.verdict.VerdictMiddleware": 10,
        "spidermiddlewares.seeds.SeedsMiddleware": 20,
        "spidermiddlewares.links.LinksMiddleware": 30,
        "spidermiddlewares.canonical.CanonicalMiddleware": 940,
        "spidermiddlewares.metarobots.MetaRobotsMiddleware": 950,
    },
    "ITEM_PIPELINES": {
        "pipelines.regions.RegionsPipeline": 100,
        "pipelines.store.StorePipeline": 900,
        "pipelines.index.IndexPipeline": 950,
    },
    "EXTENSIONS": {
        "extensions.heartbeat.Heartbeat": 0,
        "extensions.finalizer.RunFinalizer": 0,
        "extensions.summary.Summary": 0,
        "extensions.progress.ProgressBar": 0,
        "extensions.export.DocumentExporter": 0,
    },
}
# Stock components whose job the ones above do. docs/architecture.md gives the reasons.
REPLACED = {
    "DOWNLOADER_MIDDLEWARES": (
        "scrapy.downloadermiddlewares.offsite.OffsiteMiddleware",
        "scrapy.downloadermiddlewares.robotstxt.RobotsTxtMiddleware",
        "scrapy.downloadermiddlewares.httpauth.HttpAuthMiddleware",
        "scrapy.downloadermiddlewares.downloadtimeout.DownloadTimeoutMiddleware",
        "scrapy.downloadermiddlewares.defaultheaders.DefaultHeadersMiddleware",
        "scrapy.downloadermiddlewares.useragent.UserAgentMiddleware",
        "scrapy.downloadermiddlewares.retry.RetryMiddleware",
        "scrapy.downloadermiddlewares.redirect.MetaRefreshMiddleware",
        "scrapy.downloadermiddlewares.httpcompression.HttpCompressionMiddleware",
        "scrapy.downloadermiddlewares.redirect.RedirectMiddleware",
        "scrapy.downloadermiddlewares.cookies.CookiesMiddleware",
        "scrapy.downloadermiddlewares.httpcache.HttpCacheMiddleware",
    ),
    "SPIDER_MIDDLEWARES": (
        "scrapy.spidermiddlewares.httperror.HttpErrorMiddleware",
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware",
        "scrapy.spidermiddlewares.depth.DepthMiddleware",
    ),
    "EXTENSIONS": ("scrapy.extensions.feedexport.FeedExporter",),
}
# Stock spider middlewares that only act on the requests that a user's code yields.
_FOR_YIELDED_REQUESTS = (
    "scrapy.spidermiddlewares.start.StartSpiderMiddleware",
    "scrapy.spidermiddlewares.referer.RefererMiddleware",
    "scrapy.spidermiddlewares.metacopy.MetaCopyDetectionMiddleware",
)
# Stock extensions that are slow to import, by the setting that turns each on.
_OPTIONAL = {
    "TELNETCONSOLE_ENABLED": "scrapy.extensions.telnet.TelnetConsole",
    "REMOTE_CONTROL_ENABLED": "scrapy.extensions.remote_control.RemoteControl",
}
# These must come before, or after, all of a user's components, whatever their numbers. Otherwise
# a pipeline's edit would come too late to be stored, or a middleware would be handed credentials.
_FIRST = ("VerdictMiddleware", "SeedsMiddleware", "LinksMiddleware", "RegionsPipeline")
_LAST = ("BasicAuthMiddleware", "AuthMiddleware", "StorePipeline", "IndexPipeline")
_ABOVE_ALL = 1000  # a priority above that of the command line


class Addon:
    """Sets up sitesearch's spiders. Any other spider runs on Scrapy's stock components."""

    def __init__(self, context: "CrawlContext | None") -> None:
        """`context` is None for a spider that is not one of sitesearch's."""
        self._context = context

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        from sitesearch.crawl.spiders.base import BaseSpider

        spider = crawler.spider
        return cls(spider.crawl_context if isinstance(spider, BaseSpider) else None)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.update(PROCESS_DEFAULTS, "addon")
        settings.add_to_list("SPIDER_MODULES", SPIDER_MODULE)
        choose_log_format(settings)
        # The imports that follow, and then the crawl, make many objects and few cycles.
        gc.set_threshold(50_000)

    def update_settings(self, settings: Settings) -> None:
        if self._context is None:
            return
        wire_components(settings)
        if not self._context.has_user_output:
            remove_stock_components(settings, "SPIDER_MIDDLEWARES", _FOR_YIELDED_REQUESTS)


def wire_components(settings: Settings) -> None:
    """Put sitesearch's settings and components among those of Scrapy and of the user."""
    settings.update(DEFAULTS, "addon")
    settings.update(REQUIRED, _ABOVE_ALL)
    remove_stock_components(settings, "DOWNLOADER_MIDDLEWARES", [_STOCK_STATS])
    for name, ours in COMPONENTS.items():
        theirs = {load_object(path): order for path, order in settings[name].items()}
        _turn_off_replaced(settings, name, theirs)
        # Ours is only a faster DownloaderStats, so a user may move that one or turn it off.
        if _STOCK_STATS in map(global_object_name, theirs):
            ours = {path: order for path, order in ours.items() if path != _STATS}
        settings.set(name, _merge(name, ours, theirs), _ABOVE_ALL)
    unused = (path for switch, path in _OPTIONAL.items() if not settings.getbool(switch))
    remove_stock_components(settings, "EXTENSIONS", unused)


def enable_addon(settings: BaseSettings) -> None:
    """sitesearch's spiders cannot run without the add-on, even if a user's ADDONS leaves it out."""
    settings.set_in_component_priority_dict("ADDONS", Addon, 100)


def _turn_off_replaced(settings: Settings, name: str, theirs: dict[type, int | None]) -> None:
    remove_stock_components(settings, name, REPLACED.get(name, ()))
    for component in list(theirs):
        path = global_object_name(component)
        if path in REPLACED.get(name, ()) and theirs.pop(component) is not None:
            logger.warning("%s in %s is ignored: sitesearch has its own in its place.", path, name)


def _merge(name: str, ours: dict[str, int], theirs: dict[type, int | None]) -> dict[Any, Any]:
    """One table of a user's components and sitesearch's. A subclass may replace one of ours."""
    merged = dict(theirs)
    orders = [order for order in theirs.values() if order is not None]
    # How far to move ours, so that they keep their order and stay outside the user's.
    earlier = max(0, 101 - min(orders, default=101))
    later = max(0, max(orders, default=899) - 899)
    for path, order in ours.items():
        component = load_object(f"sitesearch.crawl.{path}")
        if any(issubclass(other, component) and theirs[other] is not None for other in theirs):
            continue
        if component in theirs:
            logger.warning("%s in %s cannot be turned off: the crawl needs it.", path, name)
        if component.__name__ in _FIRST:
            order -= earlier
        elif component.__name__ in _LAST:
            order += later
        merged[component] = order
    return merged
