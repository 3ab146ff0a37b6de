"""The one place where pages are hidden from a visitor.

A visitor's search gets these views in the place of the index and the vectors. So no part of it,
from spelling to the word cloud, can tell that the other pages exist.
"""

from collections.abc import Callable, Sequence

from msgspec import structs

from sitesearch.embeddings.interface import Model, NearestPages, NearPage, SemanticIndex
from sitesearch.index import flags
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import (
    Bool,
    Boost,
    Clause,
    DisMax,
    IndexQuery,
    MatchAll,
    Phrase,
    Term,
    TermSet,
    bm25_idf,
)
from sitesearch.index.interface import Index, IndexReader, IndexStatistics, Results
from sitesearch.model.access import Visitor
from sitesearch.search.filters import filtered

# A token's filter is applied to this many times the wanted number of nearest pages.
_NEAR_PAGES_FACTOR = 10


class VisibleIndex(IndexReader):
    """An index without the pages that a visitor may not read. An instance serves one request."""

    def __init__(self, index: Index, visitor: Visitor) -> None:
        self._index, self._hidden = index, _hidden_from(visitor)
        self._hides_pages = False
        self._idfs: dict[Term, tuple[float, float]] = {}  # among the visible pages, and among all

    def search(self, index_query: IndexQuery) -> Results:
        is_scored = index_query.limit > 0 and not index_query.sort
        clause = self._rescaled(index_query.clause) if is_scored else index_query.clause
        return self._index.search(structs.replace(index_query, clause=self._visible(clause)))

    def best_ids(self, clause: Clause, limit: int) -> dict[str, float]:
        return self._index.best_ids(self._visible(self._rescaled(clause)), limit)

    def variants(self, clause: Clause, limit: int) -> list[flags.VariantEntry]:
        return self._index.variants(self._visible(clause), limit)

    def statistics(self, terms: Sequence[Term]) -> IndexStatistics:
        statistics = self._index.statistics(terms, self._hidden)
        self._hides_pages = statistics.hides_pages
        return statistics

    def fuzzy_words(self, word: str, max_edits: int) -> set[str]:
        return self._index.fuzzy_words(word, max_edits, self._hidden)

    def _visible(self, clause: Clause) -> Clause:
        return Bool(must=(clause,), must_not=(self._hidden,))

    def _rescaled(self, clause: Clause) -> Clause:
        """Score by the IDF among the visible pages. An engine takes it from all of them.

        Scores would otherwise show how many hidden pages have a word, and change which partial
        matches are worth listing.
        """
        if not self._hides_pages:
            return clause
        terms: set[Term] = set()

        def collect(own: Sequence[Term]) -> float:
            terms.update(own)
            return 1

        _with_weights(clause, collect)
        if missing := list(terms - self._idfs.keys()):
            visible, whole = self.statistics(missing), self._index.statistics(missing)
            for term, few, many in zip(missing, visible.doc_freqs, whole.doc_freqs, strict=True):
                self._idfs[term] = (
                    bm25_idf(few, visible.page_count),
                    bm25_idf(many, whole.page_count),
                )

        def factor(own: Sequence[Term]) -> float:
            return sum(self._idfs[t][0] for t in own) / sum(self._idfs[t][1] for t in own)

        return _with_weights(clause, factor)


class VisibleMeaning(NearestPages):
    """Finds pages by their meaning, among those that a visitor may read."""

    def __init__(self, vectors: SemanticIndex, index: VisibleIndex, visitor: Visitor) -> None:
        self._vectors, self._index, self._visitor = vectors, index, visitor

    def usable_model(self) -> Model | None:
        return self._vectors.usable_model()

    def nearest(self, text: str, count: int) -> list[NearPage]:
        if not self._visitor.filters:
            return self._vectors.nearest(text, count, self._visitor.groups)
        near = self._vectors.nearest(text, count * _NEAR_PAGES_FACTOR, self._visitor.groups)
        passing = near and self._index.best_ids(
            TermSet(Field.ID, tuple(page.id for page in near)), len(near)
        )
        return [page for page in near if page.id in passing][:count]


def _hidden_from(visitor: Visitor) -> Clause:
    hidden: Clause = Term(Field.FLAGS, flags.PRIVATE)
    if visitor.groups:
        own = TermSet(Field.FLAGS, tuple(sorted(map(flags.group_flag, visitor.groups))))
        hidden = Bool(must=(hidden,), must_not=(own,))
    if visitor.filters:
        others = Bool(must=(MatchAll(),), must_not=(filtered(MatchAll(), visitor.filters),))
        hidden = Bool(should=(hidden, others))
    return hidden


def _with_weights(clause: Clause, factor: Callable[[Sequence[Term]], float]) -> Clause:
    """Multiply the weight of each clause that BM25 scores by the factor for its terms."""

    def each_of(clauses: tuple[Clause, ...]) -> tuple[Clause, ...]:
        return tuple(_with_weights(each, factor) for each in clauses)

    match clause:
        case Term(field, text, weight):
            return Term(field, text, weight * factor([Term(field, text)]))
        case Phrase(field, texts, weight):
            return Phrase(field, texts, weight * factor([Term(field, text) for text in texts]))
        case Boost(inner, boost):
            return Boost(_with_weights(inner, factor), boost)
        case DisMax(clauses):
            return DisMax(each_of(clauses))
        case Bool(must, should):
            return structs.replace(clause, must=each_of(must), should=each_of(should))
        case _:
            return clause
