"""Choose the passages of a page that best answer a query, for a reader who wants no snippet.

A passage begins at a line that has some of the query's words, or where the page is nearest to the
query in meaning. It runs on to its size or to the end of its section.
"""

import heapq
import re
from bisect import bisect_left, bisect_right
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
from sitesearch.search.page_text import end_within, json_size, spans

MAX_PASSAGES = 3  # of one page
_MAX_WORDS = 16  # only this many of the query's words are scored, the weightiest
# The work on a very long page is bounded in three steps: the lines whose passages get an estimate,
# the best of those that are checked for a real match, and the passages that are then scored.
_MAX_ESTIMATED, _MAX_CANDIDATES, _MAX_SCORED = 1000, 200, 30
_MAX_LABEL_LENGTH = 80  # a line this short is likely to be a heading, a term or a table's cell
_LINE = re.compile(r"[^\n]+")
# Factors for a word's weight. The title's words are true of the whole page, and so say little about
# which part of it answers.
_IN_TITLE = 0.35
_IN_LABEL, _IN_FIRST_LINE, _REPEATED = 1.6, 1.15, 1.1
_MIN_SHARE_OF_BEST = 0.6  # what a further passage must score


class Span(Struct, frozen=True):
    """A part of a document's body, by its offsets in characters."""

    start: int
    end: int

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


class PagePassages(Struct, frozen=True):
    """A page that was found, with its passages, the best first."""

    document: Document
    passages: list[Span]


class PassageAnswer(Struct, frozen=True):
    """One page of search results. `corrected` and `partial` are as in a `SearchAnswer`."""

    total: int
    corrected: str | None
    partial: bool
    pages: list[PagePassages]


def passage_answer(search: SearchExecution, results: Results, size: int) -> PassageAnswer:
    """Return the results that `search` has produced, with passages of at most `size` bytes."""
    query, near = search.query, {page.id: page for page in search.near}
    words = dict.fromkeys(query.highlighted_words(search.prefix))
    weights = {word: query.weight([word]) for word in words}
    weights = dict(Counter(weights).most_common(_MAX_WORDS))
    pages = [
        PagePassages(d, _Page(d, weights, search.prefix, size).best(near.get(page_id(d.url))))
        for _, d in results.hits
    ]
    corrected = query.text if query.text != search.typed else None
    pinned = sum(page_id(page.document.url) in search.selection.pins for page in pages)
    return PassageAnswer(
        results.total, corrected, search.lacks_words and results.total > pinned, pages
    )


