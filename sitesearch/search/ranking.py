"""Build the clauses that decide which pages match a query and how they score.

A page's score is a sum of signals, each an optional clause with a weight from this module.
docs/search.md explains the signals.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from sitesearch.index.analysis import Field, NameKind, name_term
from sitesearch.index.clauses import (
    Bool,
    Boost,
    Clause,
    ConstantScore,
    DisMax,
    MatchAll,
    Phrase,
    Prefix,
    Term,
    dis_max,
)
from sitesearch.search.query_parser import MAX_WORDS, ParsedQuery
from sitesearch.search.tuning import Synonym
from sitesearch.search.vocabulary import Vocabulary

# Weights of the BM25 score of a word, and of the query as a phrase, in each field. A word's BM25
# score in the whole text has the weight 1.
BM25_WEIGHTS = {Field.TITLE: 0.3, Field.HEADINGS: 0.1, Field.LINKS: 0.25, Field.ADDRESS: 0.12}
PHRASE_WEIGHTS = {Field.TEXT: 1.2, Field.TITLE: 0.2, Field.HEADINGS: 0.1}
# The next weights give constant scores, which ignore a page's length. Each is multiplied by the IDF
# of the words. These two apply when a field has the word's stem, or its exact spelling.
STEM_WEIGHTS = {Field.TITLE: 0.4, Field.KEYWORDS: 1.6, Field.SUMMARY: 1.4}
EXACT_WORD_WEIGHTS = {Field.WORDS: 0.75, Field.TITLE_WORDS: 0.4, Field.LABEL_WORDS: 0.18}
# These two apply when the whole query equals one of the page's names (see `NameKind`).
QUERY_NAME_WEIGHTS = {
    NameKind.TITLE: 1.2,
    NameKind.TITLE_PART: 0.3,
    NameKind.HEADING: 0.35,
    NameKind.DEFINED_TERM: 1.0,
    NameKind.LINK: 0.7,
    NameKind.KEYWORD: 0.5,
    NameKind.SIGNATURE: 0.9,
    NameKind.FIRST_WORD: 0.5,
}
UNSTEMMED_NAME_WEIGHTS = {NameKind.UNSTEMMED_LINK: 1.05, NameKind.UNSTEMMED_LINE: 0.6}
# These apply when one word of a longer query equals one of the page's names.
WORD_NAME_WEIGHTS = {
    NameKind.HEADING: 0.35,
    NameKind.DEFINED_TERM: 0.55,
    NameKind.SIGNATURE: 0.95,
    NameKind.FIRST_WORD: 0.25,
}
# This applies when two adjacent words of a longer query are also adjacent on the page.
BIGRAM_WEIGHT = 0.15
LEADING_DOT_WEIGHT = 6.0  # high, because ".NET" has little to do with "net"
COVERAGE_WEIGHT = 1.5  # for each query word that a partial match has
# While the last word is being typed, these apply when it starts a word of a field, or when the
# query starts one of the page's names.
PREFIX_WEIGHTS = {Field.LABEL_WORDS: 1.5, Field.TITLE_WORDS: 6.0}
NAME_PREFIX_WEIGHTS = {
    NameKind.TITLE: 2.0,
    NameKind.DEFINED_TERM: 1.2,
    NameKind.UNSTEMMED_LINK: 1.2,
}
MIN_PREFIX_LENGTH = 3
# A synonym scores at most this fraction of what the typed words would.
SYNONYM_WEIGHT = 0.7

# Elasticsearch and OpenSearch allow at least 1,024 clauses. These limits keep a query below that.
_MAX_RANKED_WORDS = 6
_MAX_RANKED_STEMS = 3
_MAX_RANKED_BIGRAMS = 4
# If every word of a phrase is on this many pages, matching it costs more than it helps ranking.
_MAX_PHRASE_DOC_FREQ = 20_000
# Above this many pages, the same holds for scoring a stop word, and for matching a phrase that has
# at most one content word.
_MAX_STOP_WORD_DOC_FREQ = 2000


class QueryBuilder:
    """Builds the clauses for each way of matching one parsed query.

    The vocabulary must already have looked up the words of the query and of its synonyms.
    """

    def __init__(
        self, parsed: ParsedQuery, synonyms: Sequence[Synonym], vocabulary: Vocabulary
    ) -> None:
        self._parsed, self._synonyms, self._vocabulary = parsed, synonyms, vocabulary
        self._words = [word.text for word in parsed.words]
        content_words = [word.text for word in parsed.words if not vocabulary.is_stop_word(word)]
        self._content_words = content_words or self._words
        self._stop_words = set(self._words).difference(content_words)
        # A short query such as "order by" needs all its words. A longer one such as "how do I
        # order" needs only its content words, which are those that are not stop words.
        self.required_words = self._content_words if len(self._words) > 2 else self._words
        rarest_first = sorted(dict.fromkeys(self.required_words), key=vocabulary.doc_freq)
        self._ranked_words = rarest_first[:_MAX_RANKED_WORDS]

    def match_all_words(self) -> Clause:
        """Match the pages that have every required word, or all pages if there are no words."""
        if not self._words:
            return MatchAll()
        return Bool(
            must=(*self._word_clauses(self.required_words), *self._quoted_phrases()),
            should=self._phrase_signals(self._words),
        )

    def match_some_words(self) -> Clause | None:
        """Match the pages that have any content word, favouring those with more and rarer ones.

        Quoted phrases are still required. Return None if this is no looser than `match_all_words`.
        """
        clauses = self._word_clauses(self._content_words)
        if len(clauses) < 2 and self._content_words == self.required_words:
            return None
        word_clause, idf = self._vocabulary.word_clause, self._vocabulary.idf
        coverage = [
            ConstantScore(word_clause(word), COVERAGE_WEIGHT * idf(word))
            for word in self._ranked_words
        ]
        return Bool(
            must=(Bool(should=clauses), *self._quoted_phrases()),
            should=(*coverage, *self._phrase_signals(self._words)),
        )

    def match_title_prefix(self) -> Clause:
        """Match a query of one or two letters as a prefix of title words only.

        So short a prefix starts some word on nearly every page.
        """
        (prefix,) = self._words
        in_title = ConstantScore(
            Prefix(Field.TITLE_WORDS, prefix), PREFIX_WEIGHTS[Field.TITLE_WORDS]
        )
        whole = ConstantScore(Term(Field.TITLE_WORDS, prefix), PREFIX_WEIGHTS[Field.TITLE_WORDS])
        return Bool(
            must=(in_title,),
            should=(whole, *self._name_prefix_signals([], prefix, [NameKind.TITLE])),
        )

    def match_prefix(self) -> Clause:
        """Match with the last word as a prefix, and also score it as a whole word."""
        *before, last = self._words
        anywhere = Prefix(Field.WORDS, last)
        # "tab" is rare as a whole word, but its high IDF must not make it outrank "table". So its
        # whole-word score is scaled by its share of the pages that match the prefix.
        count = self._vocabulary.doc_freq(last) if len(last) >= MIN_PREFIX_LENGTH else 0
        whole_word_share = count and min(
            count / max(self._vocabulary.count_matches(ConstantScore(anywhere, 1)), 1), 1
        )
        clauses = self._word_clauses(self.required_words, len(before))
        # On a large site, a prefix of one letter is not required: nearly every page has a word that
        # starts with it, and it would expand to thousands of terms.
        skip_prefix = (
            clauses
            and len(last.encode()) == 1
            and self._vocabulary.page_count > _MAX_STOP_WORD_DOC_FREQ
        )
        as_prefix = Bool(
            must=(
                *clauses,
                *(() if skip_prefix else [ConstantScore(anywhere, 1)]),
                *self._quoted_phrases(),
            ),
            should=(
                *(
                    ConstantScore(Prefix(field, last), score)
                    for field, score in PREFIX_WEIGHTS.items()
                ),
                *self._name_prefix_signals(before, last, NAME_PREFIX_WEIGHTS),
            ),
        )
        if not whole_word_share:
            return as_prefix
        return Bool(should=(as_prefix, Boost(self.match_all_words(), whole_word_share)))

    def excluded(self) -> tuple[Clause, ...]:
        """Return a clause for each word or phrase that the query excludes."""
        return tuple(map(self._vocabulary.phrase_clause, self._parsed.excluded))

    def _word_clauses(self, required: Sequence[str], end: int = MAX_WORDS) -> tuple[Clause, ...]:
        """Return a clause for each required word, and each run with synonyms, before `end`."""
        clauses, plain = [], dict(enumerate(self._words[:end]))
        for synonym in (each for each in self._synonyms if each.positions.stop <= end):
            as_typed = Bool(
                must=tuple(self._word_clause(plain.pop(position)) for position in synonym.positions)
            )
            clauses.append(
                DisMax(
                    (as_typed, *(self._synonym_clause(a, synonym) for a in synonym.alternatives))
                )
            )
        rest = (word for word in dict.fromkeys(plain.values()) if word in required)
        return (*clauses, *map(self._word_clause, rest))

    def _word_clause(self, word: str) -> Clause:
        """Match one word, with all its ranking signals only if they are worth their cost."""
        is_too_common = (
            word in self._stop_words and self._vocabulary.doc_freq(word) > _MAX_STOP_WORD_DOC_FREQ
        )
        if word in self._ranked_words and not (is_too_common and len(self._words) > 1):
            return self._scored_word(word)
        return self._vocabulary.word_clause(word)

    def _scored_word(self, word: str) -> Clause:
        """Match one word in any inflection, and add its signals from each field."""
        stems = self._vocabulary.stems(word)[-_MAX_RANKED_STEMS:]
        idf = self._vocabulary.idf(word)
        correction = {stem: self._vocabulary.idf_correction(word, stem) for stem in stems}
        signals = [
            dis_max([Term(f, s, correction[s] * w) for s in stems]) for f, w in BM25_WEIGHTS.items()
        ]
        signals += [ConstantScore(_any_term(f, stems), idf * w) for f, w in STEM_WEIGHTS.items()]
        signals += [ConstantScore(Term(f, word), idf * w) for f, w in EXACT_WORD_WEIGHTS.items()]
        if word in self._parsed.with_leading_dot:
            signals += _name_signals({NameKind.LEADING_DOT: LEADING_DOT_WEIGHT}, [[word]], idf)
        if len(self._words) > 1:
            signals += _name_signals(WORD_NAME_WEIGHTS, [[stem] for stem in stems], idf)
        return Bool(must=(self._vocabulary.word_clause(word),), should=tuple(signals))

    def _synonym_clause(self, words: Sequence[str], synonym: Synonym) -> Clause:
        """Match a synonym, scored a little below the typed words however much rarer it is."""
        idf = self._vocabulary.idf
        typed_idf = sum(idf(self._words[position]) for position in synonym.positions)
        found = (
            self._scored_word(words[0])
            if len(words) == 1
            else self._vocabulary.phrase_clause(words)
        )
        factor = SYNONYM_WEIGHT * min(typed_idf / sum(map(idf, words)), 1)
        return Boost(Bool(must=(found,), should=self._phrase_signals(words, bigrams=False)), factor)

    def _quoted_phrases(self) -> Iterator[Clause]:
        for positions in self._parsed.phrases:
            yield ConstantScore(
                self._vocabulary.phrase_clause(self._words[positions.start : positions.stop]), 0
            )

    def _phrase_signals(self, words: Sequence[str], bigrams: bool = True) -> tuple[Clause, ...]:
        """Return the signals for the words taken together: as a name, a phrase and bigrams."""
        vocabulary = self._vocabulary
        phrases = vocabulary.stemmed_phrases(words)[-_MAX_RANKED_STEMS:]
        idf = sum(map(vocabulary.idf, words))
        signals = [
            *_name_signals(QUERY_NAME_WEIGHTS, phrases, idf),
            *_name_signals(UNSTEMMED_NAME_WEIGHTS, [words], idf),
        ]
        if len(words) > 1:
            signals += [
                dis_max([Phrase(field, stems, weight) for stems in phrases])
                for field, weight in PHRASE_WEIGHTS.items()
                if field is not Field.TEXT or self._is_worth_checking(words)
            ]
        if len(words) > 2 and bigrams:
            rarest_bigrams = sorted(
                pairwise(words), key=lambda bigram: max(map(vocabulary.doc_freq, bigram))
            )
            signals += [
                ConstantScore(
                    vocabulary.phrase_clause(bigram),
                    BIGRAM_WEIGHT * sum(map(vocabulary.idf, bigram)),
                )
                for bigram in rarest_bigrams[:_MAX_RANKED_BIGRAMS]
                if self._is_worth_checking(bigram) and set(bigram).issubset(self.required_words)
            ]
        return tuple(signals)

    def _name_prefix_signals(
        self, before: Sequence[str], last: str, kinds: Iterable[NameKind]
    ) -> Iterator[Clause]:
        """Yield the signals for pages with a name that starts with what was typed."""
        idf = 1 + sum(map(self._vocabulary.idf, before))
        for stems in self._vocabulary.stemmed_phrases(before)[-1:] if before else [()]:
            for kind in kinds:
                prefix = name_term(
                    kind, [*(before if kind is NameKind.UNSTEMMED_LINK else stems), last]
                )
                yield ConstantScore(Prefix(Field.NAMES, prefix), idf * NAME_PREFIX_WEIGHTS[kind])

    def _is_worth_checking(self, words: Sequence[str]) -> bool:
        """Tell whether one of the words is rare enough to justify a phrase query on the text."""
        most = (
            _MAX_PHRASE_DOC_FREQ
            if len(set(words) - self._stop_words) > 1
            else _MAX_STOP_WORD_DOC_FREQ
        )
        return min(map(self._vocabulary.doc_freq, words)) < most


def _name_signals(
    weights: Mapping[NameKind, float], forms: Sequence[Sequence[str]], idf: float
) -> Iterator[Clause]:
    """Yield, for each kind of name, a signal for pages with a name equal to one of `forms`."""
    for kind, weight in weights.items():
        yield ConstantScore(
            _any_term(Field.NAMES, [name_term(kind, form) for form in forms]), idf * weight
        )


def _any_term(field: Field, texts: Sequence[str]) -> Clause:
    return dis_max([Term(field, text) for text in texts])
