"""Saying what has become of a page that a ping, IndexNow or the owner asked to have indexed."""

import time
from collections.abc import Container, Sequence
from enum import StrEnum

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog, Connection
from sitesearch.catalog.scheduling import jobs
from sitesearch.catalog.scheduling.jobs import JobKind
from sitesearch.catalog.scheduling.pings import PingedPage
from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages, pending, staged_changes
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import TermSet
from sitesearch.index.interface import IndexReader
from sitesearch.model.document import page_id
from sitesearch.model.errors import EngineRefused, EngineUnavailable
from sitesearch.model.fetch import PageRecord
from sitesearch.model.run import message_of
from sitesearch.model.verdict import Reason

USUAL_SECONDS = 20.0  # a step that takes longer than this is delayed, and gets a cause

_RETRY_AFTER = "The site has asked the crawler, with Retry-After, to stay away."
_NOT_SENT = (
    "No job has started for it. Other pages may be ahead of it, or no Scrapyd node may be free. "
    "The service's log names any fault."
)
_SLOW_FETCH = "The site is slow, or has asked the crawler to wait. A try ends within five minutes."
_NOT_FLUSHED = "It was fetched, but the search engine has not taken it yet."
_OLD_COPY = "The index keeps the page as it was."


class IndexingState(StrEnum):
    """How far a request to index a page has come."""

    QUEUED = "queued"
    FETCHING = "fetching"
    SENDING = "sending"  # it is in the catalog, and on its way to the index
    DELAYED = "delayed"  # one of those steps cannot go on now
    RETRYING = "retrying"  # its fetch failed, and is tried again
    FAILED = "failed"  # every try failed
    HELD = "held"
    SKIPPED = "skipped"  # the request led to no fetch
    LEFT_OUT = "left-out"
    INDEXED = "indexed"


class IndexingStatus(Struct, frozen=True, kw_only=True):
    """The latest request to index a page, and its state."""

    site_id: int
    url: str
    source: str
    requested_at: float
    state: IndexingState
    detail: str  # the cause of that state, for the site's owner
    next_try: float | None  # the earliest time of the next fetch, if it has to wait
    reason: Reason | None  # the page's present verdict, if it has one
    title: str
    target: str  # the page that it redirects to, or is a duplicate of
    is_private: bool


def indexing_statuses(
    catalog: Catalog, index: IndexReader, site: StoredSite, rows: Sequence[PingedPage]
) -> list[IndexingStatus]:
    """Give the state of some rows of a site's ping queue. `index` is that of its collection."""
    with catalog.read() as connection:
        state = _SiteState(connection, site, [row.url for row in rows])
    # Only the index itself can say that a page is searchable. It is asked last, because a flush
    # writes a page before it clears that page's pending row.
    try:
        ids = tuple(page_id(row.url) for row in rows)
        in_index, outage = index.best_ids(TermSet(Field.ID, ids), len(ids)), ""
    except (EngineUnavailable, EngineRefused) as error:
        in_index, outage = {}, str(error)
    return [state.status_of(row, in_index, outage) for row in rows]


class _SiteState:
    """What the catalog holds about a site and some of its pages, at one moment."""

    def __init__(self, connection: Connection, site: StoredSite, urls: list[str]) -> None:
        self._site, self._now = site, time.time()
        self._pages = pages.find(connection, site.id, urls)
        self._rules = access_rules(connection, site.id)
        self._job = jobs.get(connection, site.id, JobKind.PINGS)
        held = staged_changes.held_with_causes(connection, site.id, urls)
        self._held = {change.url: change for change in held}
        collection = site.settings.collection
        self._pending = {
            id: pending.refusal(connection, collection, id)
            for id in pending.among(connection, collection, map(page_id, urls))
        }

    def status_of(self, row: PingedPage, in_index: Container[str], outage: str) -> IndexingStatus:
        page, next_try = self._pages.get(row.url), None
        reason = page.reason if page else _reason_without_record(row)
        if row.job:
            state, detail = IndexingState.FETCHING, ""
            if self._now - row.fetched_at > USUAL_SECONDS:
                state, detail = IndexingState.DELAYED, _SLOW_FETCH
        elif row.due_at is not None:
            due_at = max(row.due_at, self._site.not_before)
            state, detail = self._in_queue(row, due_at)
            next_try = due_at if due_at > self._now else None
        elif change := self._held.get(row.url):
            state, detail = IndexingState.HELD, f"{change.evidence} {change.why_held}".strip()
        elif row.skipped:
            state, detail = IndexingState.SKIPPED, row.skipped
        elif failure := _failure(row, page):
            state, detail = IndexingState.FAILED, failure
        elif page and page.reason is Reason.INDEXED:
            state, detail = self._in_catalog(row, page.id in in_index, outage)
        else:
            state, detail = IndexingState.LEFT_OUT, page.evidence if page else row.evidence
        if state in (IndexingState.RETRYING, IndexingState.FAILED) and reason is Reason.INDEXED:
            detail = f"{detail} {_OLD_COPY}"
        return IndexingStatus(
            site_id=row.site_id,
            url=row.url,
            source=row.source,
            requested_at=row.pinged_at,
            state=state,
            detail=detail,
            next_try=next_try,
            reason=reason,
            title=page.title if page else "",
            target=page.target if page else "",
            is_private=bool(page and page.eligible and self._rules.of(page).audience),
        )

    def _in_queue(self, row: PingedPage, due_at: float) -> tuple[IndexingState, str]:
        if self._site.not_before > self._now:
            return IndexingState.DELAYED, _RETRY_AFTER
        if row.tries:
            return IndexingState.RETRYING, row.evidence
        if self._job.problems:
            return IndexingState.DELAYED, message_of(self._job.problems)
        if self._now - due_at > USUAL_SECONDS:
            return IndexingState.DELAYED, _NOT_SENT
        if due_at > self._now:
            return IndexingState.QUEUED, "It was fetched a short while ago, so this fetch waits."
        return IndexingState.QUEUED, ""

    def _in_catalog(
        self, row: PingedPage, is_in_index: bool, outage: str
    ) -> tuple[IndexingState, str]:
        """Give the state of a page that the catalog says is indexed."""
        id = page_id(row.url)
        if is_in_index and id not in self._pending:
            return IndexingState.INDEXED, ""
        fault = outage or self._pending.get(id) or ""
        if fault or self._now - row.fetched_at > USUAL_SECONDS:
            return IndexingState.DELAYED, f"{_NOT_FLUSHED} {fault}".strip()
        return IndexingState.SENDING, ""


def _reason_without_record(row: PingedPage) -> Reason | None:
    """A page whose record has been deleted keeps its last verdict, but is certainly not indexed."""
    return None if row.reason in ("", Reason.INDEXED) else Reason(row.reason)


def _failure(row: PingedPage, page: PageRecord | None) -> str:
    if page:
        return page.failure
    return row.evidence if row.reason == Reason.FETCH_FAILED else ""
