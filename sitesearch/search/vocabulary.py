"""What the index knows of words: their stems in its languages, and how rare they are."""

import math
from collections.abc import Iterable, Mapping, Sequence

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Clause, Fixed, Phrase, Selection, Sum, Term, best
from sitesearch.index.interface import Index
from sitesearch.index.words import stemmer
from sitesearch.search.stopwords import is_stop_word
from sitesearch.search.syntax import Word


class Vocabulary:
    """Made for one request. `learn` words before asking about them, many at a time."""

    def __init__(self, index: Index, stemmers: frozenset[str]) -> None:
        """`stemmers` is a guess, which spares a second question to the engine when it is right."""
        self.index = index
        self.stemmers = stemmers
        self.pages = 0
        self._pages_by_stemmer: Mapping[str, int] = {}
        self._counts: dict[Term, int] = {}
        self._forms: dict[str, dict[str, str]] = {}  # by word, its stem from each stemmer

    def learn(self, words: Iterable[str]) -> None:
        new = {word: self._stem(word) for word in words if word not in self._forms}
        if self.pages and not new:
            return
        terms = {Term(Field.WORDS, word) for word in new}
        terms |= {Term(Field.TEXT, stem) for forms in new.values() for stem in forms.values()}
        asked = list(terms - self._counts.keys())
        statistics = self.index.statistics(asked)
        self.pages = statistics.pages
        self._counts.update(zip(asked, statistics.counts, strict=True))
        self._forms |= new
        self._pages_by_stemmer = statistics.stemmers
        if statistics.stemmers.keys() != self.stemmers:
            self.stemmers, known, self._forms = frozenset(statistics.stemmers), self._forms, {}
            self.learn(known)

    def stems(self, word: str) -> list[str]:
        """The word's stems that some page has, the commonest last."""
        present = filter(self._pages_with, dict.fromkeys(self._forms[word].values()))
        return sorted(present, key=self._pages_with)

    def phrases(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """The words' stems, in each language in which pages have them all; the commonest last."""
        stemmed = zip(*(self._forms[word].values() for word in words), strict=True)
        counts = {stems: min(map(self._pages_with, stems)) for stems in stemmed}
        return sorted(filter(counts.get, counts), key=counts.__getitem__)

    def spelled(self, word: str) -> int:
        """How many pages have the word just so."""
        return self._counts[Term(Field.WORDS, word)]

    def count(self, word: str) -> int:
        """About how many pages have the word in any form."""
        return max([self.spelled(word), *map(self._pages_with, self._forms[word].values())])

    def exists(self, word: str) -> bool:
        """Unlike `count`, it is not misled by one language's stem in another's pages."""
        return bool(self.spelled(word) or (self.count(word) and self.matches(self.any_form(word))))

    def is_filler(self, word: Word) -> bool:
        """A minor language's stop word, such as "die", can be a telling word in the main one."""
        is_common = self.count(word.text) >= self.pages / 20
        return any(
            is_stop_word(word.typed.lower(), name)
            for name, pages in self._pages_by_stemmer.items()
            if pages >= self.pages / 5 or (is_common and pages >= self.pages / 20)
        )

    def rarity(self, word: str) -> float:
        return self._idf(self.count(word))

    def evenness(self, word: str, stem: str) -> float:
        """A factor for BM25, to which a common word would look rare in a minor language."""
        return self.rarity(word) / self._idf(self._pages_with(stem))

    def any_form(self, word: str) -> Clause:
        """Pages that have the word, as their own language inflects it."""
        forms, choices = self._forms[word], list[Clause]()
        for stem in self.stems(word):
            term = Term(Field.TEXT, stem, self.evenness(word, stem))
            own = [Term(Field.STEMMER, name) for name, form in forms.items() if form == stem]
            choices.append(term if len(own) == len(forms) else Sum((term, Fixed(best(own), 0))))
        return best(choices)

    def in_a_row(self, words: Sequence[str]) -> Clause:
        if len(words) == 1:
            return self.any_form(words[0])
        return best([Phrase(Field.TEXT, stems) for stems in self.phrases(words)])

    def matches(self, clause: Clause) -> int:
        return self.index.select(Selection(clause=clause, limit=0)).total

    def _stem(self, word: str) -> dict[str, str]:
        return {name: stemmer(name)(word) for name in sorted(self.stemmers)}

    def _pages_with(self, stem: str) -> int:
        return self._counts[Term(Field.TEXT, stem)]

    def _idf(self, count: int) -> float:
        return math.log1p((max(self.pages - count, 0) + 0.5) / (count + 0.5))
