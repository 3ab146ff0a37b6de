"""What a visitor typed: words, "quoted phrases" and -exclusions. All else is plain text."""

import re

from msgspec import Struct

from sitesearch.index import words

MAX_WORDS = 32

_QUOTES = '"“”„«»「」'
_PIECE = re.compile(f"(?<!\\S)(-)?[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|(-(?=[^\\W\\d]))?(\\S+)")
_DOTTED = re.compile(r"(?<![\w.])\.(\w+)")


class Word(Struct, frozen=True):
    text: str  # folded
    typed: str  # the word, or the unspaced run, as it stands in the query
    start: int
    before: str  # the character that precedes it, if any


class Parsed(Struct, frozen=True):
    words: tuple[Word, ...]  # those to find, quoted or not, in order
    phrases: tuple[range, ...]  # which of them are quoted
    excluded: tuple[tuple[str, ...], ...]
    dotted: frozenset[str]  # the words that were typed with a dot at their start


def parse(query: str) -> Parsed:
    wanted: list[Word] = []
    phrases, excluded = [], []
    room = MAX_WORDS
    for piece in _PIECE.finditer(query):
        quoted = piece[2] is not None
        found = [
            Word(text, typed[0], typed.start(), query[: typed.start()][-1:])
            for typed in words.WORD.finditer(query, *piece.span(2 if quoted else 4))
            for text in words.split(typed[0])
        ][:room]
        room -= len(found)
        if found and (piece[1] or piece[3]):
            excluded.append(tuple(word.text for word in found))
        elif found:
            if quoted:
                phrases.append(range(len(wanted), len(wanted) + len(found)))
            wanted += found
    dotted = frozenset(map(words.fold, _DOTTED.findall(query)))
    return Parsed(tuple(wanted), tuple(phrases), tuple(excluded), dotted)
