"""Link analysis: computing every page's backlinks from the pages' outgoing links."""

import marshal
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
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
# in memory at a time.
PAGES_PER_FILE = 5000


def analyse_links(catalog: Catalog, site: StoredSite, dedup: Deduplication) -> None:
    """Store each page's backlinks, and mark as pending the pages whose link texts changed."""
    # The pages are handled in the order of their ids, so that the catalog's indexes are read in
    # sequence.
    parts = list(batches(sorted(dedup.pages, key=page_id), PAGES_PER_FILE))
    with ExitStack() as stack:
        folder = catalog.environment.folder()
        files = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in parts]
        collector = _BacklinkCollector(dedup, parts, files)
        with catalog.read() as connection:
            for batch in batches(contents.all_links(connection, site.id), 500):
                collector.add_links(batch)
        for urls, file in zip(parts, files, strict=True):
            texts = _read_texts(file)
            for url_batch in batches(urls):
                _save(
                    catalog,
                    site,
                    dedup,
                    {url: collector.backlinks_of(url, texts[url]) for url in url_batch},
                )


class _BacklinkCollector:
    """Counts links and referrers in memory, and writes link texts to temporary files."""

    def __init__(
        self, dedup: Deduplication, parts: list[list[str]], files: Sequence[IO[bytes]]
    ) -> None:
        self._dedup, self._files = dedup, files
        part_of = {url: part for part, urls in enumerate(parts) for url in urls}
        results = ((url, dedup.result_for(url)) for url in part_of)
        # For each URL: the page that gets its link texts, after redirects and deduplication, and
        # the number of that page's file.
        self._text_targets = {url: (to, part_of[to]) for url, to in results if to in part_of}
        self._groups_from_pipeline = any(p.groups and not p.imported for p in dedup.pages.values())
        self._counts: Counter[str] = Counter()
        self._referrers: dict[str, list[str]] = {url: [] for url in part_of}
        self._needs_referrers = set(part_of)  # URLs with fewer than MAX_REFERRERS

    def add_links(self, batch: list[tuple[str, bytes]]) -> None:
        """Count the links of a batch of pages, each given as its URL and packed links."""
        dedup = self._dedup
        pairs: defaultdict[Audience, Counter[tuple[str, str]]] = defaultdict(Counter)
        for source, packed in batch:
            links = unpack_links(packed)
            targets = dict(links).keys() & self._referrers.keys()
            self._counts.update(targets)
            for target in targets & self._needs_referrers:
                (referrers := self._referrers[target]).append(source)
                if len(referrers) == MAX_REFERRERS:
                    self._needs_referrers.remove(target)
            # The link texts of a duplicate are not counted a second time.
            if dedup.result_for(source) == source and self._has_known_readers(source):
                pairs[dedup.audience(source)].update(links)
        by_file: list[list[tuple[str, str, int]]] = [[] for _ in self._files]
        for audience, counts in pairs.items():
            for (url, text), count in counts.items():
                to = self._text_targets.get(url) if text else None
                # A link's text goes only to a page whose readers may all read the linking page.
                if to and (not audience or covers(audience, dedup.audience(to[0]))):
                    by_file[to[1]].append((to[0], text, count))
        for texts, file in zip(by_file, self._files, strict=True):
            # Marshalled twice, because bytes are loaded in one read and a list in many.
            marshal.dump(marshal.dumps(texts), file)

    def _has_known_readers(self, url: str) -> bool:
        """A page that is not indexed never reached the pipeline that gives pages their groups."""
        return not self._groups_from_pipeline or (
            url in self._dedup.pages and self._dedup.pages[url].eligible
        )

    def backlinks_of(self, url: str, texts: dict[str, int]) -> Backlinks:
        referrers, audience = tuple(self._referrers[url]), self._dedup.audience(url)
        return Backlinks(self._counts[url], referrers, _commonest(texts), audience)


def _read_texts(file: IO[bytes]) -> defaultdict[str, dict[str, int]]:
    merged: defaultdict[str, dict[str, int]] = defaultdict(dict)
    file.seek(0)
    with suppress(EOFError):
        while True:
            for url, text, count in marshal.loads(marshal.load(file)):
                texts = merged[url]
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