class _Page:
    """Scores the passages of one page for one query."""

    def __init__(
        self, document: Document, weights: Mapping[str, float], prefix: str, size: int
    ) -> None:
        self._document, self._body, self._size = document, document.body, size
        self._section_starts = [section.start for section in document.sections]
        self._markers = {
            word: Marker([word], prefix if word == prefix else "", document.language)
            for word in weights
        }
        self._in_title = {word for word in weights if self._has(word, document.title)}
        self._weights = {
            word: weight * (_IN_TITLE if word in self._in_title else 1)
            for word, weight in weights.items()
        }
        # A long paragraph counts as several lines, so that a passage can begin inside it.
        self._lines = [
            span
            for line in _LINE.finditer(self._body)
            for span in spans(self._body, *line.span(), size * 2 // 3)
        ]
        self._line_starts = [start for start, _ in self._lines]
        # Looking for roots is fast, but also finds other words. `_confirm` takes those out.
        marker = Marker(weights, prefix, document.language)
        roots = {word: without_joiners(marker.root(word)) for word in weights}
        folded = marker.fold("\n".join([self._body[start:end] for start, end in self._lines]))
        self._words = [
            [word for word, root in roots.items() if root in line]
            for line in without_joiners(folded).split("\n")
        ]
        self._confirmed: set[int] = set()

    def best(self, near: NearPage | None) -> list[Span]:
        """Return up to MAX_PASSAGES that do not overlap. A page with any text has one."""
        if not self._lines:
            return []
        ranked = self._by_words()
        if near and (near.is_related or not ranked):
            has_all_words = ranked and self._has_all_words(ranked[0])
            ranked.insert(1 if has_all_words else 0, self._by_meaning(near))
        if not ranked or self._in_title == self._weights.keys():  # the page as a whole is wanted
            ranked.insert(0, self._passage_at(0))
        chosen: list[Span] = []
        for span in map(self._with_context, ranked):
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
            start = self._line_starts[number]
            return self._score(Span(start, min(start + length, self._section_end(start))))

        scores: dict[Span, float] = {}
        for number in heapq.nlargest(_MAX_CANDIDATES, matching, key=estimate):
            if len(scores) < _MAX_SCORED and self._confirm(number):
                span = self._passage_at(number)
                for each in self._line_numbers(span):
                    self._confirm(each)
                scores[span] = self._score(span)
        lowest = max(scores.values(), default=0) * _MIN_SHARE_OF_BEST
        good = (span for span, score in scores.items() if score >= lowest)
        return sorted(good, key=lambda span: (-scores[span], span.start))

    def _by_meaning(self, near: NearPage) -> Span:
        passage = next(islice(split_passages(self._document), near.passage, None), None)
        if not passage or passage.start is None:
            return self._passage_at(0)
        return self._passage_at(max(bisect_right(self._line_starts, passage.start) - 1, 0))

    def _passage_at(self, number: int) -> Span:
        """Return the passage from a line on, or from the label that stands just before the line."""
        if self._continues_section(number) and self._is_lone_label(number - 1):
            number -= 1
        start = self._line_starts[number]
        limit = self._section_end(start)
        # A heading alone answers nothing, so a very short section goes on into the next.
        while not self._continues_section(number) and limit - start < self._size // 8:
            if limit == (limit := self._section_end(limit)):
                break
        end = end_within(self._body, start, limit, self._size)
        last = bisect_left(self._line_starts, end) - 1
        if end < limit and last > number and self._is_lone_label(last):
            end = self._line_starts[last]  # it belongs to what follows
        return Span(start, end)

    def _with_context(self, span: Span) -> Span:
        """Lengthen a passage that its section's end has cut short, by the lines before it."""
        number = bisect_left(self._line_starts, span.start)
        while self._continues_section(number):
            if json_size(self._body[self._line_starts[number - 1] : span.end]) > self._size // 2:
                break
            number -= 1
        return Span(self._line_starts[number], span.end)

    def _score(self, span: Span) -> float:
        """Sum the weights of the passage's words, with more for those that lead it or recur."""
        factors: dict[str, float] = {}
        numbers = self._line_numbers(span)
        for number in numbers:
            factor = 1.0
            if number == numbers[0]:
                factor = _IN_LABEL if self._is_label(number) else _IN_FIRST_LINE
            for word in self._words[number]:
                factors[word] = min(factors[word] * _REPEATED, 2) if word in factors else factor
        return sum(self._weights[word] * factor for word, factor in factors.items())

    def _confirm(self, number: int) -> bool:
        """Keep only those of a line's words that really match, and tell whether any do."""
        if number not in self._confirmed:
            self._confirmed.add(number)
            line = self._body[slice(*self._lines[number])]
            self._words[number] = [word for word in self._words[number] if self._has(word, line)]
        return bool(self._words[number])

    def _has(self, word: str, text: str) -> bool:
        marker = self._markers[word]
        if is_unspaced(word):  # such a word matches wherever it stands
            return marker.root(word) in marker.fold(text)
        return "<mark>" in marker.mark(text)

    def _has_all_words(self, span: Span) -> bool:
        found = self._in_title.union(*(self._words[each] for each in self._line_numbers(span)))
        return found == self._weights.keys()

    def _is_label(self, number: int) -> bool:
        start, end = self._lines[number]
        is_whole_line = not start or self._body[start - 1] == "\n"
        return (
            is_whole_line and end - start <= _MAX_LABEL_LENGTH and self._body[end - 1] not in ".。"
        )

    def _is_lone_label(self, number: int) -> bool:
        """Tell whether a line is a label for the text after it, as a defined term is."""
        has_text = number + 1 < len(self._lines) and not self._is_label(number + 1)
        return has_text and self._is_label(number)

    def _continues_section(self, number: int) -> bool:
        """Tell whether a line is in the same section as the line before it."""
        starts = self._line_starts
        return number > 0 and self._section_end(starts[number - 1]) > starts[number]

    def _line_numbers(self, span: Span) -> range:
        """Return the lines that lie wholly in the span, and always its first."""
        first = bisect_left(self._line_starts, span.start)
        last = bisect_left(self._line_starts, span.end) - 1
        return range(first, max(last + (self._lines[last][1] <= span.end), first + 1))

    def _section_end(self, at: int) -> int:
        following = bisect_right(self._section_starts, at)
        return next(iter(self._section_starts[following : following + 1]), len(self._body))
