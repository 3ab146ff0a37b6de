"""Parse a query into words, "quoted phrases" and -exclusions. There is no other syntax."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from sitesearch.index import punctuation, tokenizer

MAX_WORDS = 32
_NGRAMS_PER_WORD = 4  # in a script without spaces, this many terms count as one word

_QUOTES = '"“”„«»「」'
_QUERY_PART = re.compile(
    f"(?<!\\S)(-)?[{_QUOTES}]([^{_QUOTES}]*)[{_QUOTES}]|(-(?=[^\\W\\d]))?(\\S+)"
)
_VERSION = re.compile(r"[vV]?([0-9]+(?:\.[0-9]+)+)")
_LEADING_DOT = re.compile(r"(?<![\w.])\.(\w+)")
_CONTRACTION = re.compile(r"(?i)[a-z]+n['’]t\b|(?<=\w['’])(?:s|t|d|m|ll|re|ve)\b")


class QueryWord(Struct, frozen=True):
    """One word of a query, and where it was typed."""

    text: str  # the folded word
    typed: str  # the word as typed; for an n-gram of an unspaced script, the whole run
    # The offset of `typed` in the query.
    start: int
    before: str  # the character that precedes it, if any
    is_contraction: bool  # either half of "doesn't", or the end of "what's"


class PunctuatedWord(Struct, frozen=True):
    """A run of a query's words that was typed as one, such as Wi-Fi, ZK-2000 or 3.1."""

    positions: range
    joined: str  # the run as one word, if pages are indexed by that
    version: str  # the run with its dots and without a leading "v", if it is a version number


class ParsedQuery(Struct, frozen=True):
    """The words of a query, and what its syntax says about them."""

    words: tuple[QueryWord, ...]  # the words to find, quoted or not, in order
    phrases: tuple[range, ...]  # the positions in `words` of each quoted phrase
    punctuated: tuple[PunctuatedWord, ...]
    excluded: tuple[tuple[str, ...], ...]
    unquoted_exclusions: tuple[tuple[QueryWord, ...], ...]
    with_leading_dot: frozenset[str]  # words typed like ".NET"
    plain_text: str  # the query without its quotation marks and exclusions

    @property
    def quoted(self) -> set[int]:
        """The positions of the words in quoted phrases."""
        return {position for positions in self.phrases for position in positions}


def parse(query: str) -> ParsedQuery:
    """Parse a query. Any text is valid, and words after the first MAX_WORDS are ignored."""
    wanted: list[QueryWord] = []
    phrases, excluded, unquoted_exclusions, texts = [], [], [], []
    remaining = float(MAX_WORDS)
    for part in _QUERY_PART.finditer(query):
        quoted = part[2] is not None
        found = []
        for typed in tokenizer.WORD.finditer(query, *part.span(2 if quoted else 4)):
            start = typed.start()
            is_contraction = bool(_CONTRACTION.match(query, start))
            for text in tokenizer.tokenize(typed[0]):
                if remaining > 0:
                    found.append(
                        QueryWord(text, typed[0], start, query[:start][-1:], is_contraction)
                    )
                    remaining -= 1 / _NGRAMS_PER_WORD if tokenizer.is_unspaced(text) else 1
        if found and (part[1] or part[3]):
            excluded.append(tuple(word.text for word in found))
            if not quoted:
                unquoted_exclusions.append(tuple(found))
                runs = _punctuated_words(query, found)
                excluded += [
                    (r.joined,) for r in runs if r.joined and len(r.positions) == len(found)
                ]
        elif found:
            if quoted:
                phrases.append(range(len(wanted), len(wanted) + len(found)))
            wanted += found
            texts.append(part[2 if quoted else 4])
    with_leading_dot = frozenset(map(tokenizer.fold, _LEADING_DOT.findall(query)))
    return ParsedQuery(
        words=tuple(wanted),
        phrases=tuple(phrases),
        punctuated=tuple(_punctuated_words(query, wanted)),
        excluded=tuple(excluded),
        unquoted_exclusions=tuple(unquoted_exclusions),
        with_leading_dot=with_leading_dot,
        plain_text=" ".join(texts),
    )


def _punctuated_words(query: str, words: Sequence[QueryWord]) -> Iterator[PunctuatedWord]:
    for start, end, joined in punctuation.punctuated_runs(query):
        positions = [at for at, word in enumerate(words) if start <= word.start < end]
        if len(positions) > 1:
            version = _VERSION.fullmatch(query, start, end)
            number = version[1][: tokenizer.MAX_WORD_LENGTH] if version else ""
            yield PunctuatedWord(range(positions[0], positions[-1] + 1), joined, number)
