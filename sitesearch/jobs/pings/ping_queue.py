"""Queueing the pages that visitors' pings report, or that a site or its owner asks for."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from urllib.parse import unquote_plus

from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog, Connection, batches
from sitesearch.catalog.scheduling import arrivals, pings
from sitesearch.catalog.scheduling.pings import INDEXNOW, OWNER, PING, PingedPage
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages
from sitesearch.extract.sniff import is_unsupported_url
from sitesearch.jobs.pings.refetch import FIRST_PAUSE, Ping, fetch_at, why_skipped
from sitesearch.model.document import page_id
from sitesearch.model.errors import ErrorCode, SitesearchError
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy import responses
from sitesearch.policy.tokens import path_has_token
from sitesearch.policy.traps import Traps
from sitesearch.policy.url_filter import UrlFilter

# The most pages that may wait in one site's queue because of pings. Pages that are already indexed
# may fill only half of it, which keeps room for new ones.
MAX_PINGED = 1000
MAX_REQUESTED = 30_000  # the same limit for IndexNow, and for the owner's requests
TRAP_RESET_INTERVAL = 3600.0

BUSY = Verdict(Action.SKIP, Reason.LIMIT, "Too many new addresses of this site are being pinged.")
_NOINDEX = Verdict(Action.SKIP, Reason.NOINDEX, "The page asks not to be indexed.")
_SECRET = Verdict(
    Action.SKIP, Reason.NOT_LINKED, "No crawl has met the address, and it may be a secret link."
)
_QUEUE_FULL = "Too many of the site's pages were waiting. A later view has it fetched."
_SITE_REMOVED = Verdict(Action.SKIP, Reason.OFF_SITE, "Its site has been removed.")


class QueueFull(SitesearchError):
    """Too many pages of a site are queued. Trying again later will work."""

    code = ErrorCode.QUEUE_FULL


class PingQueue:
    """Checks the pings of one site and queues their pages.

    Only one thread at a time may call `record`.
    """

    def __init__(self, catalog: Catalog, site: StoredSite) -> None:
        self.site, self._catalog = site, catalog
        self._traps, self._traps_since = Traps(site.settings), 0.0

    def record(
        self, batch: Sequence[Ping], may_add: Callable[[int], bool], now: float
    ) -> list[Verdict | None]:
        """Record a batch of pings. Returns, for each, the verdict that refused it or None.

        `may_add` is called with the position of each ping that names a new URL. If it returns
        False, that ping is refused as BUSY.
        """
        if now - self._traps_since > TRAP_RESET_INTERVAL:
            self._traps, self._traps_since = Traps(self.site.settings), now
        site_id, refusals = self.site.id, []
        with self._catalog.write() as connection:
            if not sites.lock_row(connection, site_id):
                return [_SITE_REMOVED] * len(batch)
            batch, records = self._resolve_urls(connection, batch)
            rows = pings.find(connection, site_id, {ping.url for ping in batch})
            stored_count = len(rows)
            capacity = _Capacity(connection, site_id)
            for position, ping in enumerate(batch):
                page, row = records.get(ping.url), rows.get(ping.url)
                refusal = None if page else _check_unknown(ping)
                if not (refusal or page or row or (may_add(position) and capacity.left > 0)):
                    refusal = BUSY
                if not refusal:
                    refusal = self._check_url(ping.url, page, is_new=not (page or row))
                    row = row or PingedPage(site_id=site_id, url=ping.url)
                    rows[ping.url] = _apply_ping(row, page, ping, refusal, capacity, now)
                refusals.append(refusal)
            pings.save(connection, list(rows.values()))
            if any(refusal is not BUSY for refusal in refusals):
                arrivals.note_accepted(
                    connection, self.site.settings.collection, site_id, PING, now
                )
            if len(rows) > stored_count:
                pings.trim_history(connection, site_id)
        return refusals

    @cached_property
    def _url_filter(self) -> UrlFilter:
        return UrlFilter(self.site.settings, self.site.scope)

    def _resolve_urls(
        self, connection: Connection, batch: Sequence[Ping]
    ) -> tuple[list[Ping], dict[str, PageRecord]]:
        """Give each ping the URL that may be stored, and return the page records by URL too.

        A query is kept whole only if that URL has a page record. Otherwise only the site's
        `ping_parameters` are kept, and the rest is never stored.
        """
        given = [upgrade_to_https(self.site, ping.url) for ping in batch]
        bare = [self._without_query(url) for url in given]
        ids = {*map(page_id, given + bare), *(ping.full_id for ping in batch)}
        by_id = {page.id: page for page in pages.with_ids(connection, self.site.id, ids)}
        resolved = []
        for ping, url, short in zip(batch, given, bare, strict=True):
            if exact := by_id.get(ping.full_id):
                resolved.append(replace(ping, url=exact.url, trimmed=False))
            elif page_id(url) in by_id or url == short:
                resolved.append(replace(ping, url=url))
            else:
                resolved.append(replace(ping, url=short, trimmed=True))
        return resolved, {page.url: page for page in by_id.values()}

    def _without_query(self, url: str) -> str:
        path, _, query = url.partition("?")
        listed = self.site.settings.ping_parameters
        kept = [part for part in query.split("&") if unquote_plus(part.partition("=")[0]) in listed]
        return f"{path}?{'&'.join(kept)}" if kept else path

    def _check_url(self, url: str, page: PageRecord | None, *, is_new: bool) -> Verdict | None:
        """Return the verdict that rules a URL out, if any.

        robots.txt is not checked here, because the crawler reads it afresh.
        """
        traps = self._traps if is_new else Traps(self.site.settings)
        if verdict := self._url_filter.check_site(url) or traps.check_length(url):
            return verdict
        if is_unsupported_url(url):
            return responses.unsupported("not a page, judging by its name")
        if page and page.reason is Reason.TRAP:
            return Verdict(Action.SKIP, page.reason, page.evidence)
        return None if page else traps.check(url, 0)


def request_pages(
    catalog: Catalog, site: StoredSite, urls: Iterable[str], source: str = OWNER
) -> None:
    """Queue pages that IndexNow or the owner has named. Their queries are kept."""
    wanted = list(dict.fromkeys(upgrade_to_https(site, url) for url in urls))
    with catalog.read() as connection:
        if pings.queue_length(connection, site.id, source) + len(wanted) > MAX_REQUESTED:
            raise QueueFull(f"Too many pages of {site.scope.root} are waiting. Try again later.")
    for batch in batches(wanted):
        now = time.time()
        with catalog.write() as connection:
            if not sites.lock_row(connection, site.id):
                return
            rows = pings.find(connection, site.id, batch)
            discovered = set(pages.existing(connection, site.id, batch))
            asked = (rows.get(url) or PingedPage(site_id=site.id, url=url) for url in batch)
            changed = [
                replace(
                    row,
                    source=source,
                    pinged_at=now,
                    due_at=max(now, row.fetched_at + FIRST_PAUSE),
                    tries=0,
                    skipped="",
                    undiscovered=source != OWNER and row.url not in discovered,
                )
                for row in asked
            ]
            pings.save(connection, changed)
            if source == INDEXNOW:
                arrivals.note_accepted(connection, site.settings.collection, site.id, source, now)


def upgrade_to_https(site: StoredSite, url: str) -> str:
    """Upgrade an http URL to https if the site uses https.

    Otherwise anyone could send a ping that moves a page to its http twin, which deduplication
    prefers for being shorter.
    """
    return url if site.scope.trusts(url) else url.replace("http:", "https:", 1)


class _Capacity:
    """The free places in a site's queue. They are counted only if a ping needs one."""

    def __init__(self, connection: Connection, site_id: int) -> None:
        self._connection, self._site_id = connection, site_id

    @cached_property
    def left(self) -> int:
        return MAX_PINGED - pings.queue_length(self._connection, self._site_id, PING)

    def reserve(self, *, for_new_page: bool) -> bool:
        if taken := self.left > (0 if for_new_page else MAX_PINGED // 2):
            self.left -= 1
        return taken


def _check_unknown(ping: Ping) -> Verdict | None:
    """Return the verdict that refuses a page which no crawl has met. Its URL is then not stored."""
    if ping.noindex:
        return _NOINDEX
    return _SECRET if path_has_token(ping.url) else None


def _apply_ping(
    row: PingedPage,
    page: PageRecord | None,
    ping: Ping,
    refusal: Verdict | None,
    capacity: _Capacity,
    now: float,
) -> PingedPage:
    """Return a pinged page's row after one more ping, queued if that is reason to fetch it."""
    row = replace(row, pinged_at=now, views=min(row.views + 1, 1_000_000), skipped="")
    if row.due_at is None and not row.job:
        row = replace(row, source=PING)
    if refusal:
        return replace(row, reason=refusal.reason.value, evidence=refusal.evidence)
    signature = row.signature if ping.trimmed else ping.signature or row.signature
    if row.due_at is not None:  # it is already queued, and that fetch will see this version too
        return replace(row, signature=signature)
    if page and not row.job:
        row = replace(row, reason=page.reason.value, evidence=page.evidence)
    due_at = fetch_at(row, page, ping, now)
    if due_at is None or not capacity.reserve(for_new_page=not (page and page.eligible)):
        # It keeps its old signature, so that a later ping still shows the change.
        skipped = _QUEUE_FULL if due_at else why_skipped(ping)
        return row if row.job and not due_at else replace(row, skipped=skipped)
    undiscovered = page is None or (row.undiscovered and bool(row.job))
    return replace(
        row, source=PING, signature=signature, due_at=due_at, tries=0, undiscovered=undiscovered
    )
