"""Turning each page's outgoing links into every page's incoming ones."""

import marshal
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import IO

from sitesearch.catalog import contents, inbound, pages, pending, sites
from sitesearch.catalog.database import Catalog, batches
from sitesearch.catalog.inbound import Inbound
from sitesearch.catalog.sites import StoredSite
from sitesearch.extract.packing import unpack_links
from sitesearch.model.document import page_id
from sitesearch.model.verdict import Reason
from sitesearch.policy.folding import Folding

MAX_TEXTS, MAX_REFERRERS = 300, 10
# Links are sorted into files by their target, so that memory holds only one file's worth.
PAGES_PER_FILE = 5000

# For one address: how many pages link to it, the first of them, and the count of each text.
_Tally = tuple[int, list[str], dict[str, int]]


def survey_links(catalog: Catalog, site: StoredSite, folding: Folding) -> None:
    """Store who links to each page, and republish those whose link texts have changed."""
    parts = len(folding.pages) // PAGES_PER_FILE + 1
    shares: list[list[str]] = [[] for _ in range(parts)]
    for url in folding.pages:
        shares[hash(url) % parts].append(url)
    with ExitStack() as stack:
        folder = catalog.environment.folder()
        files = [stack.enter_context(tempfile.TemporaryFile(dir=folder)) for _ in shares]
        with catalog.read() as connection:
            for batch in batches(contents.all_links(connection, site.id), 1000):
                _spill(_tally(batch, folding), files)
        for urls, file in zip(shares, files, strict=True):
            merged = _merge(file)
            for batch_of_urls in batches(urls):
                _save(
                    catalog,
                    site,
                    folding,
                    {url: merged.get(url, Inbound()) for url in batch_of_urls},
                )


def _tally(batch: list[tuple[str, bytes]], folding: Folding) -> dict[str, _Tally]:
    referrers: defaultdict[str, list[str]] = defaultdict(list)
    pairs: Counter[tuple[str, str]] = Counter()
    for source, packed in batch:
        links = unpack_links(packed)
        for target in {url for url, _ in links}:
            referrers[target].append(source)
        if folding.result_for(source) == source:  # a copy of a page has no second vote
            pairs.update(links)
    tallies: dict[str, _Tally] = {
        url: (len(sources), sources[:MAX_REFERRERS], {}) for url, sources in referrers.items()
    }
    results = {url: folding.result_for(url) for url in referrers}
    for (url, text), count in pairs.items():
        if text:
            texts = tallies.setdefault(results[url], (0, [], {}))[2]
            texts[text] = texts.get(text, 0) + count
    return tallies


def _spill(tallies: dict[str, _Tally], files: Sequence[IO[bytes]]) -> None:
    shares: list[dict[str, _Tally]] = [{} for _ in files]
    for url, tally in tallies.items():
        shares[hash(url) % len(files)][url] = tally
    for share, file in zip(shares, files, strict=True):
        marshal.dump(marshal.dumps(share), file)  # loading bytes is one read, and a dict is many


def _merge(file: IO[bytes]) -> dict[str, Inbound]:
    merged: dict[str, _Tally] = {}
    for share in _shares(file):
        for url, (count, sources, texts) in share.items():
            if url in merged:
                earlier, first_sources, all_texts = merged[url]
                for text, times in texts.items():
                    all_texts[text] = all_texts.get(text, 0) + times
                merged[url] = earlier + count, (first_sources + sources)[:MAX_REFERRERS], all_texts
            else:
                merged[url] = count, sources, texts
    return {
        url: Inbound(count, tuple(sources), _commonest(texts))
        for url, (count, sources, texts) in merged.items()
    }


def _shares(file: IO[bytes]) -> Iterator[dict[str, _Tally]]:
    file.seek(0)
    with suppress(EOFError):
        while True:
            yield marshal.loads(marshal.load(file))


def _commonest(texts: dict[str, int]) -> tuple[str, ...]:
    return tuple(sorted(sorted(texts), key=texts.__getitem__, reverse=True)[:MAX_TEXTS])


def _save(catalog: Catalog, site: StoredSite, folding: Folding, rows: dict[str, Inbound]) -> None:
    with catalog.write() as connection:
        sites.claim(connection, site.id)
        stored = inbound.find(connection, site.id, rows)
        changed = {url: row for url, row in rows.items() if row != stored.get(url, Inbound())}
        present = pages.existing(connection, site.id, changed)
        inbound.save(connection, site.id, {url: changed[url] for url in present})
        renamed = (
            page_id(url)
            for url in present
            if changed[url].texts != stored.get(url, Inbound()).texts
            and folding.pages[url].eligible
            and folding.verdict(url).reason is Reason.INDEXED
        )
        pending.add(connection, site.settings.collection, site.id, renamed)
