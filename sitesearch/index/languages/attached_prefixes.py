"""Remove the article, conjunctions and prepositions that Hebrew and Arabic attach to a word.

The same letters also begin ordinary words, so the word lists decide. A letter is the word's own if
the article can stand before it. All words here are folded.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sitesearch.index.languages.word_lists import frequencies


class _Grammar(NamedTuple):
    code: str
    article: str
    prefixes: re.Pattern[str]  # matches a whole run of prefixes
    exceptions: tuple[str, ...] = ()  # words that only seem to have the article


# By the name of the language's stemmer.
_GRAMMARS = {
    "hebrew": _Grammar("he", "ה", re.compile("ו?(?:כש|מש|ש)?(?:[בכל]|מ?ה?)")),
    "arabic": _Grammar("ar", "ال", re.compile("[وف]?(?:لل|ل|[بك]?(?:ال)?)"), ("الله", "الان")),
}
PREFIXING_STEMMERS = frozenset(_GRAMMARS)
_MAX_PREFIX_LENGTH = 5
_MIN_LENGTH, _MIN_UNKNOWN_LENGTH = 2, 3  # of what the prefixes leave
# A long word may be this many times as common with a prefix as without, as the name of a place is.
_LONG_WORD, _LONG_WORD_RATIO = 5, 4


def without_prefixes(word: str, stemmer: str) -> str:
    """Return the likeliest reading of a word without its prefixes, if its language has any."""
    grammar = _GRAMMARS.get(stemmer)
    if not grammar or not (rests := list(_rests(word, grammar))):
        return word
    if word in grammar.exceptions or _frequency(grammar.article + word, grammar):
        return word
    own = _frequency(word, grammar)
    for rest in rests:
        frequency = _frequency(rest, grammar) + _frequency(grammar.article + rest, grammar)
        if frequency * (_LONG_WORD_RATIO if len(rest) >= _LONG_WORD else 1) > own:
            return without_prefixes(rest, stemmer)
    return word


def other_readings(word: str, stemmer: str) -> list[str]:
    """Return what may follow the prefixes of a word that the lists do not have, such as a name."""
    grammar = _GRAMMARS.get(stemmer)
    if not grammar or not (rests := list(_rests(word, grammar))):
        return []
    if _frequency(word, grammar) or without_prefixes(word, stemmer) != word:
        return []
    return [rest for rest in rests if len(rest) >= _MIN_UNKNOWN_LENGTH]


def _rests(word: str, grammar: _Grammar) -> Iterator[str]:
    """Yield what is left by each run of prefixes that the word could have, the shortest first."""
    for length in range(1, min(_MAX_PREFIX_LENGTH, len(word) - _MIN_LENGTH) + 1):
        if grammar.prefixes.fullmatch(word, 0, length):
            yield word[length:]


def _frequency(word: str, grammar: _Grammar) -> float:
    return frequencies(grammar.code).get(word, 0)
