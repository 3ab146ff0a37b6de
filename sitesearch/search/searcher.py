"""Answer search, suggestion and word cloud requests, on either engine."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from urllib.parse import quote

from msgspec import UNSET, structs

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Bool, Clause, ConstantScore, DisMax, IndexQuery, Term
from sitesearch.index.doc_values import as_number, filter_texts, qualified_field
from sitesearch.index.interface import Index, Results
from sitesearch.index.tokenizer import DEFAULT_STEMMER
from sitesearch.model.collection import Tuning
from sitesearch.model.document import Document, Section, page_id
from sitesearch.model.query import (
    DATE_FIELDS,
    CloudAnswer,
    Filter,
    Hit,
    Range,
    SearchAnswer,
    SearchRequest,
    SectionLink,
    Sort,
)
from sitesearch.search import cloud, spelling, word_variants
from sitesearch.search.query_parser import parse
from sitesearch.search.ranking import MIN_PREFIX_LENGTH, QueryBuilder
from sitesearch.search.snippets import Highlighter
from sitesearch.search.tuning import find_synonyms, path_boosts, pinned_ids
from sitesearch.search.vocabulary import Vocabulary

# Each pinned page scores this many times the next one, a gap that no boost or prior can close.
_PIN_SCORE_RATIO = 2.0
_LOWEST_PIN_SCORE = 1e9


class Searcher:
    """Answers requests from one collection's index.

    Threads may share an instance for any length of time, since it always reads the current index.
    """

    def __init__(self, index: Index) -> None:
        self.index = index
        self._stemmers = frozenset([DEFAULT_STEMMER])

    def search(self, request: SearchRequest, tuning: Tuning) -> SearchAnswer:
        """Answer a complete query, correcting typos and falling back to partial matches."""
        search = self._new_search(request, tuning)
        return search.answer(search.full_query_results())

    def suggest(self, request: SearchRequest, tuning: Tuning) -> SearchAnswer:
        """Answer a query whose last word is still being typed."""
        search = self._new_search(request, tuning)
        return search.answer(search.prefix_results())

    def cloud(self, request: SearchRequest, tuning: Tuning) -> CloudAnswer:
        """Return the word cloud of the query's top results, or of a sample if it is empty."""
        sample = SearchRequest(request.q, cloud.TOP_PAGES, filters=request.filters)
        search = self._new_search(sample, tuning)
        results = search.full_query_results() if request.q.strip() else search.sample_results()
        documents = [document for _, document in results.hits]
        query_words = [word.text for word in search.parsed.words]
        return CloudAnswer(
            cloud.top_terms(documents, query_words, search.vocabulary, request.limit)
        )

    def _new_search(self, request: SearchRequest, tuning: Tuning) -> "_SearchExecution":
        search = _SearchExecution(request, tuning, Vocabulary(self.index, self._stemmers))
        self._stemmers = search.vocabulary.stemmers
        return search


