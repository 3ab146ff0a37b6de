"""Choose which of a page's translations and versions is listed."""

from collections import defaultdict
from collections.abc import Collection
from functools import lru_cache

from msgspec import structs

from sitesearch.extract.language import primary_subtag
from sitesearch.index import flags
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Bool, Clause, IndexQuery, Term, TermSet
from sitesearch.index.flags import VariantEntry, version_key
from sitesearch.index.interface import IndexReader, Results
from sitesearch.model.document import page_id
from sitesearch.model.query import SearchRequest

# Up to this many matching variants are compared one by one. For more, one rule serves all sets.
MAX_COMPARED = 3000
_MAX_LOCALE = 35
_HAS_VARIANTS = Term(Field.FLAGS, flags.HAS_VARIANTS)


class VariantChoice:
    """Chooses, among the pages that a clause matches, which of each set of variants is listed.

    A pinned page comes first, and then one that has all of the query's words. Of several, it is the
    one in the reader's language and region, then in the reader's version, and then in the current
    version.
    """

    def __init__(
        self,
        index: IndexReader,
        request: SearchRequest,
        clause: Clause,
        pins: Collection[str],
        with_all_words: Clause | None,
    ) -> None:
        """Give `with_all_words` if `clause` also matches pages that lack some of the words."""
        self._index, self._pins = index, pins
        self._language = primary_subtag(request.language)
        self._version = version_key(request.version)
        self._locale = request.language[:_MAX_LOCALE] if request.language != self._language else ""
        self._clause = Bool(must=(_HAS_VARIANTS, clause))
        self._entries = index.variants(self._clause, MAX_COMPARED + 1)
        self._best_matches: set[str] = set()
        if with_all_words and 0 < len(self._entries) <= MAX_COMPARED:
            best = index.variants(Bool(must=(_HAS_VARIANTS, with_all_words)), MAX_COMPARED)
            self._best_matches = {entry.url for entry in best}

    def without_others(self, clause: Clause, *, in_each_language: bool = False) -> Clause:
        """Match and score as `clause` does, without the variants that are not chosen."""
        if len(self._entries) > MAX_COMPARED:
            others = self._others_by_rule(in_each_language)
        else:
            others = self._others_by_comparison(in_each_language)
        return Bool(must=(clause,), must_not=others) if others else clause

    def with_language_counts(self, results: Results, clause: Clause) -> Results:
        """Count a page under each language in which it matches, as choosing that would list it."""
        if "language" not in results.facets or not self._entries:
            return results
        each = self.without_others(clause, in_each_language=True)
        counts = self._index.search(IndexQuery(clause=each, limit=0, facets=("language",))).facets
        return structs.replace(results, facets={**results.facets, **counts})

    def _others_by_comparison(self, in_each_language: bool) -> tuple[Clause, ...]:
        sets = defaultdict(list)
        for entry in self._entries:
            sets[entry.set_id, in_each_language and entry.language].append(entry)
        others = (
            page_id(entry.url)
            for entries in sets.values()
            for entry in sorted(entries, key=self._precedence)[1:]
        )
        ids = tuple(id for id in others if id not in self._pins)
        return (TermSet(Field.ID, ids),) if ids else ()

    def _precedence(self, entry: VariantEntry) -> tuple[object, ...]:
        return (
            not (self._pins and page_id(entry.url) in self._pins),
            entry.url not in self._best_matches,
            entry.language != self._language,
            _distance(self._locale, entry.locale or entry.language)
            if self._locale and entry.language == self._language
            else 0,
            not (self._version and self._version in map(version_key, entry.versions)),
            entry.order,
            len(entry.url),
            entry.url,
        )

    def _others_by_rule(self, in_each_language: bool) -> tuple[Clause, ...]:
        """Leave out each page that has a variant in one language and version, matching or not.

        Those are the reader's, unless far more of the matches are in another, as when the query is
        in another language.
        """
        others: list[Clause] = []
        superseded = Term(Field.FLAGS, flags.SUPERSEDED)
        own = Term(Field.FLAGS, flags.version_flag(self._version))
        current = self._count(Bool(must=(self._clause,), must_not=(superseded,)))
        if self._version and self._count(Bool(must=(self._clause, own))) * 2 > current:
            others.append(Term(Field.FLAGS, flags.other_version_flag(self._version)))
            others.append(Bool(must=(superseded,), must_not=(own,)))
        elif current:
            others.append(superseded)
        if not in_each_language:
            rest = Bool(must=(self._clause,), must_not=tuple(others))
            facets = self._index.search(
                IndexQuery(clause=rest, limit=0, facets=("language",))
            ).facets
            counts = facets.get("language", {})
            language = max(
                counts, key=lambda k: counts[k] * (1 + (k == self._language)), default=""
            )
            others.append(Term(Field.FLAGS, flags.other_language_flag(language)))
        pinned = TermSet(Field.ID, tuple(self._pins))
        return (Bool(should=tuple(others), must_not=(pinned,)),) if others else ()

    def _count(self, clause: Clause) -> int:
        return self._index.search(IndexQuery(clause=clause, limit=0)).total


@lru_cache(maxsize=1000)
def _distance(wanted: str, offered: str) -> int:
    """How far a locale is from the reader's: zh-Hant is nearer to zh-TW than zh-Hans is."""
    from langcodes import tag_distance

    try:
        return tag_distance(wanted, offered)
    except ValueError:
        return 0
