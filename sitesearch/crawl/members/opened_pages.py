"""The pages that are known to need the credentials, and what it means when they stay closed."""

import asyncio
from collections.abc import Iterable
from itertools import islice

from scrapy.crawler import Crawler

from sitesearch.catalog.access import check_pages
from sitesearch.catalog.urls import contents, pages
from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import Identity
from sitesearch.crawl.members.side_fetch import SideFetcher
from sitesearch.extract.packing import unpack_parse_data
from sitesearch.model.fetch import FetchResult, PageRecord
from sitesearch.policy import privacy, sessions

_MAX_KEPT, _MAX_STORED = 4, 5
_MAX_FURTHER_SAMPLES = 16  # in a run, once one page is known


class OpenedPages(Component):
    """They are the stored private pages, and a few that this run and earlier ones have noted.

    The latter serve where `access` is not "auto", and no stored page is known to be private.
    """

    def __init__(self, crawler: Crawler, fetcher: SideFetcher) -> None:
        super().__init__(crawler)
        self._fetcher, self._samples = fetcher, 0
        catalog, site = self.context.catalog, self.context.site
        self._saved = check_pages.load(catalog, site.scope)
        saved = self._saved or {}
        with catalog.read() as connection:
            self._stored = pages.sample_private(connection, site.id, _MAX_STORED)
            records = pages.find(connection, site.id, saved)
        # Each of these two has `sessions.summary` of what visitors get, by URL.
        self._earlier = {url: saved[url] for url, record in records.items() if record.eligible}
        self.seen: dict[str, str] = {}  # in this run
        # The pages that have been lost since the credentials last worked, each with whether a
        # change to that page alone would explain it.
        self.lost: dict[str, bool] = {}
        self._now_public: set[str] = set()

    @property
    def urls(self) -> list[str]:
        return list(dict.fromkeys((*self.seen, *self._earlier, *self._stored)))

    @property
    def is_unknown(self) -> bool:
        """Whether no page is known, and no full crawl has shown that there is none."""
        return not self.urls and self._saved != {}

    @property
    def proof_of_refusal(self) -> str:
        """A lost page's URL, unless all that is lost is one page which may have been deleted."""
        return next((url for url, is_gone in self.lost.items() if len(self.lost) > is_gone), "")

    def note_private(self, result: FetchResult) -> None:
        """Note a page that the crawl's own comparison has found to be private."""
        comparison = result.parse_data and result.parse_data.comparison
        if comparison and len(self.seen) < _MAX_KEPT:
            theirs = comparison.anonymous_text_hash or comparison.private_reason
            self.seen[result.url] = "" if theirs == sessions.summary(result) else theirs

    async def sample(self, result: FetchResult, record: PageRecord | None) -> bool:
        """Whether a page that the crawl does not compare is found to need the credentials.

        Pages are fetched without those only for as long as too few are known.
        """
        known = {*self.seen, *self._earlier} - {*self.lost}
        if not result.content and (known or self._saved == {}):
            return False
        # What visitors get for a known page may have changed with it.
        if known and result.url not in known:
            if len(known) >= _MAX_KEPT or self._samples >= _MAX_FURTHER_SAMPLES:
                return False
            self._samples += 1
        text = result.content or record
        other = await self._as_visitor(result.url)
        theirs = sessions.summary(other)
        if not text or privacy.is_inconclusive(other) or theirs == text.soft_error_hash:
            return False
        if other.is_indexable and theirs != sessions.summary(await self._as_visitor(result.url)):
            return False
        self.seen[result.url] = theirs
        return True

    def is_closed(self, answer: FetchResult) -> bool:
        """Whether a noted page now gives the crawler what it gave visitors."""
        theirs = self.seen.get(answer.url) or self._earlier.get(answer.url)
        asks = sessions.asks_to_log_in(answer, self.context.settings)
        return bool(theirs) and (asks or theirs == sessions.summary(answer))

    def note_lost(self, answer: FetchResult) -> None:
        site = self.context.settings
        # A page is not likely to be deleted in the very run that has read it.
        is_recent = answer.url in self.seen and not site.login
        self.lost[answer.url] = sessions.may_be_gone(answer, site) and not is_recent

    def note_search_in_vain(self, answers: Iterable[FetchResult]) -> None:
        """Take the answers that the crawler got where its credentials made no difference."""
        site, by_url = self.context.site, {answer.url: answer for answer in answers}
        with self.context.catalog.read() as connection:
            found = contents.records_with_parse_data(connection, site.id, by_url)
        for url, answer in by_url.items():
            record, packed = found.get(url, (None, None))
            stored = unpack_parse_data(packed) if packed else None
            is_private = record and record.private_reason
            if self.is_closed(answer) or (
                is_private and sessions.has_lost_access(answer, record, stored, site.settings)
            ):
                self.note_lost(answer)
            elif answer.is_indexable:
                self._now_public.add(url)

    async def save(self, *, has_seen_all: bool) -> None:
        """Keep the noted pages for later runs. That there is none is kept if it is certain."""
        noted = (self._earlier | self.seen).items()
        kept = dict(islice((each for each in noted if each[0] not in self._now_public), _MAX_KEPT))
        if kept != self._saved and (kept or has_seen_all) and not self.context.dry_run:
            catalog, scope = self.context.catalog, self.context.site.scope
            await asyncio.to_thread(check_pages.save, catalog, scope, kept)

    async def _as_visitor(self, url: str) -> FetchResult:
        return await self._fetcher.read(await self._fetcher.fetch(url, Identity.LOGGED_OUT))
