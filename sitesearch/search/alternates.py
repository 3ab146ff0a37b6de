"""The links from a hit to its page's other languages and versions."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from sitesearch.index import flags
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import TermSet
from sitesearch.index.flags import VariantEntry
from sitesearch.index.interface import IndexReader
from sitesearch.model.document import Document
from sitesearch.model.query import Alternate

MAX_VERSIONS = 30  # for each hit
_MAX_ENTRIES = 30_000


def alternates_of(index: IndexReader, documents: Iterable[Document]) -> dict[str, list[Alternate]]:
    """Return, by URL, each document's other languages and then its other versions."""
    set_ids = {d.url: d.variant.set_id for d in documents if d.variant and d.variant.set_id}
    if not set_ids:
        return {}
    members = defaultdict(list)
    in_sets = TermSet(Field.FLAGS, tuple(set(map(flags.set_flag, set_ids.values()))))
    for entry in sorted(index.variants(in_sets, _MAX_ENTRIES), key=lambda e: (e.order, e.url)):
        members[entry.set_id].append(entry)
    return {
        entry.url: _alternates(entry, entries)
        for entries in members.values()
        for entry in entries
        if entry.url in set_ids
    }


def _alternates(hit: VariantEntry, entries: Sequence[VariantEntry]) -> list[Alternate]:
    """Each other language is given once, in the hit's version if it has that."""
    locales = defaultdict(set)
    for entry in entries:
        locales[entry.language].add(entry.locale.lower())

    def language_of(entry: VariantEntry) -> str:
        """A region is named only where it tells two pages apart."""
        return entry.locale if entry.locale and len(locales[entry.language]) > 1 else entry.language

    languages: dict[str, VariantEntry] = {}
    versions: dict[tuple[str, ...], VariantEntry] = {}
    for entry in sorted(entries, key=lambda entry: entry.versions[:1] != hit.versions[:1]):
        if (language := language_of(entry)) != language_of(hit):
            languages.setdefault(language, entry)
        elif entry.versions[:1] != hit.versions[:1]:
            versions.setdefault(entry.versions[:1], entry)
    return [
        *(Alternate(e.url, code, "".join(e.versions[:1])) for code, e in sorted(languages.items())),
        *(Alternate(e.url, e.language, "".join(e.versions[:1])) for e in versions.values()),
    ][: len(languages) + MAX_VERSIONS]
