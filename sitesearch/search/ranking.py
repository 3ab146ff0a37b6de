"""Which pages match a query, and the signals that order them. docs/search.md explains them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from sitesearch.index.analysis import Field, Name, name
from sitesearch.index.clauses import (
    Best,
    Clause,
    Everything,
    Fixed,
    Phrase,
    Prefix,
    Sum,
    Term,
    best,
)
from sitesearch.search.syntax import Parsed
from sitesearch.search.tuning import Synonym
from sitesearch.search.vocabulary import Vocabulary

# BM25 of each word in a field, where the whole text counts 1.
WORD_IN = {Field.TITLE: 0.3, Field.HEADINGS: 0.1, Field.LINKS: 0.25, Field.ADDRESS: 0.12}
PHRASE_IN = {Field.TEXT: 1.2, Field.TITLE: 0.2, Field.HEADINGS: 0.1}
# The rest are multiples of the words' rarity, and take no account of a page's length.
STEM_IN = {Field.KEYWORDS: 1.6, Field.SUMMARY: 1.4}
SPELLED_IN = {Field.WORDS: 0.75, Field.TITLE_WORDS: 0.4, Field.LABEL_WORDS: 0.18}
QUERY_IS = {
    Name.TITLE: 1.2,
    Name.TITLE_PART: 0.3,
    Name.HEADING: 0.35,
    Name.TERM: 1.0,
    Name.LINK: 0.7,
    Name.KEYWORD: 0.5,
    Name.SIGNATURE: 0.9,
    Name.OPENER: 0.5,
}
SPELLED_QUERY_IS = {Name.SPELLED_LINK: 1.05, Name.SPELLED_LINE: 0.6}
WORD_IS = {Name.HEADING: 0.35, Name.TERM: 0.55, Name.SIGNATURE: 0.95, Name.OPENER: 0.25}
PAIR = 0.15
COVERED = 1.5  # for each word of a partial match
PREFIX_IN = {Field.WORDS: 1.0, Field.LABEL_WORDS: 2.0, Field.TITLE_WORDS: 8.0}
SYNONYM = 0.7

# Elasticsearch and OpenSearch take at least 1,024 clauses, and these keep a query below that.
_RANKED_WORDS = 6
_RANKED_STEMS = 3
_RANKED_PAIRS = 4
# A phrase of words that are all this common costs more to check than it tells.
_PAGES_FOR_PHRASES = 20_000


class Ranking:
    def __init__(self, parsed: Parsed, synonyms: Sequence[Synonym], vocabulary: Vocabulary) -> None:
        self._parsed, self._synonyms, self._vocabulary = parsed, synonyms, vocabulary
        self._words = [word.text for word in parsed.words]
        self._ranked = sorted(dict.fromkeys(self._words), key=vocabulary.count)[:_RANKED_WORDS]

    def all_words(self) -> Clause:
        if not self._words:
            return Everything()
        return Sum(must=(*self._units(), *self._quoted()), should=self._signals(self._words))

    def some_words(self) -> Clause | None:
        """The best partial matches. Quoted phrases must still be there."""
        units = self._units()
        if len(units) < 2:
            return None
        # A page that has only "the" of "the walrus" is no match.
        rarest = min(filter(None, map(self._vocabulary.count, self._words)), default=0)
        if not self._synonyms and self._is_everywhere(rarest):
            return None
        telling = [w for w in self._words if not self._is_everywhere(self._vocabulary.count(w))]
        needed = (
            ()
            if self._synonyms
            else (Fixed(Best(tuple(map(self._vocabulary.any_form, telling))), 0),)
        )
        covered = [
            Fixed(self._vocabulary.any_form(w), COVERED * self._vocabulary.rarity(w))
            for w in self._ranked
        ]
        return Sum(
            must=(Sum(should=units), *needed, *self._quoted()),
            should=(*covered, *self._signals(self._words)),
        )

    def completing(self, fields: Sequence[Field]) -> Clause:
        """The last word is a prefix, to be found in the first of `fields`."""
        *before, last = self._words
        prefixes = [Fixed(Prefix(field, last), PREFIX_IN[field]) for field in fields]
        # A finished word counts for more than its completions, but a rare fragment must not win.
        finished = Fixed(self.all_words(), 1) if self._is_fragment(last) else self.all_words()
        unfinished = Sum(
            must=(*map(self._word, dict.fromkeys(before)), prefixes[0], *self._quoted()),
            should=(*prefixes[1:], *self._beginnings(before, last)),
        )
        return Sum(should=(unfinished, finished))

    def excluded(self) -> tuple[Clause, ...]:
        return tuple(map(self._vocabulary.in_a_row, self._parsed.excluded))

    def _units(self) -> tuple[Clause, ...]:
        """One clause for each word, or for each run of words that has synonyms."""
        units, plain = [], dict(enumerate(self._words))
        for synonym in self._synonyms:
            own = Sum(must=tuple(self._word(plain.pop(place)) for place in synonym.places))
            units.append(Best((own, *map(self._alternative, synonym.alternatives))))
        return (*units, *map(self._word, dict.fromkeys(plain.values())))

    def _word(self, word: str, weight: float = 1) -> Clause:
        if weight == 1 and word not in self._ranked:
            return self._vocabulary.any_form(word)
        stems = self._vocabulary.stems(word)[-_RANKED_STEMS:]
        rarity = self._vocabulary.rarity(word) * weight
        even = {stem: weight * self._vocabulary.evenness(word, stem) for stem in stems}
        signals = [best([Term(f, s, even[s] * w) for s in stems]) for f, w in WORD_IN.items()]
        signals += [Fixed(_one_of(f, stems), rarity * w) for f, w in STEM_IN.items()]
        signals += [Fixed(Term(f, word), rarity * w) for f, w in SPELLED_IN.items()]
        if len(self._words) > 1:
            signals += _named(WORD_IS, [[stem] for stem in stems], rarity)
        return Sum(must=(self._vocabulary.any_form(word, weight),), should=tuple(signals))

    def _alternative(self, words: Sequence[str]) -> Clause:
        if len(words) == 1:
            return self._word(words[0], SYNONYM)
        return Sum(must=(self._vocabulary.in_a_row(words),), should=self._signals(words, SYNONYM))

    def _quoted(self) -> Iterator[Clause]:
        for places in self._parsed.phrases:
            yield Fixed(self._vocabulary.in_a_row(self._words[places.start : places.stop]), 0)

    def _signals(self, words: Sequence[str], weight: float = 1) -> tuple[Clause, ...]:
        """What the words say together."""
        phrases = self._vocabulary.phrases(words)[-_RANKED_STEMS:]
        rarity = weight * sum(map(self._vocabulary.rarity, words))
        signals = [*_named(QUERY_IS, phrases, rarity), *_named(SPELLED_QUERY_IS, [words], rarity)]
        if len(words) > 1 and self._is_worth_checking(words):
            signals += [
                best([Phrase(field, stems, weight * share) for stems in phrases])
                for field, share in PHRASE_IN.items()
            ]
        if len(words) > 2 and weight == 1:
            pairs = sorted(pairwise(words), key=lambda pair: max(map(self._vocabulary.count, pair)))
            signals += [
                Fixed(
                    self._vocabulary.in_a_row(pair), PAIR * sum(map(self._vocabulary.rarity, pair))
                )
                for pair in pairs[:_RANKED_PAIRS]
                if self._is_worth_checking(pair)
            ]
        return tuple(signals)

    def _beginnings(self, before: Sequence[str], last: str) -> Iterator[Clause]:
        """Titles that begin with what was typed."""
        for stems in self._vocabulary.phrases(before) if before else [()]:
            yield Fixed(Prefix(Field.NAMES, name(Name.TITLE, [*stems, last])), 4)

    def _is_fragment(self, word: str) -> bool:
        return len(word) < 3 or not self._vocabulary.spelled(word)

    def _is_worth_checking(self, words: Sequence[str]) -> bool:
        return min(map(self._vocabulary.count, words)) < _PAGES_FOR_PHRASES

    def _is_everywhere(self, count: int) -> bool:
        return count > max(self._vocabulary.pages * 0.8, 20)


def _named(
    weights: Mapping[Name, float], forms: Sequence[Sequence[str]], rarity: float
) -> Iterator[Clause]:
    for kind, weight in weights.items():
        yield Fixed(_one_of(Field.NAMES, [name(kind, form) for form in forms]), rarity * weight)


def _one_of(field: Field, texts: Sequence[str]) -> Clause:
    return best([Term(field, text) for text in texts])
