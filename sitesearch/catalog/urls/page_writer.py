"""Writes a run's observations to the catalog, as the decider and the guard rule."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.monitoring import events
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import contents, pages, pending, staged_changes
from sitesearch.extract.packing import pack_parse_data
from sitesearch.model.errors import CatalogError
from sitesearch.model.fetch import FetchResult, PageRecord
from sitesearch.model.run import RunCounts
from sitesearch.model.verdict import Action, Reason
from sitesearch.policy.decider import Decision, Risk, decide
from sitesearch.policy.guard import StagedChange


class PageWriter:
    def __init__(self, catalog: Catalog, site: StoredSite, run_id: int = 0) -> None:
        self.catalog, self.site, self.run_id = catalog, site, run_id
        self.counts = RunCounts()
        self.survivors = 0  # see Health
        self.proposed = False
        self.published: list[str] = []  # the ids that it made pending
        self._met: set[str] = set()
        self._suspect: set[str] = set()

    def record(self, observations: Sequence[FetchResult], *, guarded: bool = True) -> None:
        """In one transaction, so that a page, its links and its place in the queue stay as one."""
        with self.catalog.write() as connection:
            self._record(connection, observations, guarded)

    def carry_out(self, urls: Iterable[str]) -> None:
        """Apply the proposals for these pages."""
        for batch in batches(urls, 200):
            with self.catalog.write() as connection:
                observations = staged_changes.fetch_results(connection, self.site.id, batch)
                self._record(connection, observations, guarded=False)

    def _record(
        self, connection: sa.Connection, observations: Sequence[FetchResult], guarded: bool
    ) -> None:
        site_id = self.site.id
        if not sites.lock_row(connection, site_id):
            raise CatalogError(f"{self.site.scope.root} was removed. Crawl it again to restore it.")
        latest = {seen.url: seen for seen in observations}
        known = pages.find(connection, site_id, latest)
        applied, staged = [], []
        for url, seen in latest.items():
            old = known.get(url)
            decision = decide(old, seen, self._met, self._suspect)
            if seen.verdict.action is Action.INDEX:
                self._met.add(decision.page.soft_error_hash)
                self.survivors += bool(old and old.eligible and not decision.risk)
            if guarded and decision.risk:
                staged.append((self._propose(old, seen, decision.page, decision.risk), seen))
            elif decision.page is not old:
                applied.append((old, seen, decision))
        if staged_changes.any_for(connection, site_id):
            answered = (
                seen.url for _, seen, _ in applied if seen.verdict.action is not Action.SKIP
            )
            staged_changes.drop(connection, site_id, answered)
        staged_changes.save(connection, site_id, self.run_id, staged)
        self._apply(connection, applied)
        verdicts = ((old, made.page, seen.verdict.reason) for old, seen, made in applied)
        events.note_verdicts(connection, self.site, self.run_id, verdicts)

    def _propose(
        self, old: PageRecord | None, seen: FetchResult, new: PageRecord, risk: Risk
    ) -> StagedChange:
        self.proposed = True
        self._suspect.add(new.soft_error_hash)
        old_soft_error_hash, was_indexed = (
            (old.soft_error_hash, old.reason is Reason.INDEXED) if old else ("", False)
        )
        evidence = new.evidence if risk is Risk.REMOVAL else f'It now has the title "{new.title}".'
        return StagedChange(
            new.url,
            risk,
            new.reason,
            evidence,
            new.target,
            new.soft_error_hash,
            old_soft_error_hash,
            was_indexed,
        )

    def _apply(
        self,
        connection: sa.Connection,
        applied: list[tuple[PageRecord | None, FetchResult, Decision]],
    ) -> None:
        site_id = self.site.id
        rewritten, checked, packed, emptied, published = [], [], {}, [], []
        revised = False
        for old, seen, decision in applied:
            page, content = decision.page, seen.content
            if old and page.differs_only_in_time(old):
                checked.append(
                    {
                        "page": page.id,
                        "checked_at": page.checked_at,
                        "eligible_at": page.eligible_at,
                    }
                )
            else:
                rewritten.append(page)
                revised = True
            if not decision.keeps_content:
                emptied += [page.id] if old else []
            elif seen.parse_data is not None and content is not None:
                text = content.page if page.eligible else b""
                packed[page.id] = pack_parse_data(seen.parse_data), content.links, text
            if decision.publish:
                published.append(page.id)
                self._count(old, page)
        pages.save(connection, site_id, rewritten)
        pages.amend(connection, site_id, checked)
        contents.save(connection, site_id, packed)
        contents.delete(connection, site_id, emptied)
        pending.add(connection, self.site.settings.collection, site_id, published)
        self.published += published
        if revised:
            sites.revise(connection, site_id)

    def _count(self, old: PageRecord | None, new: PageRecord) -> None:
        if not new.eligible:
            self.counts.removed += 1
        elif old and old.eligible:
            self.counts.changed += 1
        else:
            self.counts.added += 1
