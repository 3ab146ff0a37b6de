"""Term statistics for a query's words: their stems in each language, frequencies and IDF.

A collection can mix languages and a query's language is unknown, so each word is stemmed with every
stemmer that the index uses.
"""

from collections.abc import Iterable, Sequence

from sitesearch.index.analysis import Field
from sitesearch.index.clauses import (
    Bool,
    Clause,
    IndexQuery,
    Phrase,
    Term,
    TermSet,
    bm25_idf,
    dis_max,
)
from sitesearch.index.interface import IndexReader
from sitesearch.index.stemming import stemmer
from sitesearch.index.tokenizer import DEFAULT_LANGUAGE, is_unspaced, stemmer_name
from sitesearch.search import lexicon
from sitesearch.search.query_parser import QueryWord
from sitesearch.search.searched_fields import ALL_FIELDS, SearchedFields
from sitesearch.search.stopwords import is_stop_word

_MAIN_SHARE = 1 / 20  # a language with this share of the pages is one of the collection's main ones
_MAX_DICTIONARIES = 4  # each takes up to 50 MB


class Vocabulary:
    """Caches term statistics for one request, and builds the clauses that match a word.

    Call `look_up` on words before passing them to any other method. Each call can cost a request to
    the engine, so pass many words at a time.
    """

    def __init__(
        self, index: IndexReader, stemmers: frozenset[str], fields: SearchedFields = ALL_FIELDS
    ) -> None:
        """`stemmers` is a guess at the index's stemmers. A wrong guess costs one more request."""
        self.index, self.fields = index, fields
        self.stemmers = stemmers
        self.page_count = 0
        self.has_variants = False
        self.languages: dict[str, float] = {}  # each one's share of the pages, the largest first
        self.main_languages: dict[str, float] = {}
        self._doc_freqs: dict[Term, int] = {}
        # for each word, its stem from each stemmer
        self._stems_by_word: dict[str, dict[str, str]] = {}

    def look_up(self, words: Iterable[str]) -> None:
        """Get the document frequencies of these words and their stems from the index."""
        new = {word: self._stem(word) for word in words if word not in self._stems_by_word}
        if self.page_count and not new:
            return
        terms = {Term(Field.WORDS, word) for word in new}
        terms |= {Term(Field.TEXT, stem) for forms in new.values() for stem in forms.values()}
        missing = list(terms - self._doc_freqs.keys())
        statistics = self.index.statistics(missing)
        self.page_count = statistics.page_count
        self.has_variants = statistics.has_variants
        self._doc_freqs.update(zip(missing, statistics.doc_freqs, strict=True))
        self._stems_by_word |= new
        pages = sorted(statistics.pages_by_language.items(), key=lambda each: (-each[1], each[0]))
        total = sum(count for _, count in pages)
        self.languages = {language: count / total for language, count in pages}
        self.main_languages = {k: v for k, v in self.languages.items() if v >= _MAIN_SHARE}
        if (stemmers := frozenset(map(stemmer_name, self.languages))) != self.stemmers:
            self.stemmers, known, self._stems_by_word = stemmers, self._stems_by_word, {}
            self.look_up(known)

    def term_doc_freqs(self, terms: Sequence[Term]) -> list[int]:
        """Return how many pages have each of these terms, which may be of any field."""
        if missing := [term for term in terms if term not in self._doc_freqs]:
            counts = self.index.statistics(missing).doc_freqs
            self._doc_freqs.update(zip(missing, counts, strict=True))
        return [self._doc_freqs[term] for term in terms]

    def stems(self, word: str) -> list[str]:
        """Return the word's stems that some page has, the commonest last."""
        present = filter(self._stem_doc_freq, dict.fromkeys(self._stems_by_word[word].values()))
        return sorted(present, key=self._stem_doc_freq)

    def stemmed_phrases(self, words: Sequence[str]) -> list[tuple[str, ...]]:
        """Return the words as stemmed in each language, the commonest last.

        A language is left out if one of its stems is on no page.
        """
        stemmed = zip(*(self._stems_by_word[word].values() for word in words), strict=True)
        counts = {stems: min(map(self._stem_doc_freq, stems)) for stems in stemmed}
        return sorted(filter(counts.get, counts), key=counts.__getitem__)

    def exact_doc_freq(self, word: str) -> int:
        """Return how many pages have the word in exactly this form, unstemmed."""
        return self._doc_freqs[Term(Field.WORDS, word)]

    def doc_freq(self, word: str) -> int:
        """Return about how many pages have the word in any inflection."""
        return max(
            [
                self.exact_doc_freq(word),
                *map(self._stem_doc_freq, self._stems_by_word[word].values()),
            ]
        )

    def exists(self, word: str) -> bool:
        """Tell whether some page has the word in any inflection.

        Unlike `doc_freq`, this is not misled when the word's stem in one language happens to occur
        in the pages of another.
        """
        return bool(
            self.exact_doc_freq(word)
            or (self.doc_freq(word) and self.count_matches(self.word_clause(word)))
        )

    def is_stop_word(self, word: QueryWord) -> bool:
        """Tell whether the word is a stop word in one of the collection's main languages.

        A minor language's stop word, such as the German "die", can be a content word in the main
        language. So it counts only if it is also common in the collection.
        """
        is_common = self.doc_freq(word.text) >= self.page_count / 20
        return word.is_contraction or any(
            is_stop_word(word.typed.lower(), stemmer_name(language))
            for language, share in self.main_languages.items()
            if share >= 1 / 5 or is_common
        )

    def is_real_word(self, word: QueryWord) -> bool:
        """Tell whether the word exists in a language of the collection, or is common in English."""
        return not is_unspaced(word.text) and (self._is_common(word) or bool(self._lemmas(word)))

    def is_rare_inflection(self, word: QueryWord) -> bool:
        """Tell whether a real word is only an uncommon form of another, as "polices" is."""
        return not self._is_common(word) and word.text not in self._lemmas(word)

    def zipf(self, word: str) -> float:
        """Return how common a word is in the collection's languages, whatever its pages say."""
        return lexicon.zipf(word, self.main_languages)

    def idf(self, word: str) -> float:
        """Return the word's inverse document frequency, as BM25 defines it."""
        return bm25_idf(self.doc_freq(word), self.page_count)

    def idf_correction(self, word: str, stem: str) -> float:
        """Return the factor that replaces the stem's IDF by the word's in a BM25 score.

        Without it, a common word would score as a rare one in the pages of a minor language.
        """
        return self.idf(word) / bm25_idf(self._stem_doc_freq(stem), self.page_count)

    def word_clause(self, word: str) -> Clause:
        """Match the pages that have the word, in any inflection of the page's own language."""
        forms, choices = self._stems_by_word[word], list[Clause]()
        for stem in self.stems(word):
            anywhere = Term(Field.TEXT, stem, self.idf_correction(word, stem))
            term = self.fields.with_stems(anywhere, [stem])
            own = tuple(code for code in self.languages if forms[stemmer_name(code)] == stem)
            is_universal = len(own) == len(self.languages)
            choices.append(term if is_universal else Bool((term, TermSet(Field.LANGUAGE, own))))
        return dis_max(choices)

    def phrase_clause(self, words: Sequence[str]) -> Clause:
        """Match the pages that have the words side by side, in any inflection."""
        if len(words) == 1:
            return self.word_clause(words[0])
        phrases = self.stemmed_phrases(words)
        return dis_max([self.fields.with_stems(Phrase(Field.TEXT, each), each) for each in phrases])

    def all_words_clause(self, words: Sequence[str]) -> Clause:
        """Match the pages that have all the words, wherever they stand."""
        return Bool(must=tuple(map(self.word_clause, words)))

    def has_phrase(self, words: Sequence[str]) -> bool:
        """Tell whether some page has the words side by side."""
        return bool(self.stemmed_phrases(words) and self.count_matches(self.phrase_clause(words)))

    def count_matches(self, clause: Clause) -> int:
        """Run the clause on the index, and return how many pages match."""
        return self.index.search(IndexQuery(clause=clause, limit=0)).total

    def _is_common(self, word: QueryWord) -> bool:
        return lexicon.is_common_word(word.text, (*self.languages, DEFAULT_LANGUAGE))

    def _lemmas(self, word: QueryWord) -> set[str]:
        return lexicon.lemmas(word.typed, list(self.main_languages)[:_MAX_DICTIONARIES])

    def _stem(self, word: str) -> dict[str, str]:
        return {name: stemmer(name)(word) for name in sorted(self.stemmers)}

    def _stem_doc_freq(self, stem: str) -> int:
        return self._doc_freqs[Term(Field.TEXT, stem)]
