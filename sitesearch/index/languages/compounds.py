"""Split the compounds of German, Dutch and the Nordic languages into the words that they hold.

Of all the ways to read a word as known words, the one with the fewest and commonest parts is taken,
unless the word is commoner as a whole. wordfreq says how common a part is, and simplemma's
dictionary that it is a word of the language, not a foreign word or a fragment.
"""

import threading
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sitesearch.index.languages.compound_grammars import GRAMMARS, Grammar
from sitesearch.index.languages.word_lists import zipf_values
from sitesearch.index.tokenizer import MAX_WORD_LENGTH

_MIN_PART_LENGTH = 3
_MAX_PARTS = 4  # in one reading; each part is then split in turn
# Points of the Zipf scale, on which "the" is near 8 and "library" near 5.
_LOWEST_ZIPF = 2.3
_LOWEST_ZIPF_OF_SHORT_PART = 3.7  # almost any three letters are some rare word
_HIGHEST_ZIPF = 6.4  # commoner words are articles, pronouns and the like
_COMMON_ZIPF = 3.3
# What a reading loses on that scale for each part after the second, for each linking letter, for
# a dropped ending or a link after an inflection, and in German for a last part that is no noun.
_PART_COST, _LINK_COST, _ENDING_COST, _NO_NOUN_COST = 1.2, 0.2, 0.6, 0.8

_loading = threading.Lock()  # or each waiting search would load its own copy of the lists


class Part(NamedTuple):
    """One word in a compound."""

    start: int
    end: int  # the offset after it, and before any linking letters
    word: str  # in lower case, with any ending that the compound drops


def split_compound(word: str, stemmer: str) -> list[Part]:
    """Return the parts of a word, or none if it is no compound in the stemmer's language.

    The word must be in lower case, and must still have its accents.
    """
    is_long_enough = 2 * _MIN_PART_LENGTH <= len(word) <= MAX_WORD_LENGTH
    if not (stemmer in GRAMMARS and is_long_enough and word.isalpha()):
        return []
    with _loading:
        splitter = _splitter(stemmer)
    return splitter.split(word)


class _Reading(NamedTuple):
    parts: tuple[Part, ...]
    total: float  # the sum of the parts' Zipf values, less their costs

    @property
    def score(self) -> float:
        return self.total / len(self.parts) - _PART_COST * (len(self.parts) - 2)


class _Splitter:
    """Splits the words of one language."""

    def __init__(self, grammar: Grammar) -> None:
        from simplemma.strategies.dictionaries import LOW_MEMORY_DICTIONARY_FACTORY

        self._zipfs = zipf_values(grammar.code, _LOWEST_ZIPF)
        self._dictionary = LOW_MEMORY_DICTIONARY_FACTORY.get_dictionary(grammar.code)
        self._capitalises_nouns = grammar.code == "de"
        self._links, self._dropped = ["", *grammar.links.split()], ["", *grammar.dropped.split()]
        self._suffixes = set(grammar.suffixes.split())
        self._affixes = self._suffixes.union(grammar.prefixes.split())
        self._part_lemmas = cache(self._lemmas)  # bounded, as every part is in the frequency list

    def split(self, word: str) -> list[Part]:
        """Return the smallest parts of the word."""
        found = [each for each in self._readings(word) if len(each.parts) > 1]
        best = max(found, key=lambda reading: reading.score, default=None)
        if not best or best.score <= self._zipfs.get(word.casefold(), 0):
            return []
        parts = []
        for part in best.parts:
            parts += [
                Part(part.start + start, min(part.start + end, part.end), inner)
                for start, end, inner in self.split(part.word)
            ] or [part]
        return parts

    def _readings(self, word: str) -> list[_Reading]:
        """Return the word's best reading for each number of parts."""
        readings = {start: [reading] for start, reading in self._last_parts(word)}

        @cache
        def from_offset(start: int) -> list[_Reading]:
            found = readings.get(start, []) + [
                _Reading((part, *rest.parts), zipf + rest.total)
                for part, next_start, zipf in self._inner_parts(word, start)
                for rest in from_offset(next_start)
                if len(rest.parts) < _MAX_PARTS
            ]
            found.sort(key=lambda reading: reading.total)
            return list({len(reading.parts): reading for reading in found}.values())

        return from_offset(0) if readings else []

    def _last_parts(self, word: str) -> Iterator[tuple[int, _Reading]]:
        """Yield each part that can end the word, with its offset."""
        whole = None
        for start in range(_MIN_PART_LENGTH, len(word) - _MIN_PART_LENGTH + 1):
            if (last := word[start:]) in self._suffixes or not (zipf := self._zipf(last)):
                continue
            lemmas = self._part_lemmas(last)
            whole = self._lemmas(word) if whole is None else whole
            # A compound is inflected as its last part is, so "Patente" does not end in "Ente".
            endings = tuple(each.casefold() for each in (last, *lemmas))
            agrees = not whole or any(lemma.casefold().endswith(endings) for lemma in whole)
            if agrees and self._suffixes.isdisjoint(lemma.lower() for lemma in lemmas):
                if self._capitalises_nouns and not any(map(str.istitle, lemmas)):
                    zipf -= _NO_NOUN_COST
                yield start, _Reading((Part(start, len(word), last),), zipf)

    def _inner_parts(self, word: str, start: int) -> Iterator[tuple[Part, int, float]]:
        """Yield each part that can stand at `start`, where the next begins, and its Zipf value."""
        is_common = self._zipfs.get(word.casefold(), 0) >= _COMMON_ZIPF
        for end in range(start + _MIN_PART_LENGTH, len(word) - _MIN_PART_LENGTH + 1):
            if (text := word[start:end]) in self._affixes:
                continue
            for ending in self._dropped:
                if not (zipf := self._zipf(part := text + ending)):
                    continue
                is_inflected = part not in map(str.lower, self._part_lemmas(part))
                # Three letters are too little to take a common word apart, unless they are a word
                # as they stand.
                if is_common and len(text) == _MIN_PART_LENGTH and (ending or is_inflected):
                    continue
                for link in ("", "s") if ending else self._links:
                    if word.startswith(link, end):
                        is_unusual = bool(ending or (link and is_inflected))
                        cost = _LINK_COST * len(link) + _ENDING_COST * is_unusual
                        yield Part(start, end, part), end + len(link), zipf - cost

    def _zipf(self, part: str) -> float:
        """Return how common a word is, or 0 if it cannot be a part."""
        zipf = self._zipfs.get(part.casefold(), 0)
        lowest = _LOWEST_ZIPF_OF_SHORT_PART if len(part) == _MIN_PART_LENGTH else _LOWEST_ZIPF
        return zipf if lowest <= zipf <= _HIGHEST_ZIPF and self._part_lemmas(part) else 0

    def _lemmas(self, word: str) -> list[str]:
        spellings = (word, word.capitalize()) if self._capitalises_nouns else (word,)
        return [lemma for each in spellings if (lemma := self._dictionary.get(each))]


@cache
def _splitter(stemmer: str) -> _Splitter:
    return _Splitter(GRAMMARS[stemmer])
