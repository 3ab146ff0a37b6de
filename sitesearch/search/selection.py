"""Run clauses on the index within a request's phrases, exclusions, filters and tuning."""

from collections.abc import Callable, Iterator, Sequence

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import (
    MAX_LEAVES,
    Bool,
    Clause,
    ConstantScore,
    DisMax,
    IndexQuery,
    Term,
    leaf_count,
)
from sitesearch.index.doc_values import qualified_field
from sitesearch.index.interface import Results
from sitesearch.model.query import BadRequest, FieldStats, SearchRequest, Sort
from sitesearch.search import filters
from sitesearch.search.analysed_query import AnalysedQuery
from sitesearch.search.dates import recency_signals
from sitesearch.search.listings import listing_signals
from sitesearch.search.matching import match_all_words
from sitesearch.search.ranking import MAX_RANKED_WORDS, Ranking
from sitesearch.search.series import search_latest_first
from sitesearch.search.stats import field_stats
from sitesearch.search.tuning import MAX_PINNED, path_boosts, pinned_ids
from sitesearch.search.value_boosts import search_boosted
from sitesearch.search.variants import VariantChoice

# Builds the clause that matches and scores pages. It is called again if the clause is too large.
Matcher = Callable[[Ranking], Clause]

# Each pinned page scores this many times the next one, a gap that no boost or prior can close.
_PIN_SCORE_RATIO = 2.0
_LOWEST_PIN_SCORE = 1e9


class Selection:
    """Runs the matchers of one request. `query` is its query, perhaps corrected."""

    def __init__(self, request: SearchRequest, query: AnalysedQuery) -> None:
        self._request, self._query, self._index = request, query, query.vocabulary.index
        texts = dict.fromkeys((request.q, query.text))
        pins = (pinned_ids(text, query.tuning.pins) for text in texts)
        self.pins = list(dict.fromkeys(id for ids in pins for id in ids))[:MAX_PINNED]
        self._listed: Clause = DisMax(())  # matches the pages of the latest `results`

    def count(self, match: Matcher, filtered: bool = True) -> int:
        """Return how many pages match. Pins play no part."""
        clause = self._bounded(lambda ranking: self._restricted(match(ranking), filtered))
        return self._query.vocabulary.count_matches(clause)

    def best_ids(self, match: Matcher, limit: int, *, filtered: bool) -> dict[str, float]:
        """Return the id and score of the best matches, before pins, boosts and priors."""
        clause = self._bounded(lambda ranking: self._restricted(match(ranking), filtered))
        return self._index.best_ids(clause, limit)

    def results(
        self, match: Matcher, *, limit: int | None = None, prefix: str = "", is_loose: bool = False
    ) -> Results:
        """Return the requested page of hits, in their final order, with the facets.

        `prefix` is the last word, if it is unfinished. With `is_loose`, some of the matches lack
        some of the words.
        """
        request, query, sort = self._request, self._query, self._request.sort
        if boosts := path_boosts(query.tuning.boosts):
            boosts = (*((Term(Field.ID, id), 1.0) for id in self.pins), *boosts)

        def build(ranking: Ranking) -> Clause:
            signals = *recency_signals(query), *listing_signals(query, prefix)
            clause = Bool(must=(match(ranking),), should=signals)
            return self._restricted(clause, filtered=True, pins=self.pins)

        reserved = sum(leaf_count(boosted) for boosted, _ in boosts)
        clause, choice = self._bounded(build, reserved), None
        if query.vocabulary.has_variants:
            choice = self._choose_variants(clause, is_loose)
        self._listed = choice.without_others(clause) if choice else clause
        index_query = IndexQuery(
            clause=self._listed,
            offset=(request.page - 1) * request.limit,
            limit=request.limit if limit is None else limit,
            boosts=boosts,
            facets=tuple(dict.fromkeys(map(qualified_field, request.facets))),
            sort=sort and Sort(qualified_field(sort.field), sort.descending),
        )
        if request.value_boosts and not sort:
            results = search_boosted(self._index, index_query, request.value_boosts, self.pins)
        elif sort or not query.words:
            results = self._index.search(index_query)
        else:
            text = query.parsed.plain_text
            results = search_latest_first(self._index, index_query, text, self.pins)
        return choice.with_language_counts(results, clause) if choice else results

    def stats(self) -> dict[str, FieldStats]:
        """Return the requested bounds, among all the pages that the latest `results` counted."""
        return field_stats(self._index, self._listed, self._request.stats)

    def _choose_variants(self, clause: Clause, is_loose: bool) -> VariantChoice:
        best = (
            self._bounded(lambda r: self._restricted(match_all_words(r), True))
            if is_loose
            else None
        )
        return VariantChoice(self._index, self._request, clause, self.pins, best)

    def _restricted(self, clause: Clause, filtered: bool, pins: Sequence[str] = ()) -> Clause:
        """Require the quoted phrases, add the pins, and apply the exclusions and the filters."""
        query = self._query
        phrase_clause = query.vocabulary.phrase_clause
        phrases = (phrase_clause(query.words[at.start : at.stop]) for at in query.parsed.phrases)
        clause = Bool(must=(clause, *(ConstantScore(phrase, 0) for phrase in phrases)))
        clause = Bool(
            must=(DisMax((clause, *_pin_clauses(pins))) if pins else clause,),
            must_not=tuple(map(phrase_clause, query.parsed.excluded)),
        )
        return filters.filtered(clause, self._request.filters) if filtered else clause

    def _bounded(self, build: Matcher, reserved: int = 0) -> Clause:
        """Build a clause, scoring ever fewer of the words until a server would accept it."""
        max_ranked = MAX_RANKED_WORDS
        while max_ranked:
            clause = build(Ranking(self._query, max_ranked))
            if leaf_count(clause) + reserved <= MAX_LEAVES:
                return clause
            max_ranked //= 2
        raise BadRequest("The query is too complex. Use fewer words, phrases or filters.")


def _pin_clauses(identifiers: Sequence[str]) -> Iterator[Clause]:
    for rank, identifier in enumerate(reversed(identifiers)):
        yield ConstantScore(Term(Field.ID, identifier), _LOWEST_PIN_SCORE * _PIN_SCORE_RATIO**rank)
