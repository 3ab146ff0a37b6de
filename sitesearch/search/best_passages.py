"""Choose the passages of a page that best answer a query, for a reader who wants no snippet.

A passage begins at a line that has some of the query's words, or where the page is nearest to the
query in meaning. It runs on to its size or to the end of its section.
"""

import heapq
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping
from itertools import islice

from msgspec import Struct

from sitesearch.embeddings.interface import NearPage
from sitesearch.embeddings.passages import split_passages
from sitesearch.index.interface import Results
from sitesearch.index.tokenizer import is_unspaced
from sitesearch.model.document import Document, page_id
from sitesearch.search.execution import SearchExecution
from sitesearch.search.highlighting import Marker, without_joiners
from sitesearch.search.page_lines import PageLines, Span
from sitesearch.search.page_text import json_size

MAX_PASSAGES = 3  # of one page
_MAX_WORDS = 16  # only this many of the query's words are scored, the weightiest
# The work on a very long page is bounded in three steps: the lines whose passages get an estimate,
# the best of those that are checked for a real match, and the passages that are then scored.
_MAX_ESTIMATED, _MAX_CANDIDATES, _MAX_SCORED = 1000, 200, 30
# Factors for a word's weight. The title's words are true of the whole page, and so say little about
# which part of it answers.
_IN_TITLE = 0.35
_IN_LABEL, _IN_FIRST_LINE, _REPEATED = 1.6, 1.15, 1.1
_MIN_SHARE_OF_BEST = 0.6  # what a further passage must score


class PagePassages(Struct, frozen=True):
    """A page that was found, with its passages, the best first."""

    document: Document
    passages: list[Span]


class PassageAnswer(Struct, frozen=True):
    """One page of search results. `corrected` and `partial` are as in a `SearchAnswer`."""

    total: int
    corrected: str | None
    partial: bool
    excluded: list[str]  # the words and phrases that the query rules out
    pages: list[PagePassages]


def passage_answer(search: SearchExecution, results: Results, size: int) -> PassageAnswer:
    """Return the results that `search` has produced, with passages of at most `size` bytes."""
    query, near = search.query, {page.id: page for page in search.near}
    words = dict.fromkeys(query.highlighted_words(search.prefix))
    weights = {word: query.weight([word]) for word in words}
    weights = dict(Counter(weights).most_common(_MAX_WORDS))
    pages = [
        PagePassages(
            d, PassageScorer(d, weights, search.prefix, size).best(near.get(page_id(d.url)))
        )
        for _, d in results.hits
    ]
    corrected = query.text if query.text != search.typed else None
    pinned = sum(page_id(page.document.url) in search.selection.pins for page in pages)
    partial = search.lacks_words and results.total > pinned
    excluded = [" ".join(words) for words in query.parsed.excluded]
    return PassageAnswer(results.total, corrected, partial, excluded, pages)


class PassageScorer:
    """Scores the passages of one page for one query."""

    def __init__(
        self, document: Document, weights: Mapping[str, float], prefix: str, size: int
    ) -> None:
        self._document, self._body, self._size = document, document.body, size
        self._lines = PageLines(document, size)
        self._markers = {
            word: Marker([word], prefix if word == prefix else "", document.language)
            for word in weights
        }
        self._in_title = {word for word in weights if self._has(word, document.title)}
        self._weights = {
            word: weight * (_IN_TITLE if word in self._in_title else 1)
            for word, weight in weights.items()
        }
        # Looking for roots is fast, but also finds other words. `_confirm` takes those out.
        marker = Marker(weights, prefix, document.language)
        roots = {word: without_joiners(marker.root(word)) for word in weights}
        folded = marker.fold("\n".join(self._lines.texts))
        self._words = [
            [word for word, root in roots.items() if root in line]
            for line in without_joiners(folded).split("\n")
        ]
        self._confirmed: set[int] = set()

    def best(self, near: NearPage | None) -> list[Span]:
        """Return up to MAX_PASSAGES that do not overlap. A page with any text has one."""
        if not self._lines.texts:
            return []
        ranked = self._by_words()
        if near and (near.is_related or not ranked):
            has_all_words = ranked and self._has_all_words(ranked[0])
            ranked.insert(1 if has_all_words else 0, self._by_meaning(near))
        if not ranked or self._in_title == self._weights.keys():  # the page as a whole is wanted
            ranked.insert(0, self._lines.passage_at(0))
        chosen: list[Span] = []
        for span in map(self._lines.with_context, ranked):
            if not any(map(span.overlaps, chosen)):
                chosen.append(span)
            if len(chosen) == MAX_PASSAGES:
                break
        return chosen

    def _by_words(self) -> list[Span]:
        """Return the passages that score well by their words, the best first."""
        own = {n: sum(map(self._weights.__getitem__, w)) for n, w in enumerate(self._words) if w}
        matching = heapq.nlargest(_MAX_ESTIMATED, own, key=own.__getitem__)
        length = self._size * len(self._body) // json_size(self._body)  # in characters

        def estimate(number: int) -> float:
            start = self._lines.starts[number]
            return self._score(Span(start, min(start + length, self._lines.section_end(start))))

        scores: dict[Span, float] = {}
        for number in heapq.nlargest(_MAX_CANDIDATES, matching, key=estimate):
            if len(scores) < _MAX_SCORED and self._confirm(number):
                span = self._lines.passage_at(number)
                for each in self._lines.numbers_in(span):
                    self._confirm(each)
                scores[span] = self._score(span)
        lowest = max(scores.values(), default=0) * _MIN_SHARE_OF_BEST
        good = (span for span, score in scores.items() if score >= lowest)
        return sorted(good, key=lambda span: (-scores[span], span.start))

    def _by_meaning(self, near: NearPage) -> Span:
        passage = next(islice(split_passages(self._document), near.passage, None), None)
        if not passage or passage.start is None:
            return self._lines.passage_at(0)
        return self._lines.passage_at(max(bisect_right(self._lines.starts, passage.start) - 1, 0))

    def _score(self, span: Span) -> float:
        """Sum the weights of the passage's words, with more for those that lead it or recur."""
        factors: dict[str, float] = {}
        numbers = self._lines.numbers_in(span)
        for number in numbers:
            factor = 1.0
            if number == numbers[0]:
                factor = _IN_LABEL if self._lines.is_label(number) else _IN_FIRST_LINE
            for word in self._words[number]:
                factors[word] = min(factors[word] * _REPEATED, 2) if word in factors else factor
        return sum(self._weights[word] * factor for word, factor in factors.items())

    def _confirm(self, number: int) -> bool:
        """Keep only those of a line's words that really match, and tell whether any do."""
        if number not in self._confirmed:
            self._confirmed.add(number)
            line = self._lines.texts[number]
            self._words[number] = [word for word in self._words[number] if self._has(word, line)]
        return bool(self._words[number])

    def _has(self, word: str, text: str) -> bool:
        marker = self._markers[word]
        if is_unspaced(word):  # such a word matches wherever it stands
            return marker.root(word) in marker.fold(text)
        return "<mark>" in marker.mark(text)

    def _has_all_words(self, span: Span) -> bool:
        found = self._in_title.union(*(self._words[each] for each in self._lines.numbers_in(span)))
        return found == self._weights.keys()
