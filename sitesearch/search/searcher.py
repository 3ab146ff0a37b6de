"""From a request to an answer, on either engine."""

from collections.abc import Iterator, Sequence
from functools import cache, partial
from urllib.parse import quote

from msgspec import UNSET, structs

from sitesearch.index.analysis import Field
from sitesearch.index.attributes import as_number, full_name, labels
from sitesearch.index.clauses import Best, Clause, Fixed, Selection, Sum, Term
from sitesearch.index.interface import Index, Results
from sitesearch.index.words import DEFAULT_STEMMER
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
from sitesearch.search import cloud, spelling, variants
from sitesearch.search.ranking import SHORTEST_PREFIX, Ranking
from sitesearch.search.snippets import Highlighter
from sitesearch.search.syntax import parse
from sitesearch.search.tuning import find_synonyms, path_boosts, pinned_ids
from sitesearch.search.vocabulary import Vocabulary

# Each pin's score is this many times the next one's, which no boost or prior can make up.
_PIN_STEP = 2.0
_LOWEST_PIN = 1e9


class Searcher:
    """Threads may share one for as long as they like: it always sees the current index."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._stemmers = frozenset([DEFAULT_STEMMER])

    def search(self, request: SearchRequest, tuning: Tuning) -> SearchAnswer:
        search = self._begin(request, tuning)
        return search.answer(search.finished())

    def suggest(self, request: SearchRequest, tuning: Tuning) -> SearchAnswer:
        """Search while the last word is still being typed."""
        search = self._begin(request, tuning)
        return search.answer(search.unfinished())

    def cloud(self, request: SearchRequest, tuning: Tuning) -> CloudAnswer:
        sample = SearchRequest(request.q, cloud.BEST, filters=request.filters)
        search = self._begin(sample, tuning)
        results = search.finished() if request.q.strip() else search.spread()
        documents = [document for _, document in results.hits]
        asked = [word.text for word in search.parsed.words]
        return CloudAnswer(cloud.terms(documents, asked, search.vocabulary, request.limit))

    def _begin(self, request: SearchRequest, tuning: Tuning) -> "_Search":
        search = _Search(request, tuning, Vocabulary(self.index, self._stemmers))
        self._stemmers = search.vocabulary.stemmers
        return search


class _Search:
    """One request on its way, as the query is corrected and loosened."""

    def __init__(self, request: SearchRequest, tuning: Tuning, vocabulary: Vocabulary) -> None:
        self._request, self._tuning, self.vocabulary = request, tuning, vocabulary
        self._typed = request.q.encode(errors="replace").decode()
        self._prefix = ""
        self._partial = False
        self._read(self._typed)

    def finished(self) -> Results:
        if not (self.parsed.words or self.parsed.excluded or self._typed.strip() in ("", "*")):
            return Results()
        self._correct()
        results = self._select(self._ranking.all_words())
        if not results.total and self._ends_unfinished():
            results = self._select(self._ranking.completing())
            self._partial = results.total > 0
            self._prefix = self.parsed.words[-1].text if results.total else ""
        if not results.total and (looser := self._ranking.some_words()):
            results = self._select(looser)
            self._partial = results.total > 0
        return results

    def unfinished(self) -> Results:
        if not self.parsed.words:
            return Results()
        last = self.parsed.words[-1]
        if last.start + len(last.typed) < len(self._query):
            return self.finished()
        self._correct(spare_last=True)
        self._prefix = last.text
        attempts = [self._ranking.completing]
        if len(last.text) < SHORTEST_PREFIX and len(self.parsed.words) == 1:
            attempts.insert(0, self._ranking.completing_title)
        for attempt in attempts:
            if (results := self._select(attempt())).total:
                return results
        self._prefix = ""
        return self.finished()

    def spread(self) -> Results:
        """A fair sample of the pages: those whose ids, which are hashes, begin alike."""
        results = self._select(self._ranking.all_words(), limit=0)
        return self._select(cloud.sample_of(results.total), limit=2 * cloud.SAMPLE)

    def answer(self, results: Results) -> SearchAnswer:
        quoted = {place for places in self.parsed.phrases for place in places}
        shown = [
            word.text
            for place, word in enumerate(self.parsed.words)
            if place in quoted or word.text in (*self._ranking.needed, self._prefix)
        ]
        shown += [word for s in self._synonyms for words in s.alternatives for word in words]
        rarities = {word: self.vocabulary.rarity(word) for word in shown}
        highlighter = cache(partial(Highlighter, rarities, self._prefix))
        return SearchAnswer(
            total=results.total,
            corrected=self._query if self._query != self._typed else None,
            partial=self._partial,
            page=self._request.page,
            limit=self._request.limit,
            hits=[self._hit(d, score, highlighter(d.language)) for score, d in results.hits],
            facets={
                name: dict(results.facets.get(full_name(name), {})) for name in self._request.facets
            },
        )

    def _ends_unfinished(self) -> bool:
        """No page has "config", but the visitor will want those with "configuration"."""
        words = self.parsed.words
        if not words or any(places.stop == len(words) for places in self.parsed.phrases):
            return False
        last = words[-1].text
        return len(last) > SHORTEST_PREFIX and last.isalpha() and not self.vocabulary.exists(last)

    def _read(self, query: str) -> None:
        self._query, self.parsed = query, parse(query)
        words = [word.text for word in self.parsed.words]
        guessed = variants.guesses(query, self.parsed)
        others = (*self.parsed.excluded, *(guess.alternatives[0] for guess in guessed))
        self.vocabulary.learn([*words, *(word for each in others for word in each)])
        self._synonyms = find_synonyms(words, self._tuning.synonyms, self.vocabulary.stemmers)
        if self._synonyms:
            self.vocabulary.learn(w for s in self._synonyms for a in s.alternatives for w in a)
        self._synonyms += variants.confirmed(guessed, self.parsed, self._synonyms, self.vocabulary)
        self._pins = pinned_ids(query, self._tuning.pins)
        self._ranking = Ranking(self.parsed, self._synonyms, self.vocabulary)

    def _correct(self, spare_last: bool = False) -> None:
        """The owner's own words, in a pin or a synonym, are no typos. Nor is what is quoted."""
        if self._pins:
            return
        ranges = [*self.parsed.phrases, *(synonym.places for synonym in self._synonyms)]
        spared = {place for places in ranges for place in places}
        spared |= {len(self.parsed.words) - 1} if spare_last else set()
        corrected = spelling.correct(self._query, self.parsed, self.vocabulary, spared)
        if corrected != self._query:
            self._read(corrected)

    def _select(self, clause: Clause, limit: int | None = None) -> Results:
        request, sort = self._request, self._request.sort
        if self._pins:
            clause = Best((clause, *_pinned(self._pins)))
        wanted = tuple(Fixed(_condition(f), 0) for f in request.filters if not f.negated)
        unwanted = (
            *(_condition(f) for f in request.filters if f.negated),
            *self._ranking.excluded(),
        )
        if wanted or unwanted:
            clause = Sum(must=(clause, *wanted), must_not=unwanted)
        pins = tuple((Term(Field.ID, identifier), 1.0) for identifier in self._pins)
        selection = Selection(
            clause=clause,
            offset=(request.page - 1) * request.limit,
            limit=request.limit if limit is None else limit,
            boosts=(*pins, *path_boosts(self._tuning.boosts)) if self._tuning.boosts else (),
            facets=tuple(dict.fromkeys(map(full_name, request.facets))),
            sort=sort and Sort(full_name(sort.field), sort.descending),
        )
        return self.vocabulary.index.select(selection)

    def _hit(self, document: Document, score: float, highlighter: Highlighter) -> Hit:
        snippet, section = highlighter.passage(document)
        identifier = page_id(document.url)
        return Hit(
            url=document.url,
            title=document.title,
            snippet=snippet,
            section=_link(document, section) if section else None,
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


def _link(document: Document, section: Section) -> SectionLink:
    anchor = quote(section.anchor, "%/?:@!$&'()*+,;=")
    return SectionLink(section.title, f"{document.url}#{anchor}")


def _pinned(identifiers: Sequence[str]) -> Iterator[Clause]:
    for rank, identifier in enumerate(reversed(identifiers)):
        yield Fixed(Term(Field.ID, identifier), _LOWEST_PIN * _PIN_STEP**rank)


def _condition(given: Filter | Range) -> Clause:
    field = full_name(given.field)
    if isinstance(given, Range):
        return structs.replace(given, field=field, negated=False)
    if field in DATE_FIELDS:
        moments = [as_number(value) for value in given.values]
        return Best(tuple(Range(field, at, at) for at in moments if at is not None))
    return Filter(field, tuple(label for value in given.values for label in labels(value)))
