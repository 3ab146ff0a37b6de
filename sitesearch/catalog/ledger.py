"""Writes a run's observations to the catalog, as the decider and the guard rule."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from sitesearch.catalog import contents, events, pages, pending, proposals, sites
from sitesearch.catalog.database import Catalog, batches
from sitesearch.catalog.sites import StoredSite
from sitesearch.extract.packing import pack_outline
from sitesearch.model.errors import CatalogError
from sitesearch.model.observation import Known, Observation
from sitesearch.model.run import Tally
from sitesearch.model.verdict import Action, Reason
from sitesearch.policy.decider import Decision, Risk, decide
from sitesearch.policy.guard import Proposal


class Ledger:
    def __init__(self, catalog: Catalog, site: StoredSite, run_id: int = 0) -> None:
        self.catalog, self.site, self.run_id = catalog, site, run_id
        self.tally = Tally()
        self.survivors = 0  # see Health
        self.proposed = False
        self.published: list[str] = []  # the ids that it made pending
        self._met: set[str] = set()
        self._suspect: set[str] = set()

    def record(self, observations: Sequence[Observation], *, guarded: bool = True) -> None:
        """In one transaction, so that a page, its links and its place in the queue stay as one."""
        with self.catalog.write() as connection:
            self._record(connection, observations, guarded)

    def carry_out(self, urls: Iterable[str]) -> None:
        """Apply the proposals for these pages."""
        for batch in batches(urls, 200):
            with self.catalog.write() as connection:
                observations = proposals.observations(connection, self.site.id, batch)
                self._record(connection, observations, guarded=False)

    def _record(
        self, connection: sa.Connection, observations: Sequence[Observation], guarded: bool
    ) -> None:
        site_id = self.site.id
        if not sites.claim(connection, site_id):
            raise CatalogError(f"{self.site.scope.root} was removed. Crawl it again to restore it.")
        latest = {seen.url: seen for seen in observations}
        known = pages.find(connection, site_id, latest)
        applied, staged = [], []
        for url, seen in latest.items():
            old = known.get(url)
            decision = decide(old, seen, self._met, self._suspect)
            if seen.verdict.action is Action.INDEX:
                self._met.add(decision.page.likeness)
                self.survivors += bool(old and old.eligible and not decision.risk)
            if guarded and decision.risk:
                staged.append((self._propose(old, seen, decision.page, decision.risk), seen))
            elif decision.page is not old:
                applied.append((old, seen, decision))
        if proposals.any_for(connection, site_id):
            answered = (
                seen.url for _, seen, _ in applied if seen.verdict.action is not Action.SKIP
            )
            proposals.drop(connection, site_id, answered)
        proposals.save(connection, site_id, self.run_id, staged)
        self._apply(connection, applied)
        verdicts = ((old, made.page, seen.verdict.reason) for old, seen, made in applied)
        events.note_verdicts(connection, self.site, self.run_id, verdicts)

    def _propose(self, old: Known | None, seen: Observation, new: Known, risk: Risk) -> Proposal:
        self.proposed = True
        self._suspect.add(new.likeness)
        old_likeness, was_indexed = (
            (old.likeness, old.reason is Reason.INDEXED) if old else ("", False)
        )
        evidence = new.evidence if risk is Risk.REMOVAL else f'It now has the title "{new.title}".'
        return Proposal(
            new.url, risk, new.reason, evidence, new.target, new.likeness, old_likeness, was_indexed
        )

    def _apply(
        self, connection: sa.Connection, applied: list[tuple[Known | None, Observation, Decision]]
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
            elif seen.outline is not None and content is not None:
                text = content.page if page.eligible else b""
                packed[page.id] = pack_outline(seen.outline), content.links, text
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

    def _count(self, old: Known | None, new: Known) -> None:
        if not new.eligible:
            self.tally.removed += 1
        elif old and old.eligible:
            self.tally.changed += 1
        else:
            self.tally.added += 1
