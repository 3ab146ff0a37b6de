"""Link analysis: computing every page's backlinks from the pages' outgoing links."""

import marshal
import math
import tempfile
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from typing import IO

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import backlinks, contents, pages, pending
from sitesearch.catalog.urls.backlinks import Backlinks
from sitesearch.extract.packing import unpack_links
from sitesearch.model.access import Audience, covers
from sitesearch.model.document import page_id
from sitesearch.model.verdict import Reason
from sitesearch.policy.deduplication import Deduplication

MAX_TEXTS, MAX_REFERRERS = 300, 10
# Link texts are spread over temporary files by their target page, so that only one file's texts are
# in memory at a time. A process may have only so many files open.
PAGES_PER_FILE, MAX_FILES = 2000, 200


def analyse_links(catalog: Catalog, site: StoredSite, dedup: Deduplication) -> None:
    """Store each page's backlinks, and mark as pending the pages whose link texts changed."""
    # The pages are numbered in the order of their ids, so that the catalog's indexes are read in
    # sequence.
    urls = sorted(dedup.pages, key=page_id)
    per_file = max(PAGES_PER_FILE, math.ceil(len(urls) / MAX_FILES))
    parts = [range(len(urls))[at : at + per_file] for at in range(0, len(urls), per_file)]
    with ExitStack() as stack:
        folder = catalog.environment.folder()
        files = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in parts]
        collector = _BacklinkCollector(dedup, urls, files, per_file)
        with catalog.read() as connection:
            for batch in batches(contents.all_links(connection, site.id), 500):
                collector.add_links(batch)
        for part, file in zip(parts, files, strict=True):
            texts = _read_texts(file)
            for numbers in batches(part):
                rows = {urls[n]: collector.backlinks_of(n, texts.pop(n, {})) for n in numbers}
                _save(catalog, site, dedup, rows)


class _BacklinkCollector:
    """Counts links and referrers in memory, and writes link texts to temporary files.

    A page goes by its number, which is its place in `urls`, so that it costs only a few bytes here.
    """

    def __init__(
        self, dedup: Deduplication, urls: list[str], files: Sequence[IO[bytes]], per_file: int
    ) -> None:
        self._dedup, self._urls, self._files, self._per_file = dedup, urls, files, per_file
        self._numbers = {url: number for number, url in enumerate(urls)}
        # For each page, the one that gets its link texts, after redirects and deduplication.
        self._text_targets = [self._numbers.get(dedup.result_for(url)) for url in urls]
        self._groups_from_pipeline = any(p.groups and not p.imported for p in dedup.pages.values())
        self._counts = [0] * len(urls)
        self._referrers = array("I", [0]) * (MAX_REFERRERS * len(urls))

    def add_links(self, batch: list[tuple[str, bytes]]) -> None:
        """Count the links of a batch of pages, each given as its URL and packed links."""
        dedup = self._dedup
        pairs: defaultdict[Audience, Counter[tuple[str, str]]] = defaultdict(Counter)
        for source, packed in batch:
            # Another run has just added it, so only the next analysis knows its readers.
            if source not in self._numbers:
                continue
            links = unpack_links(packed)
            self._count_referrer(self._numbers[source], dict(links))
            # The link texts of a duplicate are not counted a second time.
            if dedup.result_for(source) == source and self._has_known_readers(source):
                pairs[dedup.audience(source)].update(links)
        by_file: list[list[tuple[int, str, int]]] = [[] for _ in self._files]
        for audience, counts in pairs.items():
            for (url, text), count in counts.items():
                number = self._numbers.get(url) if text else None
                if number is None or (to := self._text_targets[number]) is None:
                    continue
                # A link's text goes only to a page whose readers may all read the linking page.
                if not audience or covers(audience, dedup.audience(self._urls[to])):
                    by_file[to // self._per_file].append((to, text, count))
        for texts, file in zip(by_file, self._files, strict=True):
            # Marshalled twice, because bytes are loaded in one read and a list in many.
            marshal.dump(marshal.dumps(texts), file)

    def _count_referrer(self, source: int, targets: Iterable[str]) -> None:
        counts = self._counts
        for target in map(self._numbers.get, targets):
            if target is not None:
                if (count := counts[target]) < MAX_REFERRERS:
                    self._referrers[target * MAX_REFERRERS + count] = source
                counts[target] = count + 1

    def _has_known_readers(self, url: str) -> bool:
        """A page that is not indexed never reached the pipeline that gives pages their groups."""
        return not self._groups_from_pipeline or self._dedup.pages[url].eligible

    def backlinks_of(self, number: int, texts: dict[str, int]) -> Backlinks:
        count, first = self._counts[number], number * MAX_REFERRERS
        sources = self._referrers[first : first + min(count, MAX_REFERRERS)]
        referrers = tuple(self._urls[source] for source in sources)
        audience = self._dedup.audience(self._urls[number])
        return Backlinks(count, referrers, _commonest(texts), audience)


def _read_texts(file: IO[bytes]) -> dict[int, dict[str, int]]:
    merged: defaultdict[int, dict[str, int]] = defaultdict(dict)
    file.seek(0)
    with suppress(EOFError):
        while True:
            for number, text, count in marshal.loads(marshal.load(file)):
                texts = merged[number]
                texts[text] = texts.get(text, 0) + count
    return merged


def _commonest(texts: dict[str, int]) -> tuple[str, ...]:
    return tuple(sorted(sorted(texts), key=texts.__getitem__, reverse=True)[:MAX_TEXTS])


def _indexed_part(row: Backlinks) -> object:
    return row.texts and (row.texts, row.audience)


def _save(
    catalog: Catalog, site: StoredSite, dedup: Deduplication, rows: dict[str, Backlinks]
) -> None:
    with catalog.write() as connection:
        sites.lock_row(connection, site.id)
        stored = backlinks.find(connection, site.id, rows)
        changed = {url: row for url, row in rows.items() if row != stored.get(url)}
        present = pages.existing(connection, site.id, changed)
        backlinks.save(connection, site.id, {url: changed[url] for url in present})
        with_new_texts = (
            page_id(url)
            for url in present
            if _indexed_part(changed[url]) != _indexed_part(stored.get(url, Backlinks()))
            and dedup.pages[url].eligible
            and dedup.verdict(url).reason is Reason.INDEXED
        )
        pending.add_pages(connection, site.id, list(with_new_texts))
