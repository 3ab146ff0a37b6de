"""Putting pages in the queue: those that visitors' pings hint at, and those that a site names."""

import time
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from urllib.parse import unquote_plus

from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog, Connection, batches
from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.scheduling.pings import OWNER, PING, PingedPage
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages
from sitesearch.extract.sniff import is_unwanted_address
from sitesearch.jobs.pings.refetch import FIRST_PAUSE, Ping, fetch_at
from sitesearch.model.document import page_id
from sitesearch.model.errors import ErrorCode, SitesearchError
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy import responses
from sitesearch.policy.traps import Traps
from sitesearch.policy.url_filter import UrlFilter

# For each site. Checks of known pages fill only half, which keeps room for new ones.
MAX_PINGED = 1000
MAX_NAMED = 30_000
TRAP_MEMORY = 3600.0

BUSY = Verdict(Action.SKIP, Reason.LIMIT, "Too many new addresses of this site are being pinged.")
_UNWANTED = Verdict(Action.SKIP, Reason.NOINDEX, "The page asks not to be indexed.")
_REMOVED = Verdict(Action.SKIP, Reason.OFF_SITE, "Its site has been removed.")


class QueueFull(SitesearchError):
    """Trying later will work."""

    code = ErrorCode.QUEUE_FULL


class PingQueue:
    """The pings of one site. Only one thread at a time may `record`."""

    def __init__(self, catalog: Catalog, site: StoredSite) -> None:
        self.site, self._catalog = site, catalog
        self._traps, self._traps_since = Traps(site.settings), 0.0

    def record(
        self, hints: Sequence[Ping], may_add: Callable[[int], bool], now: float
    ) -> list[Verdict | None]:
        """For each hint, why it was refused. `may_add` is asked, by position, of a new address."""
        if now - self._traps_since > TRAP_MEMORY:
            self._traps, self._traps_since = Traps(self.site.settings), now
        site_id, refusals = self.site.id, []
        with self._catalog.write() as connection:
            if not sites.lock_row(connection, site_id):
                return [_REMOVED] * len(hints)
            hints, known = self._identify(connection, hints)
            rows = pings.find(connection, site_id, {hint.url for hint in hints})
            remembered = len(rows)
            room = _Room(connection, site_id)
            for at, hint in enumerate(hints):
                page, row = known.get(hint.url), rows.get(hint.url)
                refusal = _UNWANTED if hint.noindex and not page else None
                if not (refusal or page or row or (may_add(at) and room.left > 0)):
                    refusal = BUSY
                if not refusal:
                    refusal = self._judge(hint.url, page, is_new=not (page or row))
                    row = row or PingedPage(site_id=site_id, url=hint.url)
                    rows[hint.url] = _viewed(row, page, hint, refusal, room, now)
                refusals.append(refusal)
            pings.save(connection, list(rows.values()))
            if len(rows) > remembered:
                pings.forget_oldest(connection, site_id)
        return refusals

    @cached_property
    def _gate(self) -> UrlFilter:
        return UrlFilter(self.site.settings, self.site.scope)

    def _identify(
        self, connection: Connection, hints: Sequence[Ping]
    ) -> tuple[list[Ping], dict[str, PageRecord]]:
        """Give each hint the address that may be kept. Any other query ends here."""
        given = [secured(self.site, hint.url) for hint in hints]
        bare = [self._without_query(url) for url in given]
        ids = {*map(page_id, given + bare), *(hint.full_id for hint in hints)}
        by_id = {page.id: page for page in pages.with_ids(connection, self.site.id, ids)}
        identified = []
        for hint, url, short in zip(hints, given, bare, strict=True):
            if exact := by_id.get(hint.full_id):
                identified.append(replace(hint, url=exact.url, trimmed=False))
            elif page_id(url) in by_id or url == short:
                identified.append(replace(hint, url=url))
            else:
                identified.append(replace(hint, url=short, trimmed=True))
        return identified, {page.url: page for page in by_id.values()}

    def _without_query(self, url: str) -> str:
        path, _, query = url.partition("?")
        listed = self.site.settings.ping_parameters
        kept = [part for part in query.split("&") if unquote_plus(part.partition("=")[0]) in listed]
        return f"{path}?{'&'.join(kept)}" if kept else path

    def _judge(self, url: str, page: PageRecord | None, *, is_new: bool) -> Verdict | None:
        """robots.txt is left to the crawler, which reads it afresh."""
        traps = self._traps if is_new else Traps(self.site.settings)
        if verdict := self._gate.check_site(url) or traps.check_length(url):
            return verdict
        if is_unwanted_address(url):
            return responses.unsupported("not a page, judging by its name")
        if page and page.reason is Reason.TRAP:
            return Verdict(Action.SKIP, page.reason, page.evidence)
        return None if page else traps.check(url, 0)


def request_pages(
    catalog: Catalog, site: StoredSite, urls: Iterable[str], source: str = OWNER
) -> None:
    """Queue pages of a site on its own or its owner's word, queries and all."""
    wanted = list(dict.fromkeys(secured(site, url) for url in urls))
    with catalog.read() as connection:
        if pings.queue_length(connection, site.id, source) + len(wanted) > MAX_NAMED:
            raise QueueFull(f"Too many pages of {site.scope.root} are waiting. Try again later.")
    for batch in batches(wanted):
        now = time.time()
        with catalog.write() as connection:
            if not sites.lock_row(connection, site.id):
                return
            rows = pings.find(connection, site.id, batch)
            met = set(pages.existing(connection, site.id, batch))
            asked = (rows.get(url) or PingedPage(site_id=site.id, url=url) for url in batch)
            changed = [
                replace(
                    row,
                    source=source,
                    pinged_at=now,
                    due_at=max(now, row.fetched_at + FIRST_PAUSE),
                    tries=0,
                    undiscovered=source != OWNER and row.url not in met,
                )
                for row in asked
            ]
            pings.save(connection, changed)


def secured(site: StoredSite, url: str) -> str:
    """A stranger must not move a page of an https site to its shorter http twin."""
    return url if site.scope.trusts(url) else url.replace("http:", "https:", 1)


class _Room:
    """The places left in a site's queue, counted only if a ping needs one."""

    def __init__(self, connection: Connection, site_id: int) -> None:
        self._connection, self._site_id = connection, site_id

    @cached_property
    def left(self) -> int:
        return MAX_PINGED - pings.queue_length(self._connection, self._site_id, PING)

    def take(self, *, for_new_page: bool) -> bool:
        if taken := self.left > (0 if for_new_page else MAX_PINGED // 2):
            self.left -= 1
        return taken


def _viewed(
    row: PingedPage,
    page: PageRecord | None,
    hint: Ping,
    refusal: Verdict | None,
    room: _Room,
    now: float,
) -> PingedPage:
    row = replace(row, pinged_at=now, views=min(row.views + 1, 1_000_000))
    if refusal:
        return replace(row, reason=refusal.reason.value, evidence=refusal.evidence)
    signature = row.signature if hint.trimmed else hint.signature or row.signature
    if row.due_at is not None:  # the fetch that is coming will see this version too
        return replace(row, signature=signature)
    if page and not row.job:
        row = replace(row, source=PING, reason=page.reason.value, evidence=page.evidence)
    due_at = fetch_at(row, page, hint, now)
    if due_at is None or not room.take(for_new_page=not (page and page.eligible)):
        return row  # with its old signature, so that a later ping still shows the change
    undiscovered = page is None or (row.undiscovered and bool(row.job))
    return replace(
        row, source=PING, signature=signature, due_at=due_at, tries=0, undiscovered=undiscovered
    )
