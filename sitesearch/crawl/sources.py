"""Reads a site's sitemaps and feeds, and offers what they list to the frontier."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable, Iterator

from msgspec.structs import replace
from scrapy.crawler import Crawler
from scrapy.http import Response

from sitesearch.catalog.db.database import batches
from sitesearch.catalog.sites import seeds
from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.crawl.feedcontent import index_entry
from sitesearch.crawl.fetching import conditions, fetch, header, last_modified_of
from sitesearch.crawl.scheduler import FrontierScheduler
from sitesearch.crawl.session import Session
from sitesearch.crawl.visit import Purpose, Refused
from sitesearch.extract.sniff import ContentKind, kind_of
from sitesearch.model import address
from sitesearch.model.errors import Unreadable
from sitesearch.model.seed import SeedEntry
from sitesearch.policy import responses

AT_ONCE = 3
MAX_NESTING = 5
MAX_SOURCES = 50_000  # what one sitemap index may hold


class Sources:
    """A full crawl takes every entry. Other runs take those that are new or changed."""

    def __init__(self, crawler: Crawler, session: Session, scheduler: FrontierScheduler) -> None:
        self._crawler, self._session, self._scheduler = crawler, session, scheduler
        self._met: set[str] = set()
        with session.catalog.read() as connection:
            self.known = {s.url: s for s in seeds.files_of(connection, session.site.id)}

    async def read_sitemaps(self) -> None:
        session = self._session
        in_robots = [
            url
            for origin, robots in session.gate.robots.items()
            for given in robots.sitemaps
            if (url := address.join(origin, given))
        ]
        if named := session.settings.sitemaps or in_robots:
            await self.read(named, "sitemap")
            return
        folders = ("/", address.split(session.gate.scope.root)[1])
        guesses = [f"{session.served_origin}{folder}sitemap.xml" for folder in folders]
        # A poll skips the start page, and so may not have met the twin that names the sitemaps.
        known = [] if session.full else [s.url for s in self.known.values() if s.kind == "sitemap"]
        await self.read([*known, *guesses], "sitemap", Purpose.FOUND_LISTING)

    async def read_feeds(self, announced: Iterable[str]) -> None:
        await self.read(self._session.settings.feeds, "feed")
        await self.read(announced, "feed", Purpose.FOUND_LISTING)

    async def read(
        self, urls: Iterable[str], kind: str, purpose: Purpose = Purpose.NAMED_LISTING
    ) -> None:
        level = list(urls)
        for _ in range(MAX_NESTING):
            fresh = [url for url in dict.fromkeys(level) if url not in self._met]
            fresh = fresh[: max(MAX_SOURCES - len(self._met), 0)]
            self._met.update(fresh)
            level = []
            for batch in batches(fresh, AT_ONCE):
                for source in await asyncio.gather(
                    *(self._read(url, kind, purpose) for url in batch)
                ):
                    # That a guess came to nothing is no fault of the site's.
                    guessed = kind == "sitemap" and purpose is Purpose.FOUND_LISTING
                    if source.entries or not (guessed and source.problem):
                        self._session.sources.append(source)
                    level += source.children
            purpose = Purpose.NAMED_LISTING

    async def _read(self, url: str, kind: str, purpose: Purpose) -> SeedFile:
        source = SeedFile(url, kind, time.time())
        known = None if self._session.full else self.known.get(url)
        try:
            asked = conditions(known.etag, known.last_modified) if known else None
            response = await fetch(self._crawler, url, purpose, asked)
            if response.status == 304 and known:
                return replace(known, checked_at=source.checked_at)
            if verdict := responses.status_verdict(response.status):
                raise Refused(verdict)
            async for entries in self._entries(response, kind):
                source = await self._take(source, entries)
        except Refused as refusal:
            return replace(source, problem=refusal.verdict.evidence)
        except Unreadable as error:
            return replace(source, problem=f"It cannot be read: {str(error).rstrip('.')}.")
        etag = header(response, "ETag")
        return replace(source, etag=etag, last_modified=last_modified_of(response))

    async def _entries(self, response: Response, kind: str) -> AsyncIterator[list[SeedEntry]]:
        from sitesearch.extract.sitemaps import read_sitemap

        session, content_type = self._session, header(response, "Content-Type")
        found = kind_of(response.body, response.url, content_type)
        entries: Iterator[SeedEntry]
        if found is ContentKind.FEED or (kind == "feed" and found is not ContentKind.SITEMAP):
            entries = iter(
                await session.readers.read_feed(response.body, response.url, content_type)
            )
        else:
            entries = read_sitemap(response.body, response.url, session.settings.max_file_size)
        batch: list[SeedEntry] = []
        try:
            for entry in entries:
                batch.append(entry)
                if len(batch) == 500:
                    yield batch
                    batch = []
        except Unreadable:
            yield batch  # what came before the fault is good
            raise
        yield batch

    async def _take(self, source: SeedFile, entries: list[SeedEntry]) -> SeedFile:
        session = self._session
        if session.halted.is_set():
            raise Unreadable("the crawl was stopping")
        listed = [entry for entry in entries if not entry.is_sitemap]
        ours = [entry for entry in listed if session.gate.scope.contains(entry.url)]
        if session.full:
            await self._note(source, [entry for entry in ours if await self._offer(source, entry)])
        else:
            due = await self._note(source, ours)
            for entry in ours:
                # A feed's text may change under one date, and comparing it costs no request.
                if entry.url in due or (entry.html and session.settings.feed_content):
                    await self._offer(source, entry)
        self._scheduler.wake()
        await (session.recorder.flush() if session.recorder.is_behind else asyncio.sleep(0))
        return replace(
            source,
            children=[*source.children, *(entry.url for entry in entries if entry.is_sitemap)],
            entries=source.entries + len(entries),
            off_site=source.off_site + len(listed) - len(ours),
        )

    async def _offer(self, source: SeedFile, entry: SeedEntry) -> bool:
        if entry.html and self._session.settings.feed_content:
            return await index_entry(self._crawler, self._session, entry, source.url)
        return self._session.frontier.offer(entry.url, source.url)

    async def _note(self, source: SeedFile, entries: list[SeedEntry]) -> set[str]:
        session = self._session

        began = session.run.started_at if session.run else time.time()

        def write() -> set[str]:
            with session.catalog.write() as connection:
                return seeds.save_entries(connection, session.site.id, source, entries, began)

        return await asyncio.to_thread(write) if entries else set()
