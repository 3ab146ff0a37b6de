"""Reads a site's sitemaps and feeds, and puts the pages that they list in the frontier."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator

from msgspec.structs import replace
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.catalog.db.database import batches
from sitesearch.catalog.sites import seeds
from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestRejected
from sitesearch.crawl.frontier.entry import FrontierEntry, Purpose
from sitesearch.crawl.http.downloads import download_following_redirects
from sitesearch.crawl.http.headers import conditional_headers, header, last_modified_of
from sitesearch.extract.seed_digest import seed_file_digest, stampless_digest
from sitesearch.extract.sniff import ContentKind, sniff_content_kind
from sitesearch.model import address
from sitesearch.model.errors import Unreadable
from sitesearch.model.seed import SeedEntry
from sitesearch.model.verdict import Verdict
from sitesearch.policy import responses
from sitesearch.policy.fetch_order import Due, priorities

AT_ONCE = 3
MAX_NESTING = 5
MAX_FILES = 50_000  # what one sitemap index may hold
BATCH = 500


class SeedFiles(Component):
    """A full crawl takes every entry. Other runs take those that are new or changed.

    In both, those pages are fetched first.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._seen: set[str] = set()
        with self.context.catalog.read() as connection:
            self.known = {f.url: f for f in seeds.files_of(connection, self.context.site.id)}

    def known_roots(self, kind: str) -> list[str]:
        """The stored files of this kind that no index names. Reading them leads to the others."""
        children = {url for file in self.known.values() for url in file.children if url != file.url}
        return [f.url for f in self.known.values() if f.kind == kind and f.url not in children]

    async def read_sitemaps(self) -> None:
        """Those in the site's settings, or else in robots.txt, or else at the usual places."""
        context = self.context
        in_robots = [
            url
            for origin, robots in context.url_filter.robots.items()
            for given in robots.sitemaps
            if (url := address.join(origin, given))
        ]
        if named := context.settings.sitemaps or in_robots:
            await self.read(named, "sitemap")
            return
        origin = self.result.served_origin(context.settings.url)
        folders = ("/", address.split(context.url_filter.scope.root)[1])
        guesses = [f"{origin}{folder}sitemap.xml" for folder in folders]
        # A poll skips the start page, and so may not have met the twin that names the sitemaps.
        known = [] if context.full else self.known_roots("sitemap")
        await self.read([*known, *guesses], "sitemap", Purpose.FOUND_SEED)

    async def read_feeds(self, announced: Iterable[str]) -> None:
        """Those in the site's settings, and those that its start page announces."""
        await self.read(self.context.settings.feeds, "feed")
        await self.read(announced, "feed", Purpose.FOUND_SEED)

    async def read(
        self, urls: Iterable[str], kind: str, purpose: Purpose = Purpose.NAMED_SEED
    ) -> None:
        """Read these files, and the sitemaps that they name. `kind` is "sitemap" or "feed"."""
        level = list(urls)
        for _ in range(MAX_NESTING):
            fresh = [url for url in dict.fromkeys(level) if url not in self._seen]
            fresh = fresh[: max(MAX_FILES - len(self._seen), 0)]
            self._seen.update(fresh)
            level = []
            for batch in batches(fresh, AT_ONCE):
                for file in await asyncio.gather(*(self._read(u, kind, purpose) for u in batch)):
                    # That a guess came to nothing is no fault of the site's.
                    guessed = kind == "sitemap" and purpose is Purpose.FOUND_SEED
                    if file.entries or not (guessed and file.problem):
                        self.result.seed_files.append(file)
                    level += file.children
            purpose = Purpose.NAMED_SEED

    async def _read(self, url: str, kind: str, purpose: Purpose) -> SeedFile:
        now, stored = time.time(), self.known.get(url)
        known = stored if stored and self._is_up_to_date(stored) else None
        asked = conditional_headers(known.etag, known.last_modified) if known else None
        try:
            response = await download_following_redirects(self, url, purpose, asked)
            if response.status == 304 and known:
                return replace(known, checked_at=now)
            if verdict := responses.status_verdict(response.status):
                raise RequestRejected(verdict)
        except RequestRejected as rejection:
            return self._unread(SeedFile(url, kind, now), rejection.verdict)
        etag, last_modified = header(response, "ETag"), last_modified_of(response)
        digest = seed_file_digest(response.body, response.url)
        if known and known.digest == digest:
            return replace(known, checked_at=now, etag=etag, last_modified=last_modified)
        rest = stampless_digest(response.body, response.url, now, time.time())
        file = SeedFile(url, kind, now, etag, last_modified, digest=digest, stampless_digest=rest)
        if stored and file.lists_the_same_as(stored):
            file = replace(file, unfinished_since=stored.unfinished_since)
        return await self._parse(file, response)

    def _is_up_to_date(self, known: SeedFile) -> bool:
        """Whether there is nothing to do for a file if it has not changed."""
        return self.context.conditional and not (self.context.full or known.unfinished_since)

    def _unread(self, file: SeedFile, verdict: Verdict) -> SeedFile:
        return replace(file, problem=verdict.evidence)

    async def _parse(self, file: SeedFile, response: Response) -> SeedFile:
        try:
            async for entries in self._batches(response, file.kind):
                file = await self._add_entries(file, entries)
        except Unreadable as error:
            return replace(file, problem=f"It cannot be read: {str(error).rstrip('.')}.")
        return file

    async def _batches(self, response: Response, kind: str) -> AsyncIterator[list[SeedEntry]]:
        from sitesearch.extract.sitemaps import read_sitemap

        context, content_type = self.context, header(response, "Content-Type")
        body, url = response.body, response.url
        found = sniff_content_kind(body, url, content_type)
        entries: Iterator[SeedEntry]
        if found is ContentKind.FEED or (kind == "feed" and found is not ContentKind.SITEMAP):
            entries = iter(await context.parsers.parse_feed(body, url, content_type))
        else:
            entries = read_sitemap(body, url, context.settings.max_file_size)
        batch: list[SeedEntry] = []
        try:
            for entry in entries:
                batch.append(entry)
                if len(batch) == BATCH:
                    yield batch
                    batch = []
        except Unreadable:
            yield batch  # what came before the fault is good
            raise
        yield batch

    async def _add_entries(self, file: SeedFile, entries: list[SeedEntry]) -> SeedFile:
        context = self.context
        if self.result.halted.is_set():
            raise Unreadable("the crawl was stopping")
        listed = [entry for entry in entries if not entry.is_sitemap]
        ours = [entry for entry in listed if context.url_filter.scope.contains(entry.url)]
        if context.full:
            due = await self._save(file, [entry for entry in ours if self._queue(file, entry)])
        else:
            due = await self._save(file, ours)
            for entry in ours:
                # A feed's text may change under one date, and comparing it costs no request.
                if entry.url in due or (entry.html and context.settings.feed_content):
                    self._queue(file, entry)
        context.frontier.promote(priorities(ours, due, file.checked_at))
        self.spider.scheduler.wake()
        await (context.buffer.commit() if context.buffer.is_behind else asyncio.sleep(0))
        return replace(
            file,
            children=[*file.children, *(entry.url for entry in entries if entry.is_sitemap)],
            entries=file.entries + len(entries),
            off_site=file.off_site + len(listed) - len(ours),
        )

    def _queue(self, file: SeedFile, entry: SeedEntry) -> bool:
        """False when max_pages leaves no room for the page."""
        html = entry.html if self.context.settings.feed_content else ""
        return self.context.frontier.add_seed(FrontierEntry(entry.url, file.url, 1, feed_html=html))

    async def _save(self, file: SeedFile, entries: list[SeedEntry]) -> dict[str, Due]:
        """Store that the file lists these pages. Returns the URLs that are due, and why."""
        context = self.context
        began = context.run.started_at if context.run else time.time()

        def write() -> dict[str, Due]:
            with context.catalog.write() as connection:
                return seeds.save_entries(connection, context.site.id, file, entries, began)

        return await asyncio.to_thread(write) if entries else {}
