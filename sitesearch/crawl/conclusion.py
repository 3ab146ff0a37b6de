"""The end of a run: the guard, settling the site, and the run's own verdict."""

import time
from contextlib import closing

import sqlalchemy as sa
from msgspec.structs import replace

from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import registry, seeds, sites
from sitesearch.catalog.urls import pages, pending, staged_changes
from sitesearch.crawl.session import Session
from sitesearch.crawl.summary import Outcome
from sitesearch.index import open_index
from sitesearch.indexing.flushing import FlushResult, flush, left_pending
from sitesearch.indexing.holds import apply_or_hold
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.model.errors import ErrorCode, SitesearchError
from sitesearch.model.fetch import PageRecord
from sitesearch.model.run import Problem, Run, RunStatus
from sitesearch.model.verdict import Reason
from sitesearch.policy.guard import Hold, SiteHealth


class Conclusion:
    def __init__(self, session: Session, run: Run) -> None:
        self._session, self._run = session, run
        self._catalog, self._site = session.catalog, session.site
        self._hold: Hold | None = None

    def postprocess(self, *, stopped: bool) -> None:
        session = self._session
        if stopped:
            session.ending = session.ending or (RunStatus.STOPPED, "")
        # A run that broke off cannot tell an outage from a removal. Its proposals are left unmade.
        orderly = not session.bugs and (not session.ending or session.ending[0] is RunStatus.PAUSED)
        exhaustive = orderly and session.full and session.complete and not session.counts.over_limit
        if exhaustive:
            with self._catalog.write() as connection:
                staged_changes.drop_earlier(connection, self._site.id, self._run.id)
        if session.full and session.reached and not session.start_problem:
            registry.move_start(self._catalog, self._site)
        if orderly and session.ledger.proposed:
            self._hold = apply_or_hold(session.ledger, self._health())
        with self._catalog.write() as connection:
            sites.lock_row(connection, self._site.id)
            self._remember(connection)
            if exhaustive and not self._hold and not session.start_problem:
                pages.delete_unseen(connection, self._site.id, self._run.since)
                seeds.delete_unseen(connection, self._site.id, self._run.since)
        postprocess(
            self._catalog, self._site, survey=orderly and (session.full or self._is_unsurveyed())
        )

    def leave_other_collections(self) -> None:
        """A site that has moved leaves its old collection once the new one has its pages."""
        with self._catalog.read() as connection:
            waiting = pending.waiting_collections(connection, self._site.id)
        if self._site.settings.collection not in waiting:
            for collection in waiting:
                flush(self._catalog, collection)

    def own_ids(self) -> list[str] | None:
        """Beside a full crawl, a small run delivers its own pages and leaves the backlog to it."""
        published = self._session.ledger.published
        if self._session.full or len(published) > 500:
            return None
        with self._catalog.read() as connection:
            backlog = pending.count(connection, self._site.settings.collection)
            crawling = runs.is_crawling(connection)
        return published if crawling and backlog > 200 else None

    def finish(self, delivery: FlushResult) -> Outcome:
        session, site, counts = self._session, self._site, self._session.counts
        counts.written += delivery.written
        with self._catalog.write() as connection:
            by_reason = pages.count_by_reason(connection, site.id)
            counts.reasons = {reason.value: count for reason, count in by_reason.items()}
            if delivery.problem or session.ending:
                counts.pending = pending.count(connection, site.settings.collection)
            named = list(pages.find(connection, site.id, session.named).values())
            status, message = self._verdict(delivery, by_reason.get(Reason.INDEXED, 0), named)
            resumable = session.full and not session.complete and counts.checked > 0
            run = replace(
                self._run,
                status=status,
                problems=tuple(
                    Problem(
                        ErrorCode.CHANGES_HELD if m.startswith("The guard") else ErrorCode.OTHER, m
                    )
                    for m in message.split("\0")
                    if m
                ),
                counts=counts,
                finished_at=time.time(),
                resumable=resumable or (session.resumed and not session.complete),
            )
            runs.finish(connection, run)
            failures = pages.failures(connection, site.id, run.started_at)
            if session.is_new and not session.reached and not by_reason:
                sites.delete(connection, site.id)  # a mistyped address should not linger
        return Outcome(site, run, self._location(), failures, session.sources, named)

    def _health(self) -> SiteHealth:
        session = self._session
        with self._catalog.read() as connection:
            indexed = pages.count_by_reason(connection, self._site.id).get(Reason.INDEXED, 0)
        start = session.start
        return SiteHealth(
            indexed=indexed,
            survivors=session.ledger.survivors,
            start_failed=bool(session.start_problem),
            start_chain=(*start.lead.via, start.url) if start else (),
            whole_site=session.full,
        )

    def _remember(self, connection: sa.Connection) -> None:
        session = self._session
        robots = session.gate.robots.get(session.served_origin)
        facts = {"not_before": session.not_before, "whole_host": self._site.whole_host}
        sites.update(
            connection, self._site.id, **facts, **({"robots": robots.text} if robots else {})
        )
        # A sitemap counts as read only once its pages are: until then a 304 must not hide them.
        done = session.complete and not (
            session.counts.failed or session.counts.over_limit or self._hold
        )
        read = [s if done else replace(s, etag="", last_modified="") for s in session.sources]
        seeds.save_files(connection, self._site.id, read)

    def _is_unsurveyed(self) -> bool:
        """A site that only sitemap or feed runs ever fill needs its template too."""
        return self._session.counts.added >= 10 and not self._crawled_before()

    def _crawled_before(self) -> bool:
        with self._catalog.read() as connection:
            return bool(runs.history(connection, self._site.id, "site", limit=1))

    def _verdict(
        self, delivery: FlushResult, indexed: int, named: list[PageRecord]
    ) -> tuple[RunStatus, str]:
        session, root = self._session, self._site.scope.root
        problems = [session.start_problem] if session.start_problem else []
        if session.bugs:
            problems.append("The crawl met a bug, which is logged above. Please report it.")
        if self._hold:
            problems.append(
                f"The guard holds {len(self._hold.urls)} changes, because {self._hold.cause}. "
                "The index keeps those pages as they were.\n"
                f"If the site is at fault, mend it and crawl again. If it was meant, run: "
                f"sitesearch confirm {root}"
            )
        if session.counts.pending and delivery.problem:
            problems.append(left_pending(delivery.problem, session.counts.pending))
        if session.ending and (session.ending[0] is RunStatus.FAILED or not problems):
            return session.ending
        if not problems and (nothing := self._found_nothing(indexed, named)):
            problems.append(nothing)
        return (RunStatus.FAILED, "\0".join(problems)) if problems else (RunStatus.SUCCEEDED, "")

    def _found_nothing(self, indexed: int, named: list[PageRecord]) -> str:
        session = self._session
        if session.named:
            useful = (
                p for p in named if not p.failure and (p.eligible or p.eligible_at or p.target)
            )
            return "" if any(useful) else "None of these pages could be indexed."
        if not session.full and all(source.problem for source in session.sources):
            kind = self._run.spider
            return (
                f"No {kind} could be read. Name one with -a {kind}s=URL, or crawl the whole site."
            )
        if not indexed:
            start = session.settings.url
            return f"It found nothing to index. See why with: sitesearch diagnose {start}"
        return ""

    def _location(self) -> str:
        try:
            index = open_index(self._catalog.environment, self._site.settings.collection)
        except SitesearchError:
            return ""
        with closing(index):
            return index.location
