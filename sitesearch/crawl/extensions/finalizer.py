"""The end of a run: the guard, postprocessing, the last flush, and the run's own status."""

import asyncio
import logging
import time

from msgspec.structs import replace
from scrapy.crawler import Crawler

from sitesearch.catalog.access import shown_tokens
from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import notes, registry, seeds, sites
from sitesearch.catalog.sites.notes import Subject
from sitesearch.catalog.urls import contents, origins, pages, pending, staged_changes
from sitesearch.crawl import signals
from sitesearch.crawl.component import Component
from sitesearch.crawl.extensions.heartbeat import Heartbeat
from sitesearch.crawl.extensions.status import status_of
from sitesearch.crawl.internals import engine
from sitesearch.crawl.pins import respell_pins
from sitesearch.crawl.pipelines.index import IndexPipeline
from sitesearch.indexing.consistency import is_due_after_crawl
from sitesearch.indexing.flusher import FlushResult
from sitesearch.indexing.flushing import collections_to_flush
from sitesearch.indexing.holds import apply_or_hold
from sitesearch.indexing.nested_sites import share_texts
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.model.document import page_id
from sitesearch.model.errors import CatalogError, ErrorCode
from sitesearch.model.run import Problem, Run, RunStatus
from sitesearch.model.verdict import Reason
from sitesearch.policy.guard import Hold, SiteHealth

logger = logging.getLogger(__name__)

GRACE = 3.0  # seconds for which a stopped run goes on flushing
EVENT_SECONDS = 2.0  # how long the end of a run spends on the events that wait


