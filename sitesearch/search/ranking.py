"""Build the clauses that score a page by the words of a query.

A page's score is a sum of signals, each an optional clause with a weight from this module.
docs/search.md explains the signals, and docs/benchmarks.md how the weights were fitted.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sitesearch.index.analysis import Field, NameKind, custom_term, name_term
from sitesearch.index.clauses import (
    Bool,
    Boost,
    Clause,
    ConstantScore,
    DisMax,
    Phrase,
    Prefix,
    Term,
    dis_max,
)
from sitesearch.index.languages.compound_grammars import GRAMMARS
from sitesearch.search.analysed_query import AnalysedQuery
from sitesearch.search.synonyms import Synonym
from sitesearch.search.tuning import custom_field_weights, field_factors

# Fitted weights. A word's BM25 score in the whole text has the weight 1.
BM25_WEIGHTS = {Field.TITLE: 0.45, Field.HEADINGS: 0.17, Field.LINKS: 0.1}
PHRASE_WEIGHT = 0.6  # the whole query stands in the text as it was typed
BIGRAM_WEIGHT = 0.15  # two adjacent words of a longer query do
# The remaining signals give constant scores, which ignore a page's length.
EXACT_WORD_WEIGHT = 1.3  # the page has the word in the same inflection
SIGNATURE_WEIGHT = 1.3  # the page defines the word as a function
# The whole query equals one of the page's names. The title's weight is set by hand.
NAME_WEIGHTS = {
    NameKind.TITLE: 1.0,
    NameKind.DEFINED_TERM: 1.5,
    NameKind.LINK: 1.35,
    NameKind.SHORT_LINE: 0.65,
}

# Weights that are set by hand, for cases that the collections with judged queries lack.
PRESENCE_WEIGHTS = {Field.TITLE: 0.4, Field.KEYWORDS: 1.5, Field.SUMMARY: 1.2}  # it has the word
EXACT_TITLE_WORD_WEIGHT = 0.6  # the title has "parking", and not only "park"
LEADING_DOT_WEIGHT = 6.0  # high, because ".NET" has little to do with "net"
INNER_WORD_SHARE = 0.5  # of the exact word's weight, if the word is only part of a compound
VERSION_WEIGHTS = {Field.WORDS: 1.3, Field.TITLE_WORDS: 2.0}  # it has just that version number
SYNONYM_WEIGHT = 0.7  # a synonym scores at most this share of what the typed words would

MAX_RANKED_WORDS = 48  # the rarest; only a script without spaces gives a query more
# A suffix of this many letters often makes another word, where a shorter one makes a plural.
_MIN_DERIVING_SUFFIX = 3
_MAX_RANKED_STEMS = 3
_MAX_RANKED_BIGRAMS = 8
# If every word of a phrase is on this many pages, matching it costs more than it helps ranking.
_MAX_PHRASE_DOC_FREQ = 20_000
# Above this many pages, the same holds for scoring a stop word, and for matching a phrase that has
# at most one content word.
MAX_STOP_WORD_DOC_FREQ = 2000
_UNSTEMMED_NAMES = (NameKind.LINK, NameKind.SHORT_LINE)


class Ranking:
    """Builds the scoring clauses of one query.

    Only the `max_ranked` rarest words are scored, which bounds the number of clauses.
    """

    def __init__(self, query: AnalysedQuery, max_ranked: int = MAX_RANKED_WORDS) -> None:
        self.query, self._vocabulary = query, query.vocabulary
        doc_freq = query.vocabulary.doc_freq
        scored = [
            word
            for word in dict.fromkeys([*query.words, *query.required_words])
            if doc_freq(word)
            and not (word in query.stop_words and doc_freq(word) > MAX_STOP_WORD_DOC_FREQ)
        ]
        self._max_ranked = max_ranked
        self._ranked_words = sorted(scored, key=doc_freq)[:max_ranked]
        self._factors = field_factors(query.tuning)
        # A word in a field also counts once as part of the whole text. A factor above 1 multiplies
        # that too, or it would barely show for a field with a small weight.
        self._presence_weights = {
            field: weight
            for field, factor in self._factors.items()
            if (weight := PRESENCE_WEIGHTS.get(field, 0) * factor + max(factor - 1, 0))
        }
        self._custom_weights = custom_field_weights(query.tuning)

    def required(self, end: int | None = None, *, scored: bool = True) -> tuple[Clause, ...]:
        """Return a clause for each required word, and each run with synonyms, before `end`."""
        query, vocabulary = self.query, self._vocabulary
        clauses, plain = [], dict(enumerate(query.words[:end]))
        word_clause = self._word_clause if scored else vocabulary.word_clause
        for synonym in query.synonyms:
            if synonym.positions[-1] in plain:
                typed = [word_clause(plain.pop(at)) for at in synonym.positions]
                clauses.append(self._run_clause(typed, synonym, scored))
        rest = [word for word in query.required_words if word in plain.values()]
        # A word of one character is required besides the n-grams, unless a synonym stands for it.
        covered = "".join(query.words[at] for s in query.synonyms for at in s.positions)
        rest += [word for word in query.required_words if word not in (*query.words, *covered)]
        if not scored:  # the n-grams of one word count as one in a partial match
            whole = [each for each in dict.fromkeys(query.segments) if set(each).issubset(rest)]
            clauses += map(vocabulary.all_words_clause, whole)
            rest = [word for word in rest if not any(word in each for each in whole)]
        return (*clauses, *map(word_clause, rest))

    def code_clause(self, code: Synonym) -> Clause:
        """Match a code's words side by side, or a version number and its releases."""
        if code.version:  # 3.1 finds 3.1.10, but neither 3.10 nor 2.3.1
            releases = Term(Field.WORDS, code.version), Prefix(Field.WORDS, f"{code.version}.")
            return self._vocabulary.fields.with_stems(DisMax(releases), code.version.split("."))
        return self._vocabulary.phrase_clause([self.query.words[at] for at in code.positions])

    def optional(self, *, whole_query: bool = True) -> tuple[Clause, ...]:
        """Return the signals of stop words and of pairs of words, and those of the whole query."""
        query, vocabulary = self.query, self._vocabulary
        signals: list[Clause] = [
            Boost(
                Bool(should=(vocabulary.word_clause(word), self._bm25(word, Field.TITLE))),
                query.importance(word),
            )
            for word in self._ranked_words
            if word not in query.required_words
        ]
        if whole_query:
            signals += self._whole_query_signals(query.words)
            signals += (
                self._name_signals(query.bare_words) if query.bare_words != query.words else ()
            )
        bigrams = [
            list(bigram)
            for bigram in dict.fromkeys(pairwise(query.words) if len(query.words) > 2 else ())
            if set(bigram).issubset(query.required_words) and vocabulary.stemmed_phrases(bigram)
        ]
        bigrams.sort(key=lambda bigram: max(map(vocabulary.doc_freq, bigram)))
        for bigram in bigrams[: min(_MAX_RANKED_BIGRAMS, self._max_ranked)]:
            signals += self._phrase_signal(bigram, BIGRAM_WEIGHT)
        return tuple(signals)

    def _run_clause(self, typed: list[Clause], synonym: Synonym, scored: bool) -> Clause:
        """Match a run of words by the clauses of those that were typed, or by its alternatives."""
        vocabulary, version = self._vocabulary, synonym.version
        code = [ConstantScore(self.code_clause(synonym), 0)] if synonym.is_code else []
        choices: list[Clause] = [Bool(must=(*typed, *code))]
        for words in synonym.alternatives:
            found = self._synonym_clause(words, synonym, scored)
            choices.append(Bool(must=(found, *code)) if version and len(words) > 1 else found)
        if parts := synonym.parts:
            found = vocabulary.all_words_clause(parts)
            choices.append(Boost(found, self._synonym_factor(parts, synonym)))
        if not (version and scored):
            return dis_max(choices)
        idf = vocabulary.idf(version)
        exact = (_any_term(f, [version], idf * weight) for f, weight in VERSION_WEIGHTS.items())
        return Bool(must=(dis_max(choices),), should=tuple(exact))

    def _word_clause(self, word: str) -> Clause:
        """Match one word, with its signals if it is among the ranked words."""
        if word in self._ranked_words:
            return Boost(self._scored_word(word), self.query.importance(word))
        return ConstantScore(self._vocabulary.word_clause(word), 0)

    def _scored_word(self, word: str) -> Clause:
        """Match one word in any inflection, and add its signals from each field."""
        stems, idf = self._stems(word), self._vocabulary.idf(word)
        # Spelling and definitions matter in a name, and ever less in a longer query.
        count = len(self.query.required_words)
        signals = [
            *(self._bm25(word, field) for field in BM25_WEIGHTS),
            *(_any_term(f, stems, idf * weight) for f, weight in self._presence_weights.items()),
            *(
                _any_term(Field.CUSTOM, [custom_term(field, stem) for stem in stems], idf * weight)
                for field, weight in self._custom_weights.items()
            ),
            *self._exact_word_signals(word, idf * EXACT_WORD_WEIGHT / math.sqrt(count)),
            _any_name(NameKind.SIGNATURE, [[s] for s in stems], idf * SIGNATURE_WEIGHT / count),
        ]
        if any(len(word) - len(stem) >= _MIN_DERIVING_SUFFIX for stem in stems):
            weight = EXACT_TITLE_WORD_WEIGHT * self._factors[Field.TITLE] / math.sqrt(count)
            signals.append(_any_term(Field.TITLE_WORDS, [word], idf * weight))
        if word in self.query.parsed.with_leading_dot:
            signals.append(_any_name(NameKind.LEADING_DOT, [[word]], idf * LEADING_DOT_WEIGHT))
        return Bool(must=(self._vocabulary.word_clause(word),), should=tuple(signals))

    def _exact_word_signals(self, word: str, score: float) -> list[Clause]:
        """Reward the word in this inflection, but by less if a page has it only in compounds."""
        term = Term(Field.WORDS, word)
        if self._vocabulary.stemmers.isdisjoint(GRAMMARS):
            return [ConstantScore(term, score)]
        alone = Bool((term,), must_not=(Term(Field.NAMES, name_term(NameKind.INNER_WORD, [word])),))
        inner_score = score * INNER_WORD_SHARE
        return [ConstantScore(term, inner_score), ConstantScore(alone, score - inner_score)]

    def _bm25(self, word: str, field: Field) -> Clause:
        weight = BM25_WEIGHTS[field] * self._factors[field]
        correction = self._vocabulary.idf_correction
        return dis_max([Term(field, s, weight * correction(word, s)) for s in self._stems(word)])

    def _stems(self, word: str) -> list[str]:
        return self._vocabulary.stems(word)[-_MAX_RANKED_STEMS:]

    def _synonym_clause(self, words: Sequence[str], synonym: Synonym, scored: bool) -> Clause:
        """Match a synonym, scored a little below the typed words however much rarer it is."""
        found = self._vocabulary.phrase_clause(words)
        if not scored:
            return found
        if self._max_ranked == MAX_RANKED_WORDS:
            found = self._scored_word(words[0]) if len(words) == 1 else found
            found = Bool(must=(found,), should=tuple(self._whole_query_signals(list(words))))
        return Boost(found, self._synonym_factor(words, synonym))

    def _synonym_factor(self, words: Sequence[str], synonym: Synonym) -> float:
        typed = self.query.weight([self.query.words[position] for position in synonym.positions])
        return SYNONYM_WEIGHT * min(typed / sum(map(self._vocabulary.idf, words)), 1)

    def _whole_query_signals(self, words: list[str]) -> Iterator[Clause]:
        """Yield the signals for pages that have the words as a name, or as a phrase."""
        yield from self._name_signals(words)
        if len(words) > 1:
            yield from self._phrase_signal(words, PHRASE_WEIGHT)

    def _name_signals(self, words: list[str]) -> Iterator[Clause]:
        phrases = self._vocabulary.stemmed_phrases(words)[-_MAX_RANKED_STEMS:]
        for kind, weight in NAME_WEIGHTS.items():
            forms = [tuple(words)] if kind in _UNSTEMMED_NAMES else phrases
            yield _any_name(kind, forms, weight * self.query.weight(words))

    def _phrase_signal(self, words: list[str], weight: float) -> Iterator[Clause]:
        """Yield the words as a phrase, if one of them is rare enough to justify the cost."""
        vocabulary = self._vocabulary
        is_one_word = len(set(words) - self.query.stop_words) <= 1
        most = MAX_STOP_WORD_DOC_FREQ if is_one_word else _MAX_PHRASE_DOC_FREQ
        if min(map(vocabulary.doc_freq, words)) < most:
            weight *= self.query.weight(words) / sum(map(vocabulary.idf, words))
            phrases = vocabulary.stemmed_phrases(words)[-_MAX_RANKED_STEMS:]
            yield dis_max([Phrase(Field.TEXT, stems, weight) for stems in phrases])


def _any_name(kind: NameKind, forms: Sequence[Sequence[str]], score: float) -> Clause:
    return _any_term(Field.NAMES, [name_term(kind, form) for form in forms], score)


def _any_term(field: Field, texts: Sequence[str], score: float) -> Clause:
    return ConstantScore(dis_max([Term(field, text) for text in texts]), score)
