"""The addresses that are yet to be fetched. Each is judged once, before any request is built."""

from collections import deque
from collections.abc import Iterable

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import contents, pages
from sitesearch.crawl.recorder import Recorder
from sitesearch.crawl.visit import Lead
from sitesearch.extract.packing import extraction_hash, unpack_parse_data
from sitesearch.extract.sniff import is_unwanted_address
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy import responses
from sitesearch.policy.traps import Traps
from sitesearch.policy.url_filter import UrlFilter

LOOKUP_BATCH = 200
# Past max_pages, this many addresses get a row of their own. The rest are only counted.
MAX_LIMIT_ROWS = 10_000
_ASSET = responses.unsupported("an image, archive, script or the like, judging by its name")


class Frontier:
    def __init__(
        self, catalog: Catalog, site: StoredSite, gate: UrlFilter, recorder: Recorder, *, full: bool
    ) -> None:
        self._catalog, self._site, self._gate, self._recorder = catalog, site, gate, recorder
        self._tally = recorder.ledger.counts
        self._extraction_hash = extraction_hash(site.settings)
        self.traps = Traps(site.settings)
        # Hashes take a third of the memory of addresses, and are salted anew for each process.
        self._met: set[int] = set()
        self._trapped: set[int] = set()
        self._queue: deque[tuple[str, str, float, bool]] = deque()
        self._ready: deque[Lead] = deque()
        self._closed = False
        with catalog.read() as connection:
            stored = pages.count_by_reason(connection, site.id)
        self._consults_catalog = bool(stored) and not recorder.rehearsal
        self._requests_left = site.settings.max_pages
        # A run of some pages must not take the site past its limit either.
        self._room = site.settings.max_pages - (0 if full else stored.get(Reason.INDEXED, 0))

    def __len__(self) -> int:
        return len(self._queue) + len(self._ready)

    def unmet(self, urls: Iterable[str]) -> list[str]:
        met = self._met
        return [url for url in urls if hash(url) not in met]

    def offer(self, url: str, found_on: str = "", chain: float | None = None) -> bool:
        """Queue an address if it is admitted. Returns False when the limit has no room for it.

        A link has a `chain`, and may be a trap. What a sitemap or the owner names is not.
        """
        # Following a trapped page's links would dig further into the trap at each crawl.
        follow = bool(found_on) or hash(url) not in self._trapped
        over_limit = self._tally.over_limit
        if self.admit(url, found_on, chain):
            self._queue.append((url, found_on, chain or 0, follow))
        return over_limit == self._tally.over_limit

    def admit(self, url: str, found_on: str, chain: float | None = None) -> bool:
        """Whether an address is new and allowed. If it is refused, that verdict is recorded."""
        if (chain is not None and hash(url) in self._met) or not self.claim(url):
            return False
        if verdict := self._judge(url, chain):
            if verdict.reason is Reason.TRAP:
                self._trapped.add(hash(url))
            self._refuse(url, verdict, found_on)
            return False
        self._requests_left -= 1
        return True

    def claim(self, url: str) -> bool:
        """Mark an address as met. False if it already was, other than as a trap."""
        key = hash(url)
        fresh = key not in self._met or key in self._trapped
        self._met.add(key)
        self._trapped.discard(key)
        return fresh

    def lead_with(self, lead: Lead) -> None:
        """Fetch this next, whatever was met: the start page, or where a redirect leads."""
        self._requests_left -= bool(lead.start) and lead.record and not lead.via
        self._look_up([lead])
        self._ready.appendleft(lead)

    def take(self) -> Lead | None:
        while self._queue and not self._ready:
            self._prepare_batch()
        self._tally.queued = len(self)
        return self._ready.popleft() if self._ready and not self._closed else None

    def close(self) -> None:
        self._closed = True
        self._queue.clear()

    @property
    def has_work(self) -> bool:
        return not self._closed and len(self) > 0

    def _judge(self, url: str, chain: float | None) -> Verdict | None:
        return (
            self._gate.check_site(url)
            or self._gate.check_robots(url)
            or self.traps.check_length(url)
            or (_ASSET if is_unwanted_address(url) else None)
            or (self._limit() if self._requests_left <= 0 or self._closed else None)
            or (self.traps.check(url, chain) if chain is not None else None)
        )

    def _limit(self) -> Verdict:
        limit = self._site.settings.max_pages
        return Verdict(Action.SKIP, Reason.LIMIT, f"The site had reached max_pages, {limit}.")

    def _refuse(self, url: str, verdict: Verdict, found_on: str) -> None:
        if self._closed or (verdict.reason is Reason.OFF_SITE and found_on):
            return
        if verdict.reason is Reason.LIMIT:
            self._tally.over_limit += 1
            if self._tally.over_limit > MAX_LIMIT_ROWS:
                self._met.discard(hash(url))  # or a huge sitemap would fill the memory
                return
        self._recorder.refuse(url, verdict, found_on)

    def _prepare_batch(self) -> None:
        count = min(len(self._queue), LOOKUP_BATCH)
        leads = [Lead(*self._queue.popleft()) for _ in range(count)]
        self._look_up(leads)
        for lead in leads:
            is_new = lead.known is None or not lead.known.eligible
            self._room -= is_new
            if is_new and self._room < 0 and self._consults_catalog:
                self._refuse(lead.url, self._limit(), lead.found_on)
            else:
                self._ready.append(lead)

    def _look_up(self, leads: list[Lead]) -> None:
        if not self._consults_catalog:
            return
        with self._catalog.read() as connection:
            urls = (lead.url for lead in leads)
            found = contents.records_with_parse_data(connection, self._site.id, urls)
        for lead in leads:
            lead.known, parse_data = found.get(lead.url, (None, None))
            if lead.known and parse_data and lead.known.extraction_hash == self._extraction_hash:
                lead.parse_data = unpack_parse_data(parse_data)
