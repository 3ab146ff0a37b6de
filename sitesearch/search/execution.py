"""Answer one request: correct its query, and decide which pages it lists."""

from collections.abc import Mapping
from functools import cache, partial

from sitesearch.embeddings.interface import NearestPages, NearPage
from sitesearch.index.clauses import Bool, Clause, DisMax, MatchAll
from sitesearch.index.interface import Results
from sitesearch.model.collection import Tuning
from sitesearch.model.query import SearchRequest
from sitesearch.search import cloud, matching, meaning, prefixes
from sitesearch.search.analysed_query import AnalysedQuery
from sitesearch.search.prefixes import MIN_PREFIX_LENGTH
from sitesearch.search.ranking import Ranking
from sitesearch.search.selection import Selection
from sitesearch.search.vocabulary import Vocabulary

_ENOUGH_SUGGESTIONS = 10


class SearchExecution:
    """The state of one request. After a `*_results` method, its attributes say what was done."""

    def __init__(
        self,
        request: SearchRequest,
        tuning: Tuning,
        vocabulary: Vocabulary,
        semantic_index: NearestPages | None,
        *,
        strict: bool = False,
    ) -> None:
        """With `strict`, only the pages that have every word are listed, if there are any."""
        self._is_strict = strict or bool(request.sort)  # a sort would mix the weak matches in
        self.request, self._semantic_index = request, semantic_index
        self.typed = request.q.encode(errors="replace").decode()
        self.query = AnalysedQuery(self.typed, tuning, vocabulary)
        self.selection = Selection(request, self.query)
        self.prefix = ""  # the last word, if it was taken as the start of a longer one
        self.lacks_words = False  # no page has all the words
        self.near: list[NearPage] = []
        self._is_suggestion = False

    def full_query_results(self) -> Results:
        """Answer a complete query."""
        query = self._correct_spelling()
        if not query.words:
            is_browsing = query.parsed.excluded or self.typed.strip() in ("", "*")
            return self.selection.results(lambda _: MatchAll()) if is_browsing else Results()
        if self._last_word_may_be_prefix():
            self.prefix = query.words[-1]
        return self._ranked_list()

    def prefix_results(self) -> Results:
        """Answer a query whose last word is being typed.

        With few matches and a last word that may be finished, the complete query's pages join them.
        """
        self._is_suggestion = True
        if not self.query.words:
            return Results()
        last = self.query.parsed.words[-1]
        if last.start + len(last.typed) < len(self.typed):
            return self.full_query_results()
        query = self._correct_spelling(skip_last=True)
        self.prefix = last.text
        matchers = [prefixes.match_prefix]
        is_short = len(last.text) < MIN_PREFIX_LENGTH and len(query.words) == 1
        if is_short and query.vocabulary.fields.have_title:
            matchers.insert(0, prefixes.match_title_prefix)
        for match in matchers:
            results = self.selection.results(match, prefix=self.prefix)
            # Pinned pages are in the total, and must not change what else is found.
            if count := self.selection.count(match) if self.selection.pins else results.total:
                break
        else:
            self.prefix = ""
            return self.full_query_results()
        is_word = len(last.text) >= MIN_PREFIX_LENGTH or last.text in query.stop_words
        may_be_finished = is_word and query.vocabulary.exact_doc_freq(last.text)
        if may_be_finished and count < _ENOUGH_SUGGESTIONS:
            results, self.lacks_words = self._ranked_list(), False
        return results

    def sample_results(self) -> Results:
        """Return an unbiased sample of the pages that pass the filters."""
        clause = cloud.sample_clause(self.selection.count(lambda _: MatchAll()))
        return self.selection.results(lambda _: clause, limit=2 * cloud.SAMPLE_PAGES)

    def _ranked_list(self) -> Results:
        """List the pages with all the words, with some of them, and with their meaning.

        The last two are chosen without the filters, so that a facet's count is what choosing it
        gives. Only if the filters then leave nothing are they chosen again, more widely.
        """
        is_filtered = bool(self.request.filters)
        count_full = cache(partial(self.selection.count, matching.match_all_words))

        @cache
        def has_full_match() -> bool:
            """A last word that is taken as a prefix counts where it starts a page's word."""
            return bool(
                count_full(is_filtered)
                or (self.prefix and self.selection.count(prefixes.match_prefix))
            )

        if self._is_strict and has_full_match():
            return self._list({}, [])
        find_near = partial(meaning.find_near_pages, self.query, self._semantic_index)
        wait_for_near = list if self._is_suggestion else find_near()
        some = {}
        if len(self.query.required_words) > 1 and count_full(False) < matching.ENOUGH_FULL_MATCHES:
            some = self._partial_matches(filtered=False)
        # Suggestions must be quick, so they turn to meaning only if the words find few pages.
        if self._is_suggestion and (len(some) or count_full(False)) < _ENOUGH_SUGGESTIONS:
            wait_for_near = find_near()
        self.near = wait_for_near()
        results = self._list(some, meaning.listed_ids(self.near))
        if some or self.near or self.prefix or is_filtered:
            self.lacks_words = not has_full_match()
        is_narrowed = is_filtered or self.query.parsed.excluded
        if is_narrowed and self.lacks_words and results.total <= len(self.selection.pins):
            related = [page.id for page in self.near if page.is_related]
            return self._list(self._partial_matches(filtered=True), related)
        return results

    def _list(self, some_words: Mapping[str, float], by_meaning: list[str]) -> Results:
        others = {id: some_words.get(id, 0) for id in by_meaning}
        others |= matching.worth_listing(some_words)

        def match(ranking: Ranking) -> Clause:
            clause = matching.match_ranked_list(ranking, others)
            if self.prefix:
                clause = DisMax((clause, prefixes.match_prefix(ranking)))
            return Bool(must=(clause,), should=meaning.meaning_signals(self.query, self.near))

        return self.selection.results(match, prefix=self.prefix, is_loose=bool(others))

    def _partial_matches(self, *, filtered: bool) -> dict[str, float]:
        """Return the id and score of the best pages by words, whether they have all or not."""
        match, limit = matching.match_some_words, matching.MAX_PARTIAL_MATCHES
        return self.selection.best_ids(match, limit, filtered=filtered)

    def _correct_spelling(self, *, skip_last: bool = False) -> AnalysedQuery:
        if (query := self.query.corrected(skip_last=skip_last)) is not self.query:
            self.query, self.selection = query, Selection(self.request, query)
        return self.query

    def _last_word_may_be_prefix(self) -> bool:
        """Tell whether the last word is unknown, and may be the start of a longer one.

        If no page has "config", the visitor probably wants the pages with "configuration".
        """
        query = self.query
        last = query.words[-1]
        return (
            len(query.words) - 1 not in query.parsed.quoted
            and len(last) > MIN_PREFIX_LENGTH
            and last.isalpha()
            and not query.vocabulary.exists(last)
        )
