"""Group a site's pages into sets of variants: the translations and versions of one page.

Search lists one page of each set. The result depends only on the set of pages.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sitesearch.model.access import covers
from sitesearch.model.document import Variant
from sitesearch.policy.deduplication import DedupCandidate, Deduplication

_MAX_OTHER_VERSIONS = 20


def find_variants(dedup: Deduplication) -> dict[str, Variant]:
    """Return, by URL, the place of each indexed page that has variants or a version."""
    pages = {page.url: page for page in dedup.indexed_pages() if not page.imported}
    labels = _connect(_shared_keys(pages, dedup))
    sets = defaultdict(list)
    for url, page in pages.items():
        if url in labels or page.version:
            sets[labels.get(url, url)].append(page)
    found: dict[str, Variant] = {}
    for label, members in sets.items():
        # A translation may be in another site of the collection, which gives its set the same id.
        has_others = len(members) > 1 or members[0].translation_key
        set_id = hashlib.sha1(label.encode(), usedforsecurity=False).hexdigest()[:16]
        found |= _places(members, set_id if has_others else "", dedup)
    return found


def _shared_keys(
    pages: Mapping[str, DedupCandidate], dedup: Deduplication
) -> Iterator[tuple[str, str]]:
    """Yield pairs of URLs that belong to one set. The second need not be that of a page."""
    keys = {
        url: page.translation_key.split() for url, page in pages.items() if page.translation_key
    }
    claims = Counter((first, pages[url].language) for url, (_, first) in keys.items())
    first_with_text: dict[str, str] = {}
    for url, page in pages.items():
        if version := dedup.versions.get(url):
            yield url, version.key
        if url in keys:
            all_urls, first_url = keys[url]
            yield url, all_urls
            # Pages may list their translations unevenly. But where several of one language name the
            # same page, that is a template's fallback, such as the other language's home page.
            if claims[first_url, page.language] == 1:
                yield url, dedup.result_for(first_url)
        if original := dedup.translated_from.get(url):
            yield url, dedup.result_for(original)
        # Copies that deduplication has kept apart, such as a page that is not yet translated.
        if (first := first_with_text.setdefault(page.fingerprint, url)) != url:
            yield url, first


def _connect(pairs: Iterator[tuple[str, str]]) -> dict[str, str]:
    """Map each URL in the pairs to the least of those that it is connected with."""
    parents: dict[str, str] = {}

    def root(url: str) -> str:
        while (parent := parents.setdefault(url, url)) != url:
            parents[url], url = parents[parent], parent
        return url

    for pair in pairs:
        least, other = sorted(map(root, pair))
        parents[other] = least
    return {url: root(url) for url in parents}


def _places(
    members: Sequence[DedupCandidate], set_id: str, dedup: Deduplication
) -> Iterator[tuple[str, Variant]]:
    def rank(page: DedupCandidate) -> int:
        return version.rank if (version := dedup.versions.get(page.url)) else 0

    # A site's main language has no folder of its own, and so the shortest addresses.
    members = sorted(members, key=lambda page: (rank(page), len(page.url), page.url))
    names = {page.url: dedup.version_names(page) for page in members}
    offers: defaultdict[str, defaultdict[str, dict[str, int]]] = defaultdict(
        lambda: defaultdict(dict)
    )  # by audience and language: each version's lowest order
    for order, page in enumerate(members):
        for name in names[page.url] or ("",):
            offers[dedup.audience(page.url)][page.language].setdefault(name, order)
    for order, page in enumerate(members):
        audience = dedup.audience(page.url)
        readable = [each for wider, each in offers.items() if covers(wider, audience)]
        own = [item for each in readable for item in each.get(page.language, {}).items()]
        languages = {language for each in readable for language in each}
        newest = {name for name, _ in sorted(own, key=lambda each: each[1])[:_MAX_OTHER_VERSIONS]}
        variant = Variant(
            set_id=set_id,
            order=order,
            versions=names[page.url],
            outdated=rank(page) > 0,
            other_languages=tuple(sorted(languages - {page.language, ""})),
            other_versions=tuple(sorted(newest - {"", *names[page.url]})),
            superseded=any(other < order for _, other in own),
        )
        yield page.url, variant
