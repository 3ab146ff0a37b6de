"""A view of an index that keeps the queries by which a search chose and ranked its hits."""

from collections.abc import Sequence

from sitesearch.index.clauses import Clause, DisMax, IndexQuery, Term
from sitesearch.index.flags import VariantEntry
from sitesearch.index.interface import IndexReader, IndexStatistics, Results


class RecordingIndex(IndexReader):
    """Passes everything on to `index`. An instance serves one request."""

    def __init__(self, index: IndexReader) -> None:
        self._index = index
        self.ranked: tuple[IndexQuery, Results] | None = None  # the last search for hits
        self.partial_clause: Clause = DisMax(())  # the last by which partial matches were scored

    def search(self, index_query: IndexQuery) -> Results:
        results = self._index.search(index_query)
        if index_query.limit:
            self.ranked = index_query, results
        return results

    def best_ids(self, clause: Clause, limit: int) -> dict[str, float]:
        self.partial_clause = clause
        return self._index.best_ids(clause, limit)

    def variants(self, clause: Clause, limit: int) -> list[VariantEntry]:
        return self._index.variants(clause, limit)

    def statistics(self, terms: Sequence[Term]) -> IndexStatistics:
        return self._index.statistics(terms)

    def fuzzy_words(self, word: str, max_edits: int) -> set[str]:
        return self._index.fuzzy_words(word, max_edits)
