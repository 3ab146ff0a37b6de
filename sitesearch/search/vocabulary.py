"""What the index knows of words: their stems in its languages, and how rare they are."""

import math
from collections.abc import Iterable, Sequence

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Term
from sitesearch.index.interface import Index
from sitesearch.index.words import stemmer, stemmer_name


class Vocabulary:
    """Made for one request. `learn` words before asking about them, many at a time."""

    def __init__(self, index: Index, languages: frozenset[str]) -> None:
        """`languages` is a guess, which spares a second question to the engine when it is right."""
        self.index = index
        self.pages = 0
        self._counts: dict[Term, int] = {}
        self._assume(languages)

    def learn(self, words: Iterable[str]) -> None:
        words = list(words)
        terms = {Term(Field.WORDS, word) for word in words}
        terms |= {Term(Field.TEXT, stem(word)) for word in words for stem in self._stemmers}
        asked = list(terms - self._counts.keys())
        if self._counts and not asked:
            return
        statistics = self.index.statistics(asked)
        self.pages = statistics.pages
        self._counts.update(zip(asked, statistics.counts, strict=True))
        if statistics.languages != self.languages:
            self._assume(statistics.languages)
            self.learn(words)

    def stems(self, word: str) -> list[str]:
        """The word's stems that some page has."""
        return [stems[0] for stems in self.phrases([word])]

    def phrases(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """The words' stems, in each language in which pages have them all; the commonest last."""
        stemmed = dict.fromkeys(tuple(map(stem, words)) for stem in self._stemmers)
        counts = {stems: min(map(self._pages_with_stem, stems)) for stems in stemmed}
        return sorted(filter(counts.get, counts), key=counts.__getitem__)

    def spelled(self, word: str) -> int:
        """How many pages have the word just so."""
        return self._counts.get(Term(Field.WORDS, word), 0)

    def count(self, word: str) -> int:
        """How many pages have the word in any form."""
        counts = (self._pages_with_stem(stem(word)) for stem in self._stemmers)
        return max(self.spelled(word), *counts, 0)

    def rarity(self, word: str) -> float:
        """BM25's inverse document frequency."""
        count = self.count(word)
        return math.log1p((max(self.pages - count, 0) + 0.5) / (count + 0.5))

    def _pages_with_stem(self, stem: str) -> int:
        return self._counts.get(Term(Field.TEXT, stem), 0)

    def _assume(self, languages: frozenset[str]) -> None:
        self.languages = languages
        self._stemmers = [stemmer(name) for name in sorted(set(map(stemmer_name, languages)))]