class _SearchExecution:
    """The state of one request, while its query is corrected, run and loosened."""

    def __init__(self, request: SearchRequest, tuning: Tuning, vocabulary: Vocabulary) -> None:
        self._request, self._tuning, self.vocabulary = request, tuning, vocabulary
        self._typed = request.q.encode(errors="replace").decode()
        self._prefix = ""
        self._partial = False
        self._set_query(self._typed)

    def full_query_results(self) -> Results:
        """Try all the words, then the last word as a prefix, then some of the words."""
        if not (self.parsed.words or self.parsed.excluded or self._typed.strip() in ("", "*")):
            return Results()
        self._correct_spelling()
        results = self._select(self._builder.match_all_words())
        if not results.total and self._last_word_may_be_prefix():
            results = self._select(self._builder.match_prefix())
            self._partial = results.total > 0
            self._prefix = self.parsed.words[-1].text if results.total else ""
        if not results.total and (looser := self._builder.match_some_words()):
            results = self._select(looser)
            self._partial = results.total > 0
        return results

    def prefix_results(self) -> Results:
        """Try the last word as a prefix. If that finds nothing, treat the query as complete."""
        if not self.parsed.words:
            return Results()
        last = self.parsed.words[-1]
        if last.start + len(last.typed) < len(self._query):
            return self.full_query_results()
        self._correct_spelling(skip_last=True)
        self._prefix = last.text
        attempts = [self._builder.match_prefix]
        if len(last.text) < MIN_PREFIX_LENGTH and len(self.parsed.words) == 1:
            attempts.insert(0, self._builder.match_title_prefix)
        for attempt in attempts:
            if (results := self._select(attempt())).total:
                return results
        self._prefix = ""
        return self.full_query_results()

    def sample_results(self) -> Results:
        """Return an unbiased sample of the pages that pass the filters."""
        results = self._select(self._builder.match_all_words(), limit=0)
        return self._select(cloud.sample_clause(results.total), limit=2 * cloud.SAMPLE_PAGES)

    def answer(self, results: Results) -> SearchAnswer:
        """Turn the engine's results into the API's answer, with snippets and highlighting."""
        quoted = {position for positions in self.parsed.phrases for position in positions}
        highlighted = [
            word.text
            for position, word in enumerate(self.parsed.words)
            if position in quoted or word.text in (*self._builder.required_words, self._prefix)
        ]
        highlighted += [word for s in self._synonyms for words in s.alternatives for word in words]
        idfs = {word: self.vocabulary.idf(word) for word in highlighted}
        highlighter = cache(partial(Highlighter, idfs, self._prefix))
        return SearchAnswer(
            total=results.total,
            corrected=self._query if self._query != self._typed else None,
            partial=self._partial,
            page=self._request.page,
            limit=self._request.limit,
            hits=[self._hit(d, score, highlighter(d.language)) for score, d in results.hits],
            facets={
                name: dict(results.facets.get(qualified_field(name), {}))
                for name in self._request.facets
            },
        )

    def _last_word_may_be_prefix(self) -> bool:
        """Tell whether the last word is unknown, and may be the start of a longer one.

        If no page has "config", the visitor probably wants the pages with "configuration".
        """
        words = self.parsed.words
        if not words or any(positions.stop == len(words) for positions in self.parsed.phrases):
            return False
        last = words[-1].text
        return len(last) > MIN_PREFIX_LENGTH and last.isalpha() and not self.vocabulary.exists(last)

    def _set_query(self, query: str) -> None:
        """Parse a query, and find its term statistics, synonyms, word variants and pins."""
        self._query, self.parsed = query, parse(query)
        words = [word.text for word in self.parsed.words]
        variants = word_variants.candidates(query, self.parsed)
        others = (*self.parsed.excluded, *(variant.alternatives[0] for variant in variants))
        self.vocabulary.look_up([*words, *(word for each in others for word in each)])
        self._synonyms = find_synonyms(words, self._tuning.synonyms, self.vocabulary.stemmers)
        if self._synonyms:
            self.vocabulary.look_up(w for s in self._synonyms for a in s.alternatives for w in a)
        self._synonyms += word_variants.confirmed_variants(
            variants, self.parsed, self._synonyms, self.vocabulary
        )
        self._pins = pinned_ids(query, self._tuning.pins)
        self._builder = QueryBuilder(self.parsed, self._synonyms, self.vocabulary)

    def _correct_spelling(self, skip_last: bool = False) -> None:
        """Replace the query by its spelling correction, if it has one.

        Quoted words are never corrected. Nor are the words of a pin or a synonym, since the owner
        chose those.
        """
        if self._pins:
            return
        ranges = [*self.parsed.phrases, *(synonym.positions for synonym in self._synonyms)]
        skipped = {position for positions in ranges for position in positions}
        skipped |= {len(self.parsed.words) - 1} if skip_last else set()
        corrected = spelling.correct(self._query, self.parsed, self.vocabulary, skipped)
        if corrected != self._query:
            self._set_query(corrected)

    def _select(self, clause: Clause, limit: int | None = None) -> Results:
        """Run a clause with the request's pins, filters, exclusions, boosts, paging and sort."""
        request, sort = self._request, self._request.sort
        if self._pins:
            clause = DisMax((clause, *_pin_clauses(self._pins)))
        must = tuple(ConstantScore(_filter_clause(f), 0) for f in request.filters if not f.negated)
        must_not = (
            *(_filter_clause(f) for f in request.filters if f.negated),
            *self._builder.excluded(),
        )
        if must or must_not:
            clause = Bool(must=(clause, *must), must_not=must_not)
        pins = tuple((Term(Field.ID, identifier), 1.0) for identifier in self._pins)
        index_query = IndexQuery(
            clause=clause,
            offset=(request.page - 1) * request.limit,
            limit=request.limit if limit is None else limit,
            boosts=(*pins, *path_boosts(self._tuning.boosts)) if self._tuning.boosts else (),
            facets=tuple(dict.fromkeys(map(qualified_field, request.facets))),
            sort=sort and Sort(qualified_field(sort.field), sort.descending),
        )
        return self.vocabulary.index.search(index_query)

    def _hit(self, document: Document, score: float, highlighter: Highlighter) -> Hit:
        snippet, section = highlighter.snippet_for(document)
        identifier = page_id(document.url)
        return Hit(
            url=document.url,
            title=document.title,
            snippet=snippet,
            section=_section_link(document, section) if section else None,
            highlighted_title=highlighter.mark(document.title),
            id=identifier,
            score=0 if self._request.sort else round(score, 4),
            pinned=identifier in self._pins,
            site=document.site,
            description=document.description,
            keywords=document.keywords,
            image=document.image,
            language=document.language,
            content_type=document.content_type,
            dir1=document.dir1,
            dir2=document.dir2,
            published_at=document.published_at,
            modified_at=document.modified_at,
            crawled_at=document.crawled_at,
            fields=document.fields,
            body=document.body if self._request.with_body else UNSET,
        )


def _section_link(document: Document, section: Section) -> SectionLink:
    anchor = quote(section.anchor, "%/?:@!$&'()*+,;=")
    return SectionLink(section.title, f"{document.url}#{anchor}")


def _pin_clauses(identifiers: Sequence[str]) -> Iterator[Clause]:
    for rank, identifier in enumerate(reversed(identifiers)):
        yield ConstantScore(Term(Field.ID, identifier), _LOWEST_PIN_SCORE * _PIN_SCORE_RATIO**rank)


def _filter_clause(given: Filter | Range) -> Clause:
    """Return the clause for a filter. The caller applies any negation."""
    field = qualified_field(given.field)
    if isinstance(given, Range):
        return structs.replace(given, field=field, negated=False)
    if field in DATE_FIELDS:
        moments = [as_number(value) for value in given.values]
        return DisMax(tuple(Range(field, at, at) for at in moments if at is not None))
    return Filter(field, tuple(label for value in given.values for label in filter_texts(value)))
