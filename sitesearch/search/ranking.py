"""Which pages match a query, and the signals that order them. docs/search.md explains them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise

from sitesearch.index.analysis import Field, Name, name
from sitesearch.index.clauses import (
    Best,
    Clause,
    Everything,
    Fixed,
    Phrase,
    Prefix,
    Scaled,
    Sum,
    Term,
    best,
)
from sitesearch.search.syntax import MAX_WORDS, Parsed
from sitesearch.search.tuning import Synonym
from sitesearch.search.vocabulary import Vocabulary

# BM25 of each word in a field, where the whole text counts 1.
WORD_IN = {Field.TITLE: 0.3, Field.HEADINGS: 0.1, Field.LINKS: 0.25, Field.ADDRESS: 0.12}
PHRASE_IN = {Field.TEXT: 1.2, Field.TITLE: 0.2, Field.HEADINGS: 0.1}
# The rest are multiples of the words' rarity, and take no account of a page's length.
STEM_IN = {Field.TITLE: 0.4, Field.KEYWORDS: 1.6, Field.SUMMARY: 1.4}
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
DOTTED = 6.0  # ".NET" is hardly "net"
COVERED = 1.5  # for each word of a partial match
# While the last word is being typed
PREFIX_IN = {Field.LABEL_WORDS: 1.5, Field.TITLE_WORDS: 6.0}
BEGINS = {Name.TITLE: 2.0, Name.TERM: 1.2, Name.SPELLED_LINK: 1.2}
SHORTEST_PREFIX = 3
SYNONYM = 0.7

# Elasticsearch and OpenSearch take at least 1,024 clauses, and these keep a query below that.
_RANKED_WORDS = 6
_RANKED_STEMS = 3
_RANKED_PAIRS = 4
# A phrase of words that are all this common costs more to check than it tells.
_PAGES_FOR_PHRASES = 20_000
# Past this many pages, so does weighing a stop word, or finding it beside one other word.
_PAGES_FOR_FILLER = 2000


class Ranking:
    def __init__(self, parsed: Parsed, synonyms: Sequence[Synonym], vocabulary: Vocabulary) -> None:
        self._parsed, self._synonyms, self._vocabulary = parsed, synonyms, vocabulary
        self._words = [word.text for word in parsed.words]
        telling = [word.text for word in parsed.words if not vocabulary.is_filler(word)]
        self._telling = telling or self._words
        self._filler = set(self._words).difference(telling)
        # In "order by" every word counts. In "how do I order" most do not.
        self.needed = self._telling if len(self._words) > 2 else self._words
        self._ranked = sorted(dict.fromkeys(self.needed), key=vocabulary.count)[:_RANKED_WORDS]

    def all_words(self) -> Clause:
        if not self._words:
            return Everything()
        return Sum(
            must=(*self._units(self.needed), *self._quoted()), should=self._together(self._words)
        )

    def some_words(self) -> Clause | None:
        """The best partial matches. Quoted phrases must still be there."""
        units = self._units(self._telling)
        if len(units) < 2 and self._telling == self.needed:
            return None
        any_form, rarity = self._vocabulary.any_form, self._vocabulary.rarity
        covered = [Fixed(any_form(word), COVERED * rarity(word)) for word in self._ranked]
        return Sum(
            must=(Sum(should=units), *self._quoted()),
            should=(*covered, *self._together(self._words)),
        )

    def completing_title(self) -> Clause:
        """For one letter or two, which begin a word on nearly every page."""
        (prefix,) = self._words
        in_title = Fixed(Prefix(Field.TITLE_WORDS, prefix), PREFIX_IN[Field.TITLE_WORDS])
        whole = Fixed(Term(Field.TITLE_WORDS, prefix), PREFIX_IN[Field.TITLE_WORDS])
        return Sum(must=(in_title,), should=(whole, *self._beginnings([], prefix, [Name.TITLE])))

    def completing(self) -> Clause:
        """The last word is a prefix, and may also be finished."""
        *before, last = self._words
        anywhere = Prefix(Field.WORDS, last)
        # "tab" is rare as a word, but it must not outrank "table" for that.
        count = self._vocabulary.count(last) if len(last) >= SHORTEST_PREFIX else 0
        share = count and min(count / max(self._vocabulary.matches(Fixed(anywhere, 1)), 1), 1)
        units = self._units(self.needed, len(before))
        # Nearly every page has a word with a given initial, and a large site has thousands of them.
        is_given = units and len(last.encode()) == 1 and self._vocabulary.pages > _PAGES_FOR_FILLER
        unfinished = Sum(
            must=(*units, *(() if is_given else [Fixed(anywhere, 1)]), *self._quoted()),
            should=(
                *(Fixed(Prefix(field, last), score) for field, score in PREFIX_IN.items()),
                *self._beginnings(before, last, BEGINS),
            ),
        )
        return Sum(should=(unfinished, Scaled(self.all_words(), share))) if share else unfinished

    def excluded(self) -> tuple[Clause, ...]:
        return tuple(map(self._vocabulary.in_a_row, self._parsed.excluded))

    def _units(self, needed: Sequence[str], end: int = MAX_WORDS) -> tuple[Clause, ...]:
        """One clause for each needed word before `end`, or run of words that has synonyms."""
        units, plain = [], dict(enumerate(self._words[:end]))
        for synonym in (each for each in self._synonyms if each.places.stop <= end):
            own = Sum(must=tuple(self._word(plain.pop(place)) for place in synonym.places))
            units.append(
                Best((own, *(self._alternative(a, synonym) for a in synonym.alternatives)))
            )
        rest = (word for word in dict.fromkeys(plain.values()) if word in needed)
        return (*units, *map(self._word, rest))

    def _word(self, word: str) -> Clause:
        is_idle = word in self._filler and self._vocabulary.count(word) > _PAGES_FOR_FILLER
        if word in self._ranked and not (is_idle and len(self._words) > 1):
            return self._weighed(word)
        return self._vocabulary.any_form(word)

    def _weighed(self, word: str) -> Clause:
        stems = self._vocabulary.stems(word)[-_RANKED_STEMS:]
        rarity = self._vocabulary.rarity(word)
        even = {stem: self._vocabulary.evenness(word, stem) for stem in stems}
        signals = [best([Term(f, s, even[s] * w) for s in stems]) for f, w in WORD_IN.items()]
        signals += [Fixed(_one_of(f, stems), rarity * w) for f, w in STEM_IN.items()]
        signals += [Fixed(Term(f, word), rarity * w) for f, w in SPELLED_IN.items()]
        if word in self._parsed.dotted:
            signals += _named({Name.DOTTED: DOTTED}, [[word]], rarity)
        if len(self._words) > 1:
            signals += _named(WORD_IS, [[stem] for stem in stems], rarity)
        return Sum(must=(self._vocabulary.any_form(word),), should=tuple(signals))

    def _alternative(self, words: Sequence[str], synonym: Synonym) -> Clause:
        """It is worth a little less than the words typed, however much rarer it is."""
        rarity = self._vocabulary.rarity
        typed = sum(rarity(self._words[place]) for place in synonym.places)
        found = self._weighed(words[0]) if len(words) == 1 else self._vocabulary.in_a_row(words)
        factor = SYNONYM * min(typed / sum(map(rarity, words)), 1)
        return Scaled(Sum(must=(found,), should=self._together(words, pairs=False)), factor)

    def _quoted(self) -> Iterator[Clause]:
        for places in self._parsed.phrases:
            yield Fixed(self._vocabulary.in_a_row(self._words[places.start : places.stop]), 0)

    def _together(self, words: Sequence[str], pairs: bool = True) -> tuple[Clause, ...]:
        """What the words say as a whole."""
        vocabulary = self._vocabulary
        phrases = vocabulary.phrases(words)[-_RANKED_STEMS:]
        rarity = sum(map(vocabulary.rarity, words))
        signals = [*_named(QUERY_IS, phrases, rarity), *_named(SPELLED_QUERY_IS, [words], rarity)]
        if len(words) > 1:
            signals += [
                best([Phrase(field, stems, weight) for stems in phrases])
                for field, weight in PHRASE_IN.items()
                if field is not Field.TEXT or self._is_worth_checking(words)
            ]
        if len(words) > 2 and pairs:
            neighbours = sorted(pairwise(words), key=lambda pair: max(map(vocabulary.count, pair)))
            signals += [
                Fixed(vocabulary.in_a_row(pair), PAIR * sum(map(vocabulary.rarity, pair)))
                for pair in neighbours[:_RANKED_PAIRS]
                if self._is_worth_checking(pair) and set(pair).issubset(self.needed)
            ]
        return tuple(signals)

    def _beginnings(
        self, before: Sequence[str], last: str, kinds: Iterable[Name]
    ) -> Iterator[Clause]:
        """Names that begin with what was typed."""
        rarity = 1 + sum(map(self._vocabulary.rarity, before))
        for stems in self._vocabulary.phrases(before)[-1:] if before else [()]:
            for kind in kinds:
                begun = name(kind, [*(before if kind is Name.SPELLED_LINK else stems), last])
                yield Fixed(Prefix(Field.NAMES, begun), rarity * BEGINS[kind])

    def _is_worth_checking(self, words: Sequence[str]) -> bool:
        most = _PAGES_FOR_PHRASES if len(set(words) - self._filler) > 1 else _PAGES_FOR_FILLER
        return min(map(self._vocabulary.count, words)) < most


def _named(
    weights: Mapping[Name, float], forms: Sequence[Sequence[str]], rarity: float
) -> Iterator[Clause]:
    for kind, weight in weights.items():
        yield Fixed(_one_of(Field.NAMES, [name(kind, form) for form in forms]), rarity * weight)


def _one_of(field: Field, texts: Sequence[str]) -> Clause:
    return best([Term(field, text) for text in texts])
