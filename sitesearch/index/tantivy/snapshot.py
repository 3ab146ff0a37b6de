"""Search a Tantivy index as of one commit."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import tantivy
from tantivy import Occur, Query

from sitesearch.index import flags
from sitesearch.index.analysis import Field, analyse
from sitesearch.index.clauses import Bool, Clause, ConstantScore, IndexQuery, MatchAll, Term
from sitesearch.index.interface import IndexStatistics, Results
from sitesearch.index.tantivy import queries, schema
from sitesearch.model.document import Document
from sitesearch.model.query import FACET_VALUES, Sort

_RECOUNT_BELOW = 1000
_MAX_FUZZY_PAGES = 12
_CACHED_AUDIENCES = 256


class Snapshot:
    """A point-in-time reader. It implements the read methods of `Index`."""

    def __init__(self, searcher: tantivy.Searcher, has_deletions: bool) -> None:
        self._searcher = searcher
        self._has_deletions = has_deletions
        self.page_count = searcher.num_docs
        self._page_counts = lru_cache(_CACHED_AUDIENCES)(self._count_pages)

    def documents(self) -> Iterator[Document]:
        for _, address in self._searcher.search(Query.all_query(), max(self.page_count, 1)).hits:
            yield self._read(address)

    def digests(self, id_prefix: str) -> dict[str, str]:
        # Without a query, the terms of deleted documents are listed too.
        living = Query.all_query() if self._has_deletions else None
        terms = self._searcher.terms_with_prefix(schema.DIGEST, id_prefix, living)
        return dict(term.split(":") for term, count in terms if count)

    def search(self, index_query: IndexQuery) -> Results:
        ranked = query = queries.translate(index_query.clause)
        if index_query.sort:
            ranked = self._sorted(query, index_query.sort, index_query.offset + index_query.limit)
        elif index_query.boosts:
            ranked = queries.with_boosts(query, index_query.boosts)
        found: Any = self._searcher.search(
            ranked,
            max(index_query.limit, 1),
            offset=index_query.offset,
            weight_by_field=None if index_query.sort else schema.PRIOR,
        )
        hits = [
            (score / schema.PRIOR_SCALE, self._read(address))
            for score, address in found.hits[: index_query.limit]
        ]
        return Results(found.count, hits, self._facets(query, index_query.facets))

    def best_ids(self, clause: Clause, limit: int) -> dict[str, float]:
        hits = self._searcher.search(queries.translate(clause), limit, count=False).hits
        ids = schema.read_ids(self._searcher, [address for _, address in hits])
        return {id: score for id, (score, _) in zip(ids, hits, strict=True)}

    def variants(self, clause: Clause, limit: int) -> list[flags.VariantEntry]:
        buckets = self._buckets(queries.translate(clause), schema.VARIANT_COLUMN, limit)
        return [flags.decode_entry(bucket["key"]) for bucket in buckets]

    def statistics(self, terms: Sequence[Term], hidden: Clause | None) -> IndexStatistics:
        pages, by_language, has_variants = self._page_counts(hidden)
        hidden = hidden if pages < self.page_count else None
        doc_freqs = [self._doc_freq(term, hidden) for term in terms]
        return IndexStatistics(pages, by_language, doc_freqs, has_variants, hidden is not None)

    def fuzzy_words(self, word: str, max_edits: int, hidden: Clause | None) -> set[str]:
        """Return indexed words within `max_edits` edits of `word`.

        Tantivy's fuzzy query finds the pages that have such a word, but does not say which word
        matched. So this method analyses the shortest matching page to find its words, and repeats
        the query without the pages that have those words.
        """
        from rapidfuzz.distance import OSA
        from rapidfuzz.process import extract

        fuzzy = Query.fuzzy_term_query(schema.SCHEMA, Field.WORDS, word, max_edits)
        if hidden:
            fuzzy = fuzzy.and_must_not_match(queries.translate(hidden))
        found: set[str] = set()
        for _ in range(_MAX_FUZZY_PAGES):
            known = Query.term_set_query(schema.SCHEMA, Field.WORDS, list(found))
            others = Query.boolean_query([(Occur.Must, fuzzy), (Occur.MustNot, known)])
            hits = self._searcher.search(
                others, 1, count=False, order_by_field=schema.LENGTH, order=tantivy.Order.Asc
            ).hits
            if not hits:
                break
            words = analyse(self._read(hits[0][1]))[Field.WORDS].split()
            close = extract(word, words, scorer=OSA.distance, score_cutoff=max_edits, limit=None)
            found.update(match for match, _, _ in close)
        return found

    def _count_pages(self, hidden: Clause | None) -> tuple[int, dict[str, int], bool]:
        """Return how many pages there are, how many in each language, and if any has variants."""
        pages = self._count(MatchAll(), hidden) if hidden else self.page_count
        hidden = hidden if pages < self.page_count else None
        visible = queries.translate(Bool((MatchAll(),), must_not=(hidden,))) if hidden else None
        languages = self._searcher.terms_with_prefix(Field.LANGUAGE, "", visible)
        has_variants = self._doc_freq(Term(Field.FLAGS, flags.HAS_VARIANTS), hidden) > 0
        return pages, {language: count for language, count in languages if count}, has_variants

    def _doc_freq(self, term: Term, hidden: Clause | None) -> int:
        count = self._searcher.doc_freq(term.field, term.text)
        # Tantivy's count includes deleted pages. A rare term is counted again by a search, so that
        # a word which only deleted pages had does not seem to exist.
        if count and (hidden or (self._has_deletions and count < _RECOUNT_BELOW)):
            return self._count(term, hidden)
        return min(count, self.page_count)

    def _count(self, clause: Clause, hidden: Clause | None) -> int:
        visible = Bool(must=(ConstantScore(clause, 0),), must_not=(hidden,) if hidden else ())
        found: Any = self._searcher.search(queries.translate(visible), 1)
        return int(found.count)

    def _facets(self, query: Query, fields: Sequence[str]) -> dict[str, dict[str, int]]:
        facets = {}
        for field in fields:
            buckets = self._buckets(query, schema.column(field), size=20 * FACET_VALUES)
            buckets.sort(key=lambda bucket: (-bucket["doc_count"], bucket["key"]))
            facets[field] = {b["key"][1:]: b["doc_count"] for b in buckets[:FACET_VALUES]}
        return facets

    def _sorted(self, query: Query, sort: Sort, depth: int) -> Query:
        """Return a query whose scores put the first `depth` hits in the sort's order."""
        column = schema.column(sort.field, for_sorting=True)
        order = {"_key": "desc" if sort.descending else "asc"}
        keys = [bucket["key"] for bucket in self._buckets(query, column, size=depth, order=order)]
        return queries.scored_by_key_order(query, f"{schema.COLUMNS}.{column}", keys)

    def _buckets(self, query: Query, column: str, size: int, **more: Any) -> list[dict[str, Any]]:
        """Run a terms aggregation on a column, and return its buckets."""
        terms = {"field": f"{schema.COLUMNS}.{column}", "size": size, "segment_size": size, **more}
        return list(self._searcher.aggregate(query, {"it": {"terms": terms}})["it"]["buckets"])

    def _read(self, address: tantivy.DocAddress) -> Document:
        return schema.from_tantivy(self._searcher.doc(address))
