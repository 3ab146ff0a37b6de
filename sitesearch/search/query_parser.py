"""Parse a query into words, "quoted phrases" and -exclusions. There is no other syntax."""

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
    """One word of a query, and where it was typed."""

    text: str  # the folded word
    typed: str  # the word as typed; for a bigram of an unspaced script, the whole run
    # The offset of `typed` in the query.
    start: int
    before: str  # the character that precedes it, if any


class ParsedQuery(Struct, frozen=True):
    """The words of a query, and what its syntax says about them."""

    words: tuple[QueryWord, ...]  # the words to find, quoted or not, in order
    phrases: tuple[range, ...]  # the positions in `words` of each quoted phrase
    excluded: tuple[tuple[str, ...], ...]
    with_leading_dot: frozenset[str]  # words typed like ".NET"


def parse(query: str) -> ParsedQuery:
    """Parse a query. Any text is valid, and words after the first MAX_WORDS are ignored."""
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
