"""The URLs that are yet to be fetched. Each is judged once, before any request is built."""

from collections import Counter, deque
from collections.abc import Mapping, Sequence

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import contents, pages
from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.frontier.queue import EntryQueue
from sitesearch.crawl.pipelines.buffer import ResultBuffer
from sitesearch.crawl.result import RunResult
from sitesearch.crawl.workers.tesseract import ocr_setup
from sitesearch.extract.packing import unpack_parse_data
from sitesearch.extract.sniff import is_unsupported_url
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy import responses
from sitesearch.policy.fetch_order import Priority
from sitesearch.policy.traps import Traps
from sitesearch.policy.url_filter import UrlFilter

LOOKUP_BATCH = 200
# Past max_pages, this many URLs get a row of their own in the catalog. The rest are only counted.
MAX_LIMIT_ROWS = 10_000
_ASSET = responses.unsupported("an image, archive, script or the like, judging by its name")
_STATS = {Reason.OFF_SITE: "offsite/filtered", Reason.ROBOTS_TXT: "robotstxt/forbidden"}


class Frontier:
    """A queue of URLs, with the set of those that the run has seen."""

    def __init__(
        self,
        catalog: Catalog,
        site: StoredSite,
        url_filter: UrlFilter,
        buffer: ResultBuffer,
        result: RunResult,
        *,
        extraction_hash: str,
        full: bool,
        depth_limit: int,
    ) -> None:
        self._catalog, self._site, self._url_filter = catalog, site, url_filter
        self._buffer, self._counts, self._halted = buffer, result.counts, result.halted
        self._extraction_hash, self.depth_limit = extraction_hash, depth_limit
        self.traps = Traps(site.settings)
        self.stats: Counter[str] = Counter()  # by the names of Scrapy's stats
        # Hashes take a third of the memory of URLs, and are salted anew for each process.
        self._seen: set[int] = set()
        self._trapped: set[int] = set()
        self._too_deep: set[int] = set()
        self._over_limit: set[int] = set()
        self._is_winding_down = False
        self.is_cut_short = False  # `wind_down` has kept a URL from being fetched
        self._queue = EntryQueue()
        self._looked_up: set[FrontierEntry] = set()  # those at its head have their catalog record
        self._ready: deque[FrontierEntry] = deque()  # these go before the whole queue
        with catalog.read() as connection:
            self._consults_catalog = pages.any_for(connection, site.id) and not buffer.dry_run
            adds_to_site = self._consults_catalog and not full
            indexed = pages.count_crawled(connection, site.id) if adds_to_site else 0
        self._requests_left = site.settings.max_pages
        # A run of some pages must not take the site past its limit either.
        self._room = site.settings.max_pages - indexed

    def __len__(self) -> int:
        return len(self._queue) + len(self._ready)

    @property
    def has_work(self) -> bool:
        return not self._halted.is_set() and len(self) > 0

    def unseen(self, urls: Sequence[str]) -> list[str]:
        seen = self._seen
        fresh = [url for url in urls if hash(url) not in seen]
        self.stats["dupefilter/filtered"] += len(urls) - len(fresh)
        return fresh

    def has_dealt_with(self, url: str) -> bool:
        """Whether the run has met the URL, other than as a trap or past max_pages."""
        key = hash(url)
        return key in self._seen and key not in self._trapped and key not in self._over_limit

    def add_link(self, entry: FrontierEntry) -> None:
        """Queue a link's target, unless it was seen, is not allowed, is a trap or lies too deep."""
        if hash(entry.url) in self._seen:
            self.stats["dupefilter/filtered"] += 1
        elif self._is_within_depth(entry):
            self._seen.add(hash(entry.url))
            self._admit(entry, is_link=True)

    def add_seed(self, entry: FrontierEntry) -> bool:
        """Queue a URL that a sitemap, a feed, the catalog or the owner names. It is never a trap.

        Returns False when max_pages leaves no room for it.
        """
        # Following a trapped page's links would dig further into the trap at each crawl.
        entry.follow = bool(entry.found_on) or hash(entry.url) not in self._trapped
        over_limit, actions = self._counts.over_limit, self._url_filter.actions
        if actions and entry.found_on and actions.note_listed(entry.url):
            self._seen.discard(hash(entry.url))
        if self.mark_seen(entry.url):
            self._admit(entry, is_link=False)
        return over_limit == self._counts.over_limit

    def add_stored(self, entry: FrontierEntry) -> None:
        """Queue a page whose content is stored, unless the run has fetched it.

        max_pages does not apply, or a page that has gone would stay in the index.
        """
        key = hash(entry.url)
        if key in self._over_limit:
            self._seen.discard(key)
            self._counts.over_limit -= 1
        left, self._requests_left = self._requests_left, 1
        self.add_seed(entry)
        self._requests_left = left

    def add_again(self, entry: FrontierEntry) -> None:
        """Queue a URL although it may have been seen, in place of a plain link that still waits."""
        if self._is_within_depth(entry) and self._admit(entry, is_link=False) and entry.store:
            self.mark_seen(entry.url)
            self._queue.discard(entry.url)

    def promote(self, priorities: Mapping[str, Priority]) -> None:
        """Move forward those of these URLs that wait, which a sitemap or a feed has listed."""
        if not self._consults_catalog:  # in a first crawl, every page is new
            return
        for url, priority in priorities.items():
            if entry := self._queue.promote(url, priority):
                # It has a seed's depth, as its links must not lie deeper for being found earlier.
                entry.depth = min(entry.depth, 1)

    def add_first(self, entry: FrontierEntry) -> None:
        """Fetch this next, with no checks here: the start page, or where a redirect leads."""
        self._requests_left -= entry.is_start and entry.store and not entry.via
        self._look_up([entry])
        self._ready.appendleft(entry)

    def add_unchecked(self, entries: list[FrontierEntry]) -> None:
        """Fetch a batch of pages although they may have been seen, and whatever the limits."""
        self._look_up(entries)
        self._ready.extend(entries)

    def wind_down(self) -> None:
        """Give up the URLs that wait, and admit no others. Redirects are still followed."""
        self._is_winding_down = True
        waiting = len(self)
        self._queue = EntryQueue()
        self._ready = deque(entry for entry in self._ready if entry.via or entry.is_start)
        self.is_cut_short |= len(self) < waiting

    def mark_seen(self, url: str) -> bool:
        """Note that the run has met a URL. False if it already had, other than as a trap."""
        key = hash(url)
        fresh = key not in self._seen or key in self._trapped
        self._seen.add(key)
        self._trapped.discard(key)
        return fresh

    def pop(self) -> FrontierEntry | None:
        self._counts.queued = len(self)
        if self._halted.is_set():
            return None
        return self._ready.popleft() if self._ready else self._pop_queued()

    def close(self) -> None:
        """Forget the run's URLs, so that postprocessing and the last flush can use their memory."""
        self._queue, self.traps = EntryQueue(), Traps(self._site.settings)
        self._seen.clear()
        self._trapped.clear()

    def _is_within_depth(self, entry: FrontierEntry) -> bool:
        """A URL that lies too deep is not marked as seen, since a shorter way may lead to it."""
        if not 0 < self.depth_limit < entry.depth:
            return True
        if hash(entry.url) not in self._too_deep and hash(entry.url) not in self._seen:
            self._too_deep.add(hash(entry.url))
            self.stats["depth/request_ignored_count"] += 1
            evidence = f"It lies more links from the start than DEPTH_LIMIT, {self.depth_limit}."
            too_deep = Verdict(Action.SKIP, Reason.LIMIT, evidence)
            self._reject(entry, self._url_filter.check_site(entry.url) or too_deep)
        return False

    def _admit(self, entry: FrontierEntry, *, is_link: bool) -> bool:
        url, url_filter = entry.url, self._url_filter
        if verdict := (
            url_filter.check_site(url)
            or url_filter.check_robots(url)
            or self.traps.check_length(url)
            or (_ASSET if entry.request is None and is_unsupported_url(url) else None)
        ):
            self._reject(entry, verdict)
        elif self._is_winding_down:
            self.is_cut_short = True
        elif self._requests_left <= 0 or self._halted.is_set():
            self._reject_over_limit(entry)
        elif is_link and (verdict := self.traps.check(url, entry.chain)):
            self._reject(entry, verdict)
        else:
            self._requests_left -= 1
            self._queue.append(entry)
            return True
        return False

    def _reject_over_limit(self, entry: FrontierEntry) -> None:
        if self._halted.is_set():
            return
        self._counts.over_limit += 1
        if self._counts.over_limit > MAX_LIMIT_ROWS:
            self._seen.discard(hash(entry.url))  # or a huge sitemap would fill the memory
            return
        self._over_limit.add(hash(entry.url))
        evidence = f"The site had reached max_pages, {self._site.settings.max_pages}."
        self._reject(entry, Verdict(Action.SKIP, Reason.LIMIT, evidence))

    def _reject(self, entry: FrontierEntry, verdict: Verdict) -> None:
        if verdict.reason is Reason.TRAP:
            self._trapped.add(hash(entry.url))
        if name := _STATS.get(verdict.reason):
            self.stats[name] += 1
        if entry.store and not self._halted.is_set():
            self._buffer.add_unfetched(entry.set_result(verdict))

    def _pop_queued(self) -> FrontierEntry | None:
        while (entry := self._queue.pop()) and self._consults_catalog:
            if entry not in self._looked_up:
                batch = [entry, *self._queue.peek(LOOKUP_BATCH)]
                self._look_up(batch)
                self._looked_up = set(batch)
            self._looked_up.remove(entry)
            is_new = entry.record is None or not entry.record.eligible
            self._room -= is_new
            if not is_new or self._room >= 0:
                break
            self._reject_over_limit(entry)
        return entry

    def _look_up(self, entries: list[FrontierEntry]) -> None:
        """Give the entries what the catalog knows of their pages."""
        if not self._consults_catalog:
            return
        with self._catalog.read() as connection:
            urls = (entry.url for entry in entries)
            found = contents.records_with_parse_data(connection, self._site.id, urls)
        for entry in entries:
            entry.record, packed = found.get(entry.url, (None, None))
            entry.stored_parse_data = None
            # A callback of the user's own may edit the item, so it must be given one every time.
            if not (entry.record and packed) or (entry.request and entry.request.callback):
                continue
            if entry.record.extraction_hash == self._extraction_hash:
                stored = unpack_parse_data(packed)
                if not stored.ocr_setup or stored.ocr_setup == ocr_setup(self._site.settings):
                    entry.stored_parse_data = stored
