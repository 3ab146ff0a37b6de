"""What a visitor typed: words, "quoted phrases" and -exclusions. All else is plain text."""

import re

from msgspec import Struct

from sitesearch.index import tokenizer

MAX_WORDS = 32

_QUOTES = '"“”„«»「」'
_QUERY_PART = re.compile(
    f"(?<!\\S)(-)?[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|(-(?=[^\\W\\d]))?(\\S+)"
)
_LEADING_DOT = re.compile(r"(?<![\w.])\.(\w+)")


class QueryWord(Struct, frozen=True):
    text: str  # folded
    typed: str  # the word, or the unspaced run, as it stands in the query
    start: int
    before: str  # the character that precedes it, if any


class ParsedQuery(Struct, frozen=True):
    words: tuple[QueryWord, ...]  # those to find, quoted or not, in order
    phrases: tuple[range, ...]  # which of them are quoted
    excluded: tuple[tuple[str, ...], ...]
    with_leading_dot: frozenset[str]  # the words that were typed with a dot at their start


def parse(query: str) -> ParsedQuery:
    wanted: list[QueryWord] = []
    phrases, excluded = [], []
    remaining = MAX_WORDS
    for part in _QUERY_PART.finditer(query):
        quoted = part[2] is not None
        found = [
            QueryWord(text, typed[0], typed.start(), query[: typed.start()][-1:])
            for typed in tokenizer.WORD.finditer(query, *part.span(2 if quoted else 4))
            for text in tokenizer.tokenize(typed[0])
        ][:remaining]
        remaining -= len(found)
        if found and (part[1] or part[3]):
            excluded.append(tuple(word.text for word in found))
        elif found:
            if quoted:
                phrases.append(range(len(wanted), len(wanted) + len(found)))
            wanted += found
    with_leading_dot = frozenset(map(tokenizer.fold, _LEADING_DOT.findall(query)))
    return ParsedQuery(tuple(wanted), tuple(phrases), tuple(excluded), with_leading_dot)
