"""What the components of one run share, and which stays the same from its start to its end."""

import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace
from scrapy.settings import BaseSettings

from sitesearch.catalog.access import shown_tokens
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import notes, registry, seeds, sites
from sitesearch.catalog.sites.notes import Subject
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls.documents import timestamp
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.crawl.downloadermiddlewares.headers import secret_default_headers
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.frontier.frontier import Frontier
from sitesearch.crawl.http.connections import tls_context
from sitesearch.crawl.http.credentials import Credentials
from sitesearch.crawl.pipelines.buffer import ResultBuffer
from sitesearch.crawl.project import stock_settings
from sitesearch.crawl.project.components import UserCode
from sitesearch.crawl.result import RunResult
from sitesearch.crawl.workers.pool import ParserPool
from sitesearch.extract.packing import digest_of, extraction_hash
from sitesearch.indexing.ownership import require_engine
from sitesearch.model.errors import ErrorCode, SitesearchError
from sitesearch.model.fetch import Validators
from sitesearch.model.run import Run
from sitesearch.model.site import ScrapyProject, Site
from sitesearch.model.verdict import Action, Verdict
from sitesearch.policy.url_filter import UrlFilter

_MATCHES_NO_BODY = "dropped"


@dataclass(frozen=True, kw_only=True)
class CrawlContext:
    catalog: Catalog
    site: StoredSite
    is_new_site: bool
    run: Run | None  # None in a dry run, and in a poll that the scheduler makes by itself
    dry_run: bool  # it fetches and judges pages but stores nothing, and no failure ends it
    full: bool  # it crawls the whole site, and follows links
    conditional: bool  # it may ask for a response only if that has changed
    is_privileged: bool  # its credentials or its token may open pages that are not public
    has_user_code: bool
    has_user_output: bool  # a user's spider or spider middleware may yield requests and items
    extraction_hash: str
    url_filter: UrlFilter
    credentials: Credentials
    frontier: Frontier
    parsers: ParserPool
    buffer: ResultBuffer
    resources: ExitStack  # closed when the spider closes

    @property
    def settings(self) -> Site:
        return self.site.settings

    @property
    def resumed(self) -> bool:
        """Whether the run goes on from an earlier one that did not finish."""
        return self.run is not None and self.run.since < self.run.started_at

    def drop(self, entry: FrontierEntry, verdict: Verdict) -> None:
        """End a page's way with this verdict, in the place of the one that it had so far.

        The next crawl reads the page again, and so asks the user's components again. A dropped
        page's links are kept for a crawl that resumes, but not their texts.
        """
        result = entry.result or entry.set_result(verdict)
        content = result.content if verdict.action is Action.REMOVE else None
        result.verdict, result.canonical = verdict, ""
        result.content = content and replace(content, links=b"")
        result.validators = Validators(
            body_digest=_MATCHES_NO_BODY if content else "", extraction_hash=self.extraction_hash
        )
        self.buffer.add(entry)


def open_run(
    catalog: Catalog,
    site: StoredSite,
    settings: BaseSettings,
    project: ScrapyProject,
    user_code: UserCode,
    resources: ExitStack,
    *,
    kind: str,
    job: str,
    full: bool,
    dry_run: bool,
    has_settings: bool,
) -> tuple[CrawlContext, RunResult]:
    """Check the site's settings, record that a run begins, and start what the run needs.

    `has_settings` is False if the run's arguments only name the site.
    """
    require_engine(catalog)
    effective = stock_settings.apply(settings, site.settings)
    tls_context(effective)
    credentials = Credentials(catalog, effective, secret_default_headers(settings))
    is_new_site, run = not site.id, None
    if not dry_run:
        _lock_site(catalog, site, resources, full=full)
        # Saving settings that were only read could undo a change that the owner has just made.
        stored = None if has_settings else sites.get(catalog, site.id)
        if not stored or stored.scheduled != site.scheduled:
            site = registry.save(catalog, site)
        if project != site.project:
            sites.set_project(catalog, site.id, project)
        if full:
            _start_over_if_other_credentials(catalog, site)
        run = runs.begin(catalog, site.id, kind, job, time.time(), full=full)
    context, result = make_context(
        catalog,
        replace(site, settings=effective),
        settings,
        credentials,
        user_code,
        resources,
        run=run,
        full=full,
        dry_run=dry_run,
        is_new_site=is_new_site,
    )
    context.parsers.start()
    return context, result