class RunFinalizer(Component):
    """Does the work that needs all of a run's pages, before Scrapy sends `spider_closed`."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._catalog, self._writer = self.context.catalog, self.context.buffer.writer
        self._collections: list[str] = []  # those whose indexes the run's changes concern
        self._stopped_at: float | None = None
        crawler.signals.connect(self._finalize, signals.fetching_ended)

    async def _finalize(self, reason: str) -> None:
        self._note_early_end(reason)
        index = self.crawler.get_item_pipeline(IndexPipeline)
        heartbeat = self.crawler.get_extension(Heartbeat)
        if not (self.context.run and index and heartbeat):  # a dry run
            return
        try:
            # Scrapy does not wait for the other pipelines to close once one has raised.
            await self.context.buffer.commit()
            await index.close_spider()
            index.use_idle_worker(self.context.parsers.close_all_but_one())
            hold = await asyncio.to_thread(self._update_catalog, self.context.run)
            flushed = await self._update_indexes(index)
            await self.crawler.signals.send_catch_log_async(signals.index_updated)
            await heartbeat.stop()
            self.result.run = self._store_run(self.context.run, hold, flushed)
            if not flushed.problem and (refusal := await index.send_events(EVENT_SECONDS)):
                logger.warning("%s", refusal)
        except CatalogError as error:
            self.result.halt_status = None  # this matters more than why fetching ended
            self.result.fail(error.code, str(error))
        except Exception as error:
            self.result.note_error(error)
            raise
        finally:
            await heartbeat.stop()

    def _note_early_end(self, reason: str) -> None:
        if reason == "shutdown":
            self.result.halt(RunStatus.STOPPED)
        elif reason == "start_error":
            self.result.halt(RunStatus.FAILED)
        elif reason != "finished" and not self.result.complete:
            problem = Problem(ErrorCode.LIMIT_REACHED, f"Scrapy closed the spider: {reason}.")
            self.result.halt(RunStatus.PAUSED, problem)

    def _update_catalog(self, run: Run) -> Hold | None:
        """Apply the staged changes that the guard lets through, and postprocess the site."""
        context, result, catalog = self.context, self.result, self._catalog
        site = replace(context.site, whole_host=context.site.whole_host or result.whole_host)
        orderly = not result.has_bug and result.halt_status in (None, RunStatus.PAUSED)
        exhaustive = orderly and context.full and result.complete and not result.counts.over_limit
        if exhaustive:
            with catalog.write() as connection:
                staged_changes.drop_earlier(connection, site.id, run.id)
        if context.full and result.site_answered and not result.start_problem:
            registry.save_start_url(catalog, site)
        if orderly and context.full and result.rechecked and not result.start_problem:
            self._forget_moved_pages(run)
        hold = None
        # A run that broke off cannot tell an outage from a removal, so it applies no staged change.
        if orderly and result.rechecked and self._writer.staged:
            hold = apply_or_hold(self._writer, self._health(), set(self.spider.owner_urls))
        has_left_pages = bool(result.counts.failed or result.counts.over_limit or hold)
        files = [
            file.after_run(is_complete=result.complete, has_left_pages=has_left_pages)
            for file in result.seed_files
        ]
        learned: dict[str, object] = {
            "not_before": result.not_before,
            "whole_host": site.whole_host,
        }
        if robots := context.url_filter.robots.get(result.served_origin(site.settings.url)):
            learned["robots"] = robots.text
        with catalog.write() as connection:
            sites.lock_row(connection, site.id)
            sites.update(connection, site.id, **learned)
            seeds.save_files(connection, site.id, files)
            if context.full and result.rechecked and not (hold and hold.is_outage):
                self._remember_start_page(connection)
            if exhaustive and not hold and not result.start_problem:
                pages.delete_unseen(connection, site.id, run.since)
                seeds.delete_unseen(connection, site.id, run.since)
            if orderly and context.full and result.complete and not (hold or result.start_problem):
                self._settle_token(connection)
        if orderly and context.full and result.complete and not result.start_problem:
            self._note_unmatched_selectors()
        if context.full:  # any other run needs the ids that it has made pending
            self._writer.forget_pages()
        share_texts(catalog, site)
        postprocess(catalog, site, analyse=orderly and (context.full or self._lacks_template()))
        if orderly and context.full:
            respell_pins(catalog, site)
        return hold

    def _forget_moved_pages(self, run: Run) -> None:
        """Follow a site that has changed its www or its scheme, and left no redirects behind."""
        writer, counts = self._writer, self.result.counts
        if not (writer.failed_pages or writer.staged):
            return
        origin = self.result.served_origin(self.context.settings.url)
        with self._catalog.write() as connection:
            moved = origins.forget_moved(connection, self.context.site.id, origin, run.id)
        # Their old addresses have failed, which is no trouble of the site's.
        failed = [page for page in moved if page.failure and page.checked_at >= run.started_at]
        counts.failed -= len(failed)
        writer.failed_pages -= sum(page.reason is Reason.INDEXED for page in failed)

    def _health(self) -> SiteHealth:
        site, start = self.context.site, self.result.start_page
        with self._catalog.read() as connection:
            return SiteHealth(
                indexed=pages.count_crawled(connection, site.id),
                intact_pages=self._writer.intact_pages,
                start_failed=bool(self.result.start_problem),
                start=start.page if start else None,
                usual_start=contents.usual_start_page(connection, site),
                sample=self.result.sample,
                whole_site=self.context.full,
            )

    def _remember_start_page(self, connection: Connection) -> None:
        """Keep what the start page looks like, by which later runs tell that the site is well."""
        site_id, page = self.context.site.id, self.result.start_page and self.result.start_page.page
        # An unchanged page that is not indexed has not been read, and so is known less well.
        if page and (page.soft_error_hash or not sites.start_page(connection, site_id)):
            sites.set_start_page(connection, site_id, page)

    def _note_unmatched_selectors(self) -> None:
        if not self.context.settings.selectors:
            return
        site_id = self.context.site.id
        with self._catalog.read() as connection:
            found = contents.unmatched_selectors(connection, site_id, self.context.extraction_hash)
        with self._catalog.write() as connection:
            notes.put(connection, site_id, Subject.UNMATCHED_SELECTORS, found)

    def _settle_token(self, connection: Connection) -> None:
        """Decide whether an upgraded site knows its token, once all its pages are compared."""
        site = self.context.site
        if shown_tokens.is_in_doubt(connection, site.scope):
            is_known = bool(pages.sample_private(connection, site.id, 1))
            if is_known or not pages.any_not_compared(connection, site.id):
                shown_tokens.end_doubt(connection, site.scope, is_known=is_known)

    async def _update_indexes(self, index: IndexPipeline) -> FlushResult:
        """Flush the run's changes, and see that the index then equals the catalog."""
        self._collections = collections_to_flush(self._catalog, self.context.site)
        own, *others = self._collections
        flushed = await index.flush_rest(own, self._ids_to_flush(own), self._may_go_on)
        for collection in others:
            if not flushed.problem:
                flushed.add(await index.flush_rest(collection, None, self._may_go_on))
        if flushed.problem or not self.result.complete:
            return flushed
        if self.context.full and is_due_after_crawl(self._catalog, own):
            flushed.add(await index.repair(own, None, self._may_go_on))
        elif ids := [page_id(url) for url in self.spider.owner_urls]:
            flushed.add(await index.repair(own, ids, self._may_go_on))
        return flushed

    def _lacks_template(self) -> bool:
        """A site that only sitemap or feed runs ever fill needs its template too."""
        if self.result.counts.added < 10:
            return False
        with self._catalog.read() as connection:
            return not runs.history(connection, self.context.site.id, "site", limit=1)

    def _ids_to_flush(self, collection: str) -> list[str] | None:
        """None for all. Beside a full crawl, a small run leaves that crawl's backlog to it."""
        own = self._writer.pending_ids
        if self.context.full or len(own) > 500:
            return None
        with self._catalog.read() as connection:
            backlog = pending.count(connection, collection)
            return own if backlog > 200 and runs.is_crawling(connection) else None

    def _may_go_on(self) -> bool:
        if engine.is_running(self.crawler):
            return True
        self._stopped_at = self._stopped_at or time.monotonic()
        return time.monotonic() - self._stopped_at < GRACE

    def _store_run(self, run: Run, hold: Hold | None, flushed: FlushResult) -> Run:
        context, result, counts = self.context, self.result, self.result.counts
        site = context.site
        counts.written += flushed.written
        counts.repaired += flushed.repaired
        with self._catalog.write() as connection:
            by_reason = pages.count_by_reason(connection, site.id)
            counts.reasons = {reason.value: count for reason, count in by_reason.items()}
            if flushed.problem or result.halt_status:
                counts.pending = sum(pending.count(connection, name) for name in self._collections)
            named = list(pages.find(connection, site.id, self.spider.named_urls).values())
            indexed = pages.count_crawled(connection, site.id) if self._writer.failed_pages else 0
            status, problems = status_of(self.spider, hold, flushed, named, indexed)
            began = context.resumed or (context.full and counts.checked > 0)
            run = replace(
                run,
                status=status,
                problems=problems,
                counts=counts,
                finished_at=time.time(),
                resumable=began and not result.complete,
            )
            runs.finish(connection, run)
            if context.is_new_site and not result.site_answered and not by_reason:
                sites.delete(connection, site.id)  # a mistyped address should not linger
        return run
