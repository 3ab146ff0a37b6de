"""Finds out whether a site's sitemaps or feeds have changed, without parsing them."""

import asyncio
import time

from msgspec.structs import replace
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.crawl.frontier.entry import Purpose
from sitesearch.crawl.seeds.seed_files import SeedFiles
from sitesearch.extract.sniff import root_tag
from sitesearch.model.verdict import Reason, Verdict

LONGEST_RETRY_PAUSE = 6 * 3600.0
_HEAD_SIZE = 4096
_WEB_PAGE = "It is a web page, not a sitemap."


class SeedFileComparison(SeedFiles):
    """Asks for the files that a run would, one at a time, and stops where a run would parse one."""

    def __init__(self, crawler: Crawler, *, retries_at_once: bool) -> None:
        """With `retries_at_once`, any file that has pages left to fetch counts as changed."""
        super().__init__(crawler)
        self._retries_at_once = retries_at_once
        self._one_at_a_time = asyncio.Lock()
        self.has_changed = False
        self.files: list[SeedFile] = []  # those that were asked for
        self.unanswered: set[str] = set()  # the files that timed out or gave a server error
        self._gone: set[str] = set()  # the files that are missing
        self._may_have_moved = False  # one of those was guessed or announced, and not named

    async def compare(self, kind: str) -> None:
        """Set `has_changed` for the site's files of one kind, "sitemap" or "feed"."""
        known = self.known_roots(kind)
        start = self.known.get(self.context.settings.url)
        if start and start.kind == kind:
            await self.read([start.url], kind)
        elif self.context.site.whole_host and not start:  # the start URL redirects to one of them
            await self.read(known, kind, Purpose.FOUND_SEED)
        await (self.read_sitemaps() if kind == "sitemap" else self.read_feeds(known))
        # A run looks for the new address. If it finds none, it fails, and so the polls slow down.
        self.has_changed |= self._may_have_moved and all(file.problem for file in self.files)

    async def _read(self, url: str, kind: str, purpose: Purpose) -> SeedFile:
        known, is_guess = self.known.get(url), kind == "sitemap" and purpose is Purpose.FOUND_SEED
        async with self._one_at_a_time:
            # A guess that came to nothing in the last run is left to the next one.
            if self.has_changed or (is_guess and not known):
                return SeedFile(url, kind, time.time(), problem="It was not asked for.")
            file = await super()._read(url, kind, purpose)
        self.files.append(file)
        self._may_have_moved |= purpose is Purpose.FOUND_SEED and url in self._gone
        # A run records that a file has gone, and looks on the start page for a feed's new address.
        # It could do nothing about one that does not answer, but wait for it in one of few slots.
        is_refused = file.problem and not (is_guess or url in self.unanswered)
        if is_refused and file.problem != (known and known.problem):
            self.has_changed = True
        return file

    def _unread(self, file: SeedFile, verdict: Verdict) -> SeedFile:
        if verdict.reason is Reason.FETCH_FAILED:
            self.unanswered.add(file.url)
        elif verdict.reason is Reason.GONE:
            self._gone.add(file.url)
        return super()._unread(file, verdict)

    def _is_up_to_date(self, known: SeedFile) -> bool:
        """A page that keeps failing starts runs at pauses that double, and not at every poll."""
        if not known.unfinished_since:
            return True
        pause = min(known.checked_at - known.unfinished_since, LONGEST_RETRY_PAUSE)
        return not self._retries_at_once and time.time() < known.checked_at + pause

    async def _parse(self, file: SeedFile, response: Response) -> SeedFile:
        known = self.known.get(file.url)
        if known and file.lists_the_same_as(known) and self._is_up_to_date(known):
            return known  # with its old validators, so that the dates are looked at again
        problem = known.problem if known else ""
        # Some sites answer a missing file with a page, which may differ each time.
        is_page = root_tag(response.body[:_HEAD_SIZE].decode(errors="replace")) == "html"
        if is_page and (problem or file.kind == "sitemap"):
            self._gone.add(file.url)
            return replace(file, problem=problem or _WEB_PAGE)
        self.has_changed = True
        return file