def make_context(
    catalog: Catalog,
    site: StoredSite,
    settings: BaseSettings,
    credentials: Credentials,
    user_code: UserCode,
    resources: ExitStack,
    *,
    run: Run | None = None,
    full: bool = False,
    dry_run: bool = False,
    is_new_site: bool = False,
) -> tuple[CrawlContext, RunResult]:
    """Put together what the components share. This stores nothing, and starts no process."""
    effective = site.settings
    with catalog.read() as connection:
        parsers = ParserPool(effective, sites.template(connection, site.id))
        knows_token = shown_tokens.may_be_known(connection, site.scope)
    resources.callback(parsers.close)

    url_filter = UrlFilter(effective, site.scope, is_logged_in=credentials.has_login)
    if url_filter.actions:
        url_filter.actions.was_listed = partial(_was_listed, catalog, site.id)
    writer = PageWriter(catalog, site, run.id if run else 0)
    writer.has_credentials = credentials.has_login or effective.has_credentials
    result = RunResult(writer.counts, not_before=site.not_before)
    buffer = ResultBuffer(writer, url_filter, result, dry_run=run is None)
    digest = extraction_hash(effective, user_code.digest)
    frontier = Frontier(
        catalog,
        site,
        url_filter,
        buffer,
        result,
        extraction_hash=digest,
        full=full,
        depth_limit=settings.getint("DEPTH_LIMIT"),
    )
    context = CrawlContext(
        catalog=catalog,
        site=site,
        is_new_site=is_new_site,
        run=run,
        dry_run=dry_run,
        full=full,
        # A 304 has no body for a user's code to read, or for the HTTP cache to keep.
        conditional=not (
            user_code.reads_responses or (full and settings.getbool("HTTPCACHE_ENABLED"))
        ),
        is_privileged=writer.has_credentials or knows_token,
        has_user_code=bool(user_code.digest),
        has_user_output=user_code.yields_output,
        extraction_hash=digest,
        url_filter=url_filter,
        credentials=credentials,
        frontier=frontier,
        parsers=parsers,
        buffer=buffer,
        resources=resources,
    )
    return context, result


def retry_after_message(until: float) -> str:
    return (
        f"The site asked us, with Retry-After, to stay away until {timestamp(until)}. "
        "Nothing was removed. Crawl again after that."
    )


def _lock_site(catalog: Catalog, site: StoredSite, resources: ExitStack, *, full: bool) -> None:
    """Refuse a run that may not start now. A full crawl takes the site's lock until it ends."""
    crawl_lock = lock(catalog, registry.crawl_lock(site), wait=False, fence=True)
    if full and not resources.enter_context(crawl_lock):
        raise SitesearchError(
            f"{site.scope.root} is already being crawled. Let that crawl finish, or "
            "index single pages meanwhile with: sitesearch update URL",
            ErrorCode.ALREADY_CRAWLING,
        )
    if site.not_before > time.time():
        raise SitesearchError(retry_after_message(site.not_before), ErrorCode.RETRY_AFTER)


def _start_over_if_other_credentials(catalog: Catalog, site: StoredSite) -> None:
    """Keep a crawl from resuming one that saw the site as another reader."""
    current = digest_of(site.settings.credentials) if site.settings.has_credentials else None
    with catalog.write() as connection:
        if notes.get(connection, site.id, Subject.CRAWL_CREDENTIALS, str) != current:
            runs.forbid_resuming(connection, site.id)
            notes.put(connection, site.id, Subject.CRAWL_CREDENTIALS, current)


def _was_listed(catalog: Catalog, site_id: int, url: str) -> bool:
    with catalog.read() as connection:
        return bool(seeds.listed_in(connection, site_id, url))
