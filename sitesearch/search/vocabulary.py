"""What the index knows of words: their stems in its languages, and how rare they are."""

import math
from collections.abc import Iterable, Mapping, Sequence

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Bool, Clause, ConstantScore, Phrase, Selection, Term, dis_max
from sitesearch.index.interface import Index
from sitesearch.index.tokenizer import stemmer
from sitesearch.search.query_parser import QueryWord
from sitesearch.search.stopwords import is_stop_word


class Vocabulary:
    """Made for one request. `learn` words before asking about them, many at a time."""

    def __init__(self, index: Index, stemmers: frozenset[str]) -> None:
        """`stemmers` is a guess, which spares a second question to the engine when it is right."""
        self.index = index
        self.stemmers = stemmers
        self.page_count = 0
        self._pages_by_stemmer: Mapping[str, int] = {}
        self._doc_freqs: dict[Term, int] = {}
        self._stems_by_word: dict[str, dict[str, str]] = {}  # by word, its stem from each stemmer

    def look_up(self, words: Iterable[str]) -> None:
        new = {word: self._stem(word) for word in words if word not in self._stems_by_word}
        if self.page_count and not new:
            return
        terms = {Term(Field.WORDS, word) for word in new}
        terms |= {Term(Field.TEXT, stem) for forms in new.values() for stem in forms.values()}
        missing = list(terms - self._doc_freqs.keys())
        statistics = self.index.statistics(missing)
        self.page_count = statistics.page_count
        self._doc_freqs.update(zip(missing, statistics.doc_freqs, strict=True))
        self._stems_by_word |= new
        self._pages_by_stemmer = statistics.pages_by_stemmer
        if statistics.pages_by_stemmer.keys() != self.stemmers:
            self.stemmers, known, self._stems_by_word = (
                frozenset(statistics.pages_by_stemmer),
                self._stems_by_word,
                {},
            )
            self.look_up(known)

    def stems(self, word: str) -> list[str]:
        """The word's stems that some page has, the commonest last."""
        present = filter(self._stem_doc_freq, dict.fromkeys(self._stems_by_word[word].values()))
        return sorted(present, key=self._stem_doc_freq)

    def stemmed_phrases(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """The words' stems, in each language in which pages have them all; the commonest last."""
        stemmed = zip(*(self._stems_by_word[word].values() for word in words), strict=True)
        counts = {stems: min(map(self._stem_doc_freq, stems)) for stems in stemmed}
        return sorted(filter(counts.get, counts), key=counts.__getitem__)

    def exact_doc_freq(self, word: str) -> int:
        """How many pages have the word just so."""
        return self._doc_freqs[Term(Field.WORDS, word)]

    def doc_freq(self, word: str) -> int:
        """About how many pages have the word in any form."""
        return max(
            [
                self.exact_doc_freq(word),
                *map(self._stem_doc_freq, self._stems_by_word[word].values()),
            ]
        )

    def exists(self, word: str) -> bool:
        """Unlike `count`, it is not misled by one language's stem in another's pages."""
        return bool(
            self.exact_doc_freq(word)
            or (self.doc_freq(word) and self.count_matches(self.word_clause(word)))
        )

    def is_stop_word(self, word: QueryWord) -> bool:
        """A minor language's stop word, such as "die", can be a telling word in the main one."""
        is_common = self.doc_freq(word.text) >= self.page_count / 20
        return any(
            is_stop_word(word.typed.lower(), name)
            for name, pages in self._pages_by_stemmer.items()
            if pages >= self.page_count / 5 or (is_common and pages >= self.page_count / 20)
        )

    def idf(self, word: str) -> float:
        return self._bm25_idf(self.doc_freq(word))

    def idf_correction(self, word: str, stem: str) -> float:
        """A factor for BM25, to which a common word would look rare in a minor language."""
        return self.idf(word) / self._bm25_idf(self._stem_doc_freq(stem))

    def word_clause(self, word: str) -> Clause:
        """Pages that have the word, as their own language inflects it."""
        forms, choices = self._stems_by_word[word], list[Clause]()
        for stem in self.stems(word):
            term = Term(Field.TEXT, stem, self.idf_correction(word, stem))
            own = [Term(Field.STEMMER, name) for name, form in forms.items() if form == stem]
            choices.append(
                term if len(own) == len(forms) else Bool((term, ConstantScore(dis_max(own), 0)))
            )
        return dis_max(choices)

    def phrase_clause(self, words: Sequence[str]) -> Clause:
        if len(words) == 1:
            return self.word_clause(words[0])
        return dis_max([Phrase(Field.TEXT, stems) for stems in self.stemmed_phrases(words)])

    def count_matches(self, clause: Clause) -> int:
        return self.index.select(Selection(clause=clause, limit=0)).total

    def _stem(self, word: str) -> dict[str, str]:
        return {name: stemmer(name)(word) for name in sorted(self.stemmers)}

    def _stem_doc_freq(self, stem: str) -> int:
        return self._doc_freqs[Term(Field.TEXT, stem)]

    def _bm25_idf(self, doc_freq: int) -> float:
        return math.log1p((max(self.page_count - doc_freq, 0) + 0.5) / (doc_freq + 0.5))
