"""Writing a run's fetch results to the catalog."""

import time
from collections.abc import Iterable, Mapping, Sequence

import sqlalchemy as sa
from msgspec.structs import replace

from sitesearch.catalog.access import shown_tokens
from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.monitoring import events
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import contents, dependents, pages, pending, staged_changes
from sitesearch.extract.packing import pack_parse_data
from sitesearch.model.errors import CatalogError
from sitesearch.model.fetch import FetchResult, PageRecord
from sitesearch.model.run import RunCounts
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.decider import Decision, Risk, decide, decide_while_staged
from sitesearch.policy.guard import StagedChange
from sitesearch.policy.rules import PathRules, have_same_rules

Records = Mapping[str, PageRecord]  # by URL
_NO_RECORDS: Records = {}
_SHOWED_OUTAGE = Verdict(
    Action.REMOVE,
    Reason.FETCH_FAILED,
    "It showed the same text as other pages did while the site seemed to be away.",
)


class PageWriter:
    """Stores one run's fetch results for one site, and counts what they changed.

    The decider says what each result means for its page record. A safe change is applied at once. A
    risky one is stored as a staged change, for the guard to review at the end of the run.
    """

    def __init__(self, catalog: Catalog, site: StoredSite, run_id: int = 0) -> None:
        self.catalog, self.site, self.run_id = catalog, site, run_id
        self.counts = RunCounts()
        self.has_credentials = False  # the run sends some that the site's stored settings may lack
        self.intact_pages = 0  # see SiteHealth.intact_pages
        self.failed_pages = 0  # the number of indexed pages that could not be checked
        self.server_errors = 0  # the number of pages of any kind that answered 5xx
        self.staged = 0  # the number of changes that it has staged
        self.pending_ids: list[str] = []  # the ids of the pages that it made pending
        # The soft-error hashes of the pages that this run has read, and of those that it staged.
        self._read_hashes: set[str] = set()
        self._staged_hashes: set[str] = set()
        self._added_ids: list[str] = []
        with catalog.read() as connection:
            self._first_settings = sites.settings_of(connection, site.id) or site.settings

    def record(
        self,
        results: Sequence[FetchResult],
        earlier: Records = _NO_RECORDS,
        *,
        guarded: bool = True,
    ) -> None:
        """Store a batch of fetch results. Without `guarded`, risky changes are applied at once.

        The batch is one transaction, so a page's record, content and pending row always agree.
        `earlier` has the records, as the run read them, of the pages that it found unchanged.
        """
        with self.catalog.write() as connection:
            self.record_in(connection, results, earlier, guarded=guarded)

    def apply_staged(self, urls: Iterable[str]) -> None:
        """Apply the staged changes of these pages."""
        for batch in batches(urls, 200):
            with self.catalog.write() as connection:
                results = staged_changes.fetch_results(connection, self.site.id, batch)
                # A later check that failed must not make the change look out of date.
                records = pages.find(connection, self.site.id, batch)
                for result in results:
                    if record := records.get(result.url):
                        if record.checked_at > result.at and record.private_reason:
                            result.private_reason = record.private_reason
                        result.at = max(result.at, record.checked_at)
                self.record_in(connection, results, guarded=False)

    def retract_copies(self, doubted: Iterable[StagedChange]) -> None:
        """Remove the pages that this run has added with the text of a doubted replacement.

        The first page to show an outage's notice may be a new one, which nothing yet told from a
        real page.
        """
        hashes = {change.soft_error_hash for change in doubted if change.risk is Risk.REPLACEMENT}
        for batch in batches(self._added_ids if hashes else ()):
            with self.catalog.read() as connection:
                added = pages.with_ids(connection, self.site.id, batch)
            if urls := [page.url for page in added if page.soft_error_hash in hashes]:
                results = [FetchResult(url=u, verdict=_SHOWED_OUTAGE, at=time.time()) for u in urls]
                self.record(results, guarded=False)

    def forget_pages(self) -> None:
        """Free what it keeps of each page, once the run has nothing more to store."""
        self.pending_ids, self._added_ids, self._read_hashes = [], [], set()

    def record_in(
        self,
        connection: sa.Connection,
        results: Sequence[FetchResult],
        earlier: Records = _NO_RECORDS,
        *,
        guarded: bool,
    ) -> None:
        """Do as `record` does, in the caller's transaction."""
        site_id = self.site.id
        sites.lock_row(connection, site_id)
        if (settings := sites.settings_of(connection, site_id)) is None:
            raise CatalogError(f"{self.site.scope.root} was removed. Crawl it again to restore it.")
        if not have_same_rules(settings, self._first_settings):
            results = _under_rules(results, PathRules(settings))
        # This is asked for each batch, as the owner may allow-list the token during a long crawl.
        if not (
            self.has_credentials
            or settings.has_credentials
            or shown_tokens.may_be_known(connection, self.site.scope)
        ):
            _mark_public(results)
        latest = {result.url: result for result in results}
        unchanged = self._confirm_unchanged(connection, latest.values(), earlier)
        for url in unchanged:
            del latest[url]
        records = pages.find(connection, site_id, latest)
        applied, staged, made_private = [], [], []
        for url, result in latest.items():
            old = records.get(url)
            decision = decide(old, result, self._read_hashes, self._staged_hashes)
            if result.verdict.action is Action.INDEX:
                self._read_hashes.add(decision.page.soft_error_hash)
                self.intact_pages += bool(old and old.eligible and not decision.risk)
            elif result.verdict.action is Action.KEEP:
                self.failed_pages += bool(old and old.reason is Reason.INDEXED and not old.imported)
                self.server_errors += result.status >= 500
            if guarded and decision.risk:
                staged.append((self._stage(old, result, decision.page, decision.risk), result))
                if meanwhile := decide_while_staged(old, result):
                    made_private.append((old, replace(result, content=None), meanwhile))
            elif decision.page is not old:
                applied.append((old, result, decision))
        if staged_changes.any_for(connection, site_id):
            # A check that failed says nothing of the page, so its staged change still stands.
            superseded = (
                result.url
                for _, result, decision in applied
                if result.verdict.action is Action.INDEX or not decision.page.eligible
            )
            staged_changes.drop(connection, site_id, [*unchanged, *superseded])
        staged_changes.save(connection, site_id, self.run_id, staged)
        self._apply(connection, applied + made_private)
        verdicts = (
            (old, decision.page, result.verdict.reason) for old, result, decision in applied
        )
        events.add_verdict_changes(connection, self.site, self.run_id, verdicts)

    def _confirm_unchanged(
        self, connection: sa.Connection, results: Iterable[FetchResult], earlier: Records
    ) -> list[str]:
        """Store the results that change only the time in their earlier record, and list their URLs.

        That saves reading the records again, which for a recrawl is most of the work here.
        """
        checks = [
            (old, result.at)
            for result in results
            if (old := earlier.get(result.url))
            and old.eligible
            and result.verdict.action is Action.INDEX
            and result.content is None
            and result.private_reason is None
            and (page := decide(old, result).page) is not old
            and page.differs_only_in_time(old)
        ]
        if not pages.confirm(connection, self.site.id, checks):
            return []  # another run has come between, so the records must be read after all
        self._read_hashes.update(old.soft_error_hash for old, _ in checks)
        self.intact_pages += len(checks)
        return [old.url for old, _ in checks]

    def _stage(
        self, old: PageRecord | None, result: FetchResult, new: PageRecord, risk: Risk
    ) -> StagedChange:
        self.staged += 1
        self._staged_hashes.add(new.soft_error_hash)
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
            result.status,
        )

    def _apply(
        self,
        connection: sa.Connection,
        applied: list[tuple[PageRecord | None, FetchResult, Decision]],
    ) -> None:
        """Write page records and contents, and mark the pages with changed documents as pending."""
        site_id = self.site.id
        rewritten, checked, packed, emptied, pending_ids = [], [], {}, [], []
        for old, result, decision in applied:
            page, content = decision.page, result.content
            if old and page.differs_only_in_time(old):
                checked.append(
                    {
                        "page": page.id,
                        "checked_at": page.checked_at,
                        "eligible_at": page.eligible_at,
                    }
                )
            else:
                rewritten.append((old, page))
            if not decision.keeps_content:
                emptied += [page.id] if old else []
            elif result.parse_data is not None and content is not None:
                text = content.page if page.eligible else b""
                packed[page.id] = pack_parse_data(result.parse_data), content.links, text
            if decision.needs_flush:
                pending_ids.append(page.id)
                self._count(old, page)
        pages.save(connection, site_id, (page for _, page in rewritten))
        pages.update_many(connection, site_id, checked)
        contents.save(connection, site_id, packed)
        contents.delete(connection, site_id, emptied)
        pending.add_pages(connection, site_id, pending_ids)
        self.pending_ids += pending_ids
        if rewritten:
            is_import = all(result.imported for _, result, _ in applied)
            isolated = is_import and not dependents.affect_other_pages(
                connection, site_id, rewritten
            )
            sites.increment_revision(connection, site_id, deduplicated=isolated)

    def _count(self, old: PageRecord | None, new: PageRecord) -> None:
        if not new.eligible:
            self.counts.removed += 1
        elif old and old.eligible:
            self.counts.changed += 1
        else:
            self.counts.added += 1
            self._added_ids.append(new.id)


def _mark_public(results: Sequence[FetchResult]) -> None:
    """Whatever the crawler has read with no credentials, anyone can read."""
    for result in results:
        if result.content and result.private_reason is None:
            result.private_reason = ""


def _under_rules(results: Sequence[FetchResult], rules: PathRules) -> list[FetchResult]:
    """Apply the path rules that the owner has set since the run began."""
    return [
        FetchResult(url=result.url, verdict=verdict, at=result.at, found_on=result.found_on)
        if (verdict := rules.before_index(result.url))
        else result
        for result in results
    ]
