"""One poll of one site. It passes the crawl's downloader middlewares, and so obeys its rules."""

import logging
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from functools import cache

from scrapy.crawler import Crawler

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.crawl.addon import wire_components
from sitesearch.crawl.context import make_context
from sitesearch.crawl.downloadermiddlewares.throttle import ThrottleMiddleware
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.extensions.status import no_seed_file
from sitesearch.crawl.http.connections import tls_context
from sitesearch.crawl.http.credentials import Credentials
from sitesearch.crawl.http.redaction import without_secrets
from sitesearch.crawl.internals import standalone
from sitesearch.crawl.polling.comparison import SeedFileComparison
from sitesearch.crawl.polling.handler import PollHandler
from sitesearch.crawl.project.components import UserCode
from sitesearch.crawl.project.settings_module import settings_from
from sitesearch.crawl.spiders.base import BaseSpider
from sitesearch.model.errors import ErrorCode, SitesearchError
from sitesearch.model.run import Problem, RunStatus


@dataclass
class PollResult:
    """What a poll has found. Its kinds are "sitemap" and "feed"; those not named are unchanged."""

    changed: set[str] = field(default_factory=set)  # the kinds that a run must read
    failures: dict[str, tuple[Problem, ...]] = field(default_factory=dict)  # by kind
    # The files that have their old content under a new ETag or Last-Modified.
    revalidated: list[SeedFile] = field(default_factory=list)
    has_unanswered: bool = False  # a file timed out or gave a server error, though others may not
    robots: str | None = None  # the text of robots.txt, if it was read
    not_before: float = 0  # the end of a long Retry-After


async def poll_site(
    catalog: Catalog, site: StoredSite, kinds: Sequence[str], failing: Collection[str] = ()
) -> PollResult:
    """Compare the site's files of these kinds with what its runs have stored.

    `failing` are the kinds whose last poll failed. Raises ConfigError if this process lacks one of
    the site's credentials, or its CA bundle.
    """
    crawler, found = standalone.copy_crawler(_unstarted_crawler()), PollResult()
    spider = BaseSpider("poll")
    spider.crawler = crawler
    tls_context(site.settings)
    with ExitStack() as resources:
        credentials = Credentials(catalog, site.settings)
        context, result = spider.crawl_context, spider.run_result = make_context(
            catalog, site, crawler.settings, credentials, UserCode(), resources
        )
        resources.callback(result.halt, RunStatus.STOPPED)  # ends what a cancelled poll has begun
        spider.attach(crawler)
        async with standalone.downloading(crawler):
            try:
                with suppress(RequestCancelled):
                    await _compare(spider, kinds, failing, found)
            except SitesearchError as error:
                result.fail(error.code, str(error))
        if result.has_bug or result.halt_status is RunStatus.PAUSED:
            found.changed = set(kinds)
        elif result.halt_problem:
            found.changed, found.failures = set(), dict.fromkeys(kinds, (result.halt_problem,))
    robots = context.url_filter.robots.get(result.served_origin(site.settings.url))
    found.robots, found.not_before = robots.text if robots else None, result.not_before
    return found


async def _compare(
    spider: BaseSpider, kinds: Sequence[str], failing: Collection[str], found: PollResult
) -> None:
    if not await spider.enter_site():
        return
    for kind in kinds:
        comparison = SeedFileComparison(spider.crawler, retries_at_once=kind in failing)
        await comparison.compare(kind)
        files = comparison.files
        found.has_unanswered |= bool(comparison.unanswered)
        if comparison.has_changed:
            found.changed.add(kind)
        elif all(file.problem for file in files):
            # The service logs this, and an address may hold a key.
            cause = [f"{file.url.partition('?')[0]}: {file.problem}" for file in files[:1]]
            lines = [no_seed_file(kind), *map(without_secrets, cause)]
            found.failures[kind] = (Problem(ErrorCode.NOTHING_INDEXED, "\n".join(lines)),)
        else:
            found.revalidated += [
                file
                for file in files
                if (known := comparison.known.get(file.url))
                and file.digest
                and (file.etag, file.last_modified) != (known.etag, known.last_modified)
            ]
    # A run that follows knows neither of a Retry-After, nor of when the last request was sent.
    throttle = spider.crawler.get_downloader_middleware(ThrottleMiddleware)
    if throttle and (found.changed or found.has_unanswered):
        await throttle.wait_for_turn()


@cache
def _unstarted_crawler() -> Crawler:
    """The crawler that each poll copies, with the settings of a crawl that has no user's module."""
    logging.getLogger("scrapy").setLevel(logging.WARNING)  # it would list its components each time
    crawler = Crawler(BaseSpider, settings_from(None))
    wire_components(crawler.settings)
    handlers = crawler.settings["DOWNLOAD_HANDLERS"]
    handlers.update({"http": PollHandler, "https": PollHandler}, handlers.maxpriority())
    crawler.settings.freeze()
    return crawler
