"""Search a collection's index on the server, and read its term statistics."""

from collections import Counter
from collections.abc import Callable, Sequence

from sitesearch.index import flags
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Clause, IndexQuery, Term
from sitesearch.index.elasticsearch import mapping
from sitesearch.index.elasticsearch.queries import (
    BY_SCORE,
    Json,
    facet_counts,
    search_body,
    translate,
)
from sitesearch.index.interface import IndexStatistics, Results
from sitesearch.index.tokenizer import language_code

_TERMS_PER_REQUEST = 500  # the server allows 1,024 clauses
_FUZZY_WORDS, _FUZZY_CANDIDATES = 12, 200
_HAS_VARIANTS = translate(Term(Field.FLAGS, flags.HAS_VARIANTS))
ACROSS_SHARDS = "dfs_query_then_fetch"  # score by the term statistics of all shards together


class Reader:
    """Implements the search methods of `Index`."""

    def __init__(self, search: Callable[..., Json | None]) -> None:
        """`search` sends a body and URL parameters to `_search`, and returns None with no index."""
        self._search = search

    def search(self, index_query: IndexQuery) -> Results:
        if not (reply := self._search(search_body(index_query), search_type=ACROSS_SHARDS)):
            return Results()
        return Results(
            reply["hits"]["total"]["value"],
            [(h["_score"] or 0, mapping.from_source(h["_source"])) for h in reply["hits"]["hits"]],
            {
                f: facet_counts(reply["aggregations"][str(n)])
                for n, f in enumerate(index_query.facets)
            },
        )

    def best_ids(self, clause: Clause, limit: int) -> dict[str, float]:
        body = {"query": translate(clause), "size": limit, "sort": BY_SCORE, "_source": False}
        reply = self._search(body | {"track_total_hits": False}, search_type=ACROSS_SHARDS)
        return {hit["_id"]: hit["_score"] for hit in reply["hits"]["hits"]} if reply else {}

    def variants(self, clause: Clause, limit: int) -> list[flags.VariantEntry]:
        # Without the hint, the server would first number all of the index's entries.
        entries = {"field": mapping.VARIANT_ENTRY, "size": limit, "execution_hint": "map"}
        body = {"size": 0, "query": translate(clause), "aggs": {"it": {"terms": entries}}}
        reply = self._search(body | {"track_total_hits": False})
        return [*map(flags.decode_entry, facet_counts(reply["aggregations"]))] if reply else []

    def statistics(self, terms: Sequence[Term], hidden: Clause | None) -> IndexStatistics:
        """Count each term's pages by a search, which covers all shards and no deleted page."""
        aggs: Json = {"languages": {"terms": {"field": "language", "missing": "", "size": 300}}}
        aggs["variants"] = {"filter": _HAS_VARIANTS}
        first, rest = terms[:_TERMS_PER_REQUEST], terms[_TERMS_PER_REQUEST:]
        if first:
            aggs["terms"] = {"filters": {"filters": [translate(term) for term in first]}}
        body = {"size": 0, "track_total_hits": True, "aggs": aggs}
        if hidden:
            body["query"] = {"bool": {"must_not": translate(hidden)}}
            aggs["all"] = {"global": {}, "aggs": {"hidden": {"filter": translate(hidden)}}}
        if not (reply := self._search(body)):
            return IndexStatistics(0, {}, [0] * len(terms))
        found = reply["aggregations"]
        counts = [bucket["doc_count"] for bucket in found["terms"]["buckets"]] if first else []
        counts += self.statistics(rest, hidden).doc_freqs if rest else []
        languages: Counter[str] = Counter()
        for language, count in facet_counts(found["languages"]).items():
            languages[language_code(language)] += count
        has_variants = found["variants"]["doc_count"] > 0
        hides_pages = bool(hidden and found["all"]["hidden"]["doc_count"])
        pages = reply["hits"]["total"]["value"]
        return IndexStatistics(pages, languages, counts, has_variants, hides_pages)

    def fuzzy_words(self, word: str, max_edits: int, hidden: Clause | None) -> set[str]:
        """The server's suggester obeys no query, so its words are counted again by one."""
        term = {
            "field": f"{mapping.SEARCH_OBJECT}.{Field.WORDS}",
            "max_edits": max_edits,
            "prefix_length": 0,
            "min_word_length": 2,
            "size": _FUZZY_CANDIDATES,
            "max_term_freq": 10**9,  # by default, a word that hidden pages have would get none
            "sort": "frequency",
            "suggest_mode": "always",
        }
        reply = self._search({"size": 0, "suggest": {"it": {"text": word, "term": term}}})
        entries = reply["suggest"]["it"] if reply else ()
        words = [option["text"] for entry in entries for option in entry["options"]]
        if hidden and words:
            counts = self.statistics([Term(Field.WORDS, each) for each in words], hidden).doc_freqs
            ranked = sorted(zip(words, counts, strict=True), key=lambda each: -each[1])
            words = [each for each, count in ranked if count]
        return set(words[:_FUZZY_WORDS])
