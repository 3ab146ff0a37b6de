"""What all the spiders share: their arguments, the course of a run, and their callbacks."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any, ClassVar, Self, cast

from msgspec.structs import replace
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.settings import BaseSettings
from scrapy.spiders import CrawlSpider, CSVFeedSpider, SitemapSpider, XMLFeedSpider
from twisted.python.failure import Failure

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import registry
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.environment import load_environment
from sitesearch.crawl.addon import enable_addon
from sitesearch.crawl.context import CrawlContext, open_run
from sitesearch.crawl.downloadermiddlewares.robots import RobotsMiddleware
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.frontier.entry import FrontierEntry, entry_of
from sitesearch.crawl.internals import engine
from sitesearch.crawl.items import PageItem
from sitesearch.crawl.parsing import ResponseParser
from sitesearch.crawl.project.components import inspect_user_code, name_of
from sitesearch.crawl.project.remembered import check_project
from sitesearch.crawl.rechecks import Rechecker
from sitesearch.crawl.result import OUT_OF_TIME, RunResult
from sitesearch.crawl.seeds.start_page import StartPageFetcher
from sitesearch.crawl.spiders.arguments import check_site_keys, split_arguments
from sitesearch.crawl.spiders.callbacks import call_callbacks, outputs_of
from sitesearch.crawl.unchanged import UnchangedPages
from sitesearch.model import address
from sitesearch.model.errors import ConfigError, SitesearchError
from sitesearch.model.fetch import FetchResult
from sitesearch.model.run import RunStatus
from sitesearch.model.verdict import Reason
from sitesearch.policy import responses

if TYPE_CHECKING:
    from sitesearch.crawl.frontier.scheduler import FrontierScheduler
    from sitesearch.crawl.members.crawl import MembersCrawl

_NOT_PARSED = "its parse method did not call that of SiteSpider"


class BaseSpider(Spider):
    """A run on one site. Subclasses say which pages it fetches, in `add_seeds`.

    Arguments: `domain`, any key of a site's settings, `until`, the time in seconds since the epoch
    at which to pause, and `reset_project`. Scrapyd's and the scheduler's `_job` names the run.
    """

    run_kind: ClassVar[str]  # the name under which its runs are stored, also those of a subclass
    full_crawl: ClassVar[bool] = False
    dry_run: ClassVar[bool] = False

    crawl_context: CrawlContext
    run_result: RunResult
    start_page_fetcher: StartPageFetcher
    response_parser: ResponseParser
    unchanged_pages: UnchangedPages
    members: "MembersCrawl | None" = None  # None where no request can carry a credential
    until: float = 0
    named_urls: Sequence[str] = ()  # the pages that it was asked for by name
    owner_urls: Collection[str] = ()  # those of them that the owner asked for
    is_from_queue = False  # its pages come from the ping queue

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        enable_addon(settings)

    @classmethod
    def handles_request(cls, request: Request) -> bool:
        """Keeps `scrapy fetch` and `scrapy shell` from choosing it by `allowed_domains`."""
        return False

    @classmethod
    def from_crawler(cls, crawler: Crawler, *_: Any, **given: Any) -> Self:
        if issubclass(cls, CrawlSpider | SitemapSpider | XMLFeedSpider | CSVFeedSpider):
            raise ConfigError(
                f"{name_of(cls)} cannot also extend one of Scrapy's generic spiders. Links, "
                "sitemaps and feeds are followed already; yield further requests from parse."
            )
        arguments = split_arguments(cls, given)
        spider = super().from_crawler(crawler, **arguments.for_constructor)
        spider.until, spider.is_from_queue = arguments.until, arguments.from_queue
        if "domain" in given:  # as in Scrapy, where every argument becomes an attribute
            vars(spider).setdefault("domain", given["domain"])
        with ExitStack() as on_error:
            catalog = open_catalog(load_environment())
            on_error.callback(catalog.close)
            site = spider.choose_site(catalog, arguments.site)
            project = check_project(site, cls, crawler.settings, arguments, full=cls.full_crawl)
            run_resources = on_error.enter_context(ExitStack())
            spider.crawl_context, spider.run_result = open_run(
                catalog,
                site,
                crawler.settings,
                project,
                inspect_user_code(cls, crawler.settings, project),
                run_resources,
                kind=cls.run_kind,
                job=arguments.job,
                full=cls.full_crawl,
                dry_run=cls.dry_run,
                has_settings=bool(arguments.site),
            )
            on_error.pop_all()
        spider.attach(crawler)
        crawler.signals.connect(spider.crawl_context.resources.close, signals.spider_closed)
        crawler.signals.connect(catalog.close, signals.engine_stopped)
        return spider

    def attach(self, crawler: Crawler) -> None:
        """Become the crawler's spider, and make the components that the middlewares call."""
        engine.set_spider(crawler, self)
        self.response_parser = ResponseParser(crawler)
        self.unchanged_pages = UnchangedPages(crawler)
        self.start_page_fetcher = StartPageFetcher(crawler)
        if self.crawl_context.is_privileged or self.crawl_context.has_user_code:
            from sitesearch.crawl.members import crawl

            self.members = crawl.MembersCrawl(crawler)

    def choose_site(self, catalog: Catalog, arguments: dict[str, Any]) -> StoredSite:
        """The site that the arguments name, with the settings that they give."""
        domain = arguments.pop("domain", "") or arguments.pop("url", "")
        check_site_keys(type(self), arguments)
        if not domain.strip():
            raise ConfigError(f"Name the site: scrapy crawl {self.name} -a domain=example.com")
        site = self.resolve_site(catalog, domain, arguments)
        registry.refuse_move(catalog, site)
        return replace(site, scheduled=site.scheduled or self.full_crawl)

    def resolve_site(self, catalog: Catalog, domain: str, settings: dict[str, Any]) -> StoredSite:
        return registry.resolve(catalog, domain, settings, restart=self.full_crawl)

    async def add_seeds(self) -> None:
        """Put the pages that this spider is to fetch in the frontier."""
        raise NotImplementedError

    def vet(self, entry: FrontierEntry, result: FetchResult) -> None:
        """Change the verdict on a page that has just been parsed, if this spider has cause to."""

    @property
    def scheduler(self) -> "FrontierScheduler":
        return cast("FrontierScheduler", engine.scheduler(self.crawler))

    async def crawl_seeds(self) -> None:
        """Read robots.txt, add the seeds, and return when all that they lead to is fetched."""
        try:
            await self._crawl_seeds()
        except RequestCancelled:
            pass
        except SitesearchError as error:
            self.run_result.fail(error.code, str(error))
        except asyncio.CancelledError:  # which is how a signal reaches this task
            if not self.run_result.run:
                self.run_result.halt(RunStatus.STOPPED)
            raise

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[Any]:
        """Extract a page or a file, and yield its PageItem. An unchanged one gives no item.

        Its links are followed without being yielded. A subclass that does not call this for a
        response leaves that page out of the index, and its links unfollowed.
        """
        entry = entry_of(response)
        if entry and await self._read(response, entry):
            yield PageItem.of(entry)

    async def on_response(self, response: Response) -> AsyncIterator[Any]:
        """The callback of every request. It passes the response on to the spider's own."""
        if (entry := entry_of(response)) is None:
            return
        try:
            if self.members:
                entry.is_page = await self.members.is_page(response, entry)
            else:
                entry.is_page = self.response_parser.is_page(response, entry)
            if entry.answers is not None:
                await self._read(response, entry)
                return
            for outputs in call_callbacks(self, response, entry):
                async for output in outputs:
                    if isinstance(output, PageItem) and output.entry is None:
                        # A user's code made the item.
                        await self._read(response, entry)
                    yield output
            if entry.is_page and not entry.is_parsed:
                if entry.store:
                    self.crawl_context.drop(
                        entry, responses.dropped(name_of(type(self)), _NOT_PARSED)
                    )
                elif entry.is_start:  # read for the feeds that it announces
                    await self._read(response, entry)
        except RequestCancelled:
            entry.finished, entry.result = True, None
        finally:
            self.note_answer(entry)

    async def on_failure(self, failure: Failure) -> AsyncIterator[Any]:
        """The errback of every request."""
        entry, error = entry_of(cast("Any", failure).request), failure.value
        if entry is None or error is None:
            return
        if isinstance(error, RequestCancelled):
            entry.finished = True
            return
        if not isinstance(error, IgnoreRequest):
            self.logger.error("Error processing %s", entry.url, exc_info=error)
        self.crawl_context.drop(entry, self.run_result.verdict_for(error, entry.url))
        if self.members and entry.result:
            self.members.sorter.sort_failed(entry, entry.result)
        self.note_answer(entry)
        if entry.request and entry.request.errback:
            async for output in outputs_of(entry.request.errback, failure):
                yield output

    async def enter_site(self) -> bool:
        """Log in and read robots.txt. Returns False if nothing may be fetched."""
        if self.members:
            await self.members.log_in()
        robots = self.crawler.get_downloader_middleware(RobotsMiddleware)
        failure = robots and await robots.load(self.crawl_context.url_filter.scope.origin)
        return self.dry_run or not failure

    def note_answer(self, entry: FrontierEntry) -> None:
        """Watch the site's health, and try a failed link again on the origin that is served."""
        self.start_page_fetcher.note_answer(entry)
        reason = entry.result and entry.result.verdict.reason
        # A link may name a twin of the host, such as its http or www form, that is not served.
        if (
            reason in (Reason.FETCH_FAILED, Reason.FORBIDDEN, Reason.GONE)
            and self.full_crawl
            and not entry.is_recheck
        ):
            origin = self.run_result.served_origin(self.crawl_context.settings.url)
            url = origin + address.split(entry.url)[1]
            if url != entry.url:
                twin = FrontierEntry(url, entry.found_on, entry.depth, entry.chain)
                self.crawl_context.frontier.add_link(twin)

    async def _crawl_seeds(self) -> None:
        context = self.crawl_context
        if not await self.enter_site():
            return
        await self.add_seeds()
        await self.scheduler.drained()
        if self.members:
            await self.members.finish()
        await context.buffer.commit()
        result = self.run_result
        result.is_rechecking = True
        if context.buffer.writer.staged:
            await Rechecker(self.crawler).recheck()
        result.rechecked = not result.halted.is_set()
        if context.frontier.is_cut_short:
            result.halt(RunStatus.PAUSED, OUT_OF_TIME)
        result.complete = not result.halted.is_set()

    async def _read(self, response: Response, entry: FrontierEntry) -> bool:
        """Parse a page, once. Returns whether that gave new content to index."""
        has_content = await (self.members or self.response_parser).parse(response, entry)
        # In other runs the page writer does this, as it knows of a token that is shown meanwhile.
        if self.dry_run and entry.result and entry.result.private_reason is None:
            entry.result.private_reason = ""
        return has_content
