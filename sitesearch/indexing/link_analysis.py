"""Turning each page's outgoing links into every page's incoming ones."""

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
from sitesearch.model.document import page_id
from sitesearch.model.verdict import Reason
from sitesearch.policy.deduplication import Deduplication

MAX_TEXTS, MAX_REFERRERS = 300, 10
# Texts are sorted into files by their target, so that memory holds only one file's worth.
PAGES_PER_FILE = 5000


def analyse_links(catalog: Catalog, site: StoredSite, folding: Deduplication) -> None:
    """Store who links to each page, and republish those whose link texts have changed."""
    # In the order of the ids, so that the catalog's indexes are walked and not jumped about in.
    parts = list(batches(sorted(folding.pages, key=page_id), PAGES_PER_FILE))
    with ExitStack() as stack:
        folder = catalog.environment.folder()
        files = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in parts]
        survey = _Survey(folding, parts, files)
        with catalog.read() as connection:
            for batch in batches(contents.all_links(connection, site.id), 500):
                survey.take(batch)
        for urls, file in zip(parts, files, strict=True):
            texts = _read_texts(file)
            for some in batches(urls):
                _save(
                    catalog, site, folding, {url: survey.inbound(url, texts[url]) for url in some}
                )


class _Survey:
    def __init__(
        self, folding: Deduplication, parts: list[list[str]], files: Sequence[IO[bytes]]
    ) -> None:
        self._folding, self._files = folding, files
        part_of = {url: part for part, urls in enumerate(parts) for url in urls}
        results = ((url, folding.result_for(url)) for url in part_of)
        # For each address: the page that its link texts go to, and that page's file.
        self._credited = {url: (to, part_of[to]) for url, to in results if to in part_of}
        self._counts: Counter[str] = Counter()
        self._referrers: dict[str, list[str]] = {url: [] for url in part_of}
        self._wanting = set(part_of)  # those with room for another referrer

    def take(self, batch: list[tuple[str, bytes]]) -> None:
        pairs: Counter[tuple[str, str]] = Counter()
        for source, packed in batch:
            links = unpack_links(packed)
            targets = dict(links).keys() & self._referrers.keys()
            self._counts.update(targets)
            for target in targets & self._wanting:
                (referrers := self._referrers[target]).append(source)
                if len(referrers) == MAX_REFERRERS:
                    self._wanting.remove(target)
            if self._folding.result_for(source) == source:  # a copy of a page has no second vote
                pairs.update(links)
        shares: list[list[tuple[str, str, int]]] = [[] for _ in self._files]
        for (url, text), count in pairs.items():
            if text and (credited := self._credited.get(url)):
                shares[credited[1]].append((credited[0], text, count))
        for share, file in zip(shares, self._files, strict=True):
            marshal.dump(marshal.dumps(share), file)  # bytes load in one read, and a list in many

    def inbound(self, url: str, texts: dict[str, int]) -> Backlinks:
        return Backlinks(self._counts[url], tuple(self._referrers[url]), _commonest(texts))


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


def _save(
    catalog: Catalog, site: StoredSite, folding: Deduplication, rows: dict[str, Backlinks]
) -> None:
    with catalog.write() as connection:
        sites.lock_row(connection, site.id)
        stored = backlinks.find(connection, site.id, rows)
        changed = {url: row for url, row in rows.items() if row != stored.get(url, Backlinks())}
        present = pages.existing(connection, site.id, changed)
        backlinks.save(connection, site.id, {url: changed[url] for url in present})
        renamed = (
            page_id(url)
            for url in present
            if changed[url].texts != stored.get(url, Backlinks()).texts
            and folding.pages[url].eligible
            and folding.verdict(url).reason is Reason.INDEXED
        )
        pending.add(connection, site.settings.collection, site.id, renamed)
