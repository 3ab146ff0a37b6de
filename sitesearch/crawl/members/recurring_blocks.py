"""Finds the short texts that a site shows its members on many pages that anyone may read."""

import asyncio
from collections import Counter

from scrapy.crawler import Crawler

from sitesearch.crawl.component import Component
from sitesearch.crawl.frontier.entry import Identity
from sitesearch.crawl.members.guest_pages import links_for_member
from sitesearch.crawl.members.side_fetch import MAX_HOPS, SideFetcher
from sitesearch.extract.comparison import Difference, Words
from sitesearch.extract.sniff import ContentKind, is_unsupported_url
from sitesearch.model.page import Template

SAMPLE_SIZE = 8
MIN_PAGES = 3


class RecurringBlocks(Component):
    """Compares the start page and some that it links to, once in a run and only when asked.

    The sample depends on the site alone, so a page is sorted alike in whatever order it is reached.
    """

    def __init__(self, crawler: Crawler, fetcher: SideFetcher) -> None:
        super().__init__(crawler)
        self._fetcher = fetcher
        self._found: asyncio.Future[set[Words]] | None = None

    async def get(self) -> set[Words]:
        self._found = self._found or asyncio.ensure_future(self._find())
        return await asyncio.shield(self._found)

    async def _find(self) -> set[Words]:
        answer = await self._fetcher.fetch_anonymously(self.context.url_filter.scope.starts[0])
        for _ in range(MAX_HOPS):
            if answer.result.verdict.target:
                answer = await self._fetcher.follow(answer)
        start = await self._fetcher.read(answer)
        links = sorted(filter(self._may_sample, links_for_member(start)))
        urls = links[:: max(len(links) // SAMPLE_SIZE, 1)][:SAMPLE_SIZE]
        found = await asyncio.gather(*map(self._short_blocks, {start.url, *urls}))
        counts = Counter(words for blocks in found for words in blocks)
        return {words for words, count in counts.items() if count >= MIN_PAGES}

    def _may_sample(self, url: str) -> bool:
        url_filter = self.context.url_filter
        is_refused = url_filter.check_site(url) or url_filter.check_robots(url)
        return not (is_refused or is_unsupported_url(url))

    async def _short_blocks(self, url: str) -> set[Words]:
        fetcher = self._fetcher
        guest = await fetcher.read(await fetcher.fetch_anonymously(url))
        if not (guest.content and guest.is_indexable and guest.kind == ContentKind.HTML):
            return set()
        member = await fetcher.read(await fetcher.fetch(url, Identity.MEMBER))
        if not member.content:
            return set()
        difference = await asyncio.to_thread(Difference, member.content, guest.content, Template())
        return difference.short_blocks
