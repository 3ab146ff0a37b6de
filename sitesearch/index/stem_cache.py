"""Stem whole pages quickly enough to keep up with a crawl, by caching each token's stems.

A token is the UTF-8 bytes between spaces and ASCII punctuation, before folding. A cached token
costs one dictionary look-up, which `map` makes from C. Python code runs only for a token that has
not been seen before. A run of tokens with punctuation between, such as "Wi-Fi", is cached as well.
"""

import re
from collections.abc import Iterable, Sequence, Set
from operator import attrgetter

from msgspec import Struct

from sitesearch.index import punctuation, stemming, tokenizer
from sitesearch.index.inner_words import inner_words
from sitesearch.index.languages.attached_prefixes import PREFIXING_STEMMERS, without_prefixes
from sitesearch.index.languages.compound_grammars import GRAMMARS

# This term separates the values of a field, so that no phrase matches across two of them. It also
# begins every positional field, so that no page lacks the field: Elasticsearch averages BM25's
# field length over the pages that have the field, and Tantivy over all pages.
POSITION_GAP = "|"

_SEPARATOR = "\x01"
_BETWEEN_VALUES = f" {_SEPARATOR} "
_PUNCTUATION_TO_SPACES = bytes(
    b if b > 127 or chr(b).isalnum() or b in b"_+#\x01" else 32 for b in range(256)
)
_IDENTIFIER = re.compile(rb"\w{1,%d}" % tokenizer.MAX_WORD_LENGTH)
_BETWEEN_WORDS = re.compile(rb"[\s,;:]")
_SLICE_BYTES = 200_000
_MAX_CACHE_BYTES = 30_000_000  # an estimate, for all languages together
_ENTRY_BYTES = 170

_caches: dict[str, "StemCache"] = {}
_size_of = attrgetter("size")


class FieldTerms(Struct, frozen=True, gc=False):
    """The stems of one field, and its distinct tokens, from which come its unstemmed words."""

    stems: str  # in the order of the text, and then those of the other words that it is found by
    plain: Set[bytes]
    others: Set[bytes]  # complex tokens and punctuated runs


_NO_TOKENS = frozenset[bytes]()
_EMPTY_FIELD = FieldTerms(POSITION_GAP, _NO_TOKENS, _NO_TOKENS)


class StemCache(dict[bytes, str]):
    """A mapping from each token to its stems in one language, filled on first use."""

    # Other attributes of a subclass of dict are slow to read.
    __slots__ = (
        "_complex", "_has_inner_words", "_inner_words", "_other_stems", "_stem", "_stemmer",
        "_words", "size",
    )  # fmt: skip

    def __init__(self, stemmer: str) -> None:
        self.size = 0
        self._stemmer, self._stem = stemmer, stemming.stemmer(stemmer)
        self._has_inner_words = stemmer in GRAMMARS or stemmer in PREFIXING_STEMMERS
        # A complex token is anything but one plain word, such as an identifier or accented text.
        # For each, the cache also keeps its unstemmed words, and the stems of the other words that
        # it is found by: its identifier parts, its inner words and its form without punctuation.
        # It keeps the same for each punctuated run.
        self._complex: set[bytes] = set()
        self._words: dict[bytes, str] = {}
        self._other_stems: dict[bytes, str] = {}
        self._inner_words: dict[bytes, str] = {}
        self._add_complex(_SEPARATOR.encode(), [], "")
        self[_SEPARATOR.encode()] = POSITION_GAP

    def stem_values(self, values: Iterable[str]) -> str:
        """Return the stems of `values` in order, with a position gap between values."""
        stems = []
        for text in _slices(values):
            tokens = text.translate(_PUNCTUATION_TO_SPACES).split()
            stems.append(" ".join(map(self.__getitem__, tokens)))
        return " ".join(stems)

    def field_terms(self, values: Sequence[str]) -> FieldTerms:
        """Return the terms of a field that has these values."""
        if not any(values):
            return _EMPTY_FIELD
        stems = [POSITION_GAP]
        plain: set[bytes] = set()
        runs: set[bytes] = set()
        for text in _slices(values):
            plain.update(tokens := text.translate(_PUNCTUATION_TO_SPACES).split())
            stems.append(" ".join(map(self.__getitem__, tokens)))
            runs.update(punctuation.candidate_runs(text))
        if not runs and plain.isdisjoint(self._complex):
            return FieldTerms(" ".join(stems), plain, _NO_TOKENS)
        for run in runs.difference(self._words):
            self._add_run(run)
        others = plain & self._complex | runs
        plain -= others
        stems += filter(None, map(self._other_stems.get, others))
        return FieldTerms(" ".join(stems), plain, others)

    def unstemmed_words(self, first: FieldTerms, *more: FieldTerms) -> tuple[str, str]:
        """Return the fields' folded words, and the words that `inner_words` finds in those.

        The first include identifier parts and punctuated words. Neither are in any order.
        """
        more_plain, more_others = _NO_TOKENS, _NO_TOKENS
        for field in more:  # the first field may be long, and copying its sets would be slow
            if field is not _EMPTY_FIELD:
                more_plain = more_plain.union(field.plain - first.plain)
                more_others = more_others.union(field.others - first.others)
        plain = b" ".join([*first.plain, *more_plain]).lower().decode()
        if not (others := [*first.others, *more_others]):
            return plain, ""
        words = [plain, *filter(None, map(self._words.get, others))]
        inner = filter(None, map(self._inner_words.get, others)) if self._inner_words else ()
        return " ".join(words), " ".join(inner)

    def __missing__(self, token: bytes) -> str:
        text = token.decode()
        is_plain = token.isdigit() or (token.isalpha() and (token[1:].islower() or token.isupper()))
        if is_plain and len(text) <= tokenizer.MAX_WORD_LENGTH:
            stems = self._stem(text.lower())
            if self._has_inner_words and inner_words(text, self._stemmer):
                self._add_text(token, text)
        elif _IDENTIFIER.fullmatch(token) and not self._has_inner_words:
            stems = self._add_identifier(token, text)
        else:
            stems = self._add_text(token, text)
        self.size += _ENTRY_BYTES
        self[token] = stems
        return stems

    def _add_run(self, run: bytes) -> None:
        joined, versions = punctuation.whole_words(run.decode())
        if joined:
            self._other_stems[run] = self._single_stems(joined)
        self._words[run] = " ".join(joined + versions)
        self.size += 2 * _ENTRY_BYTES + 3 * len(run)

    def _add_identifier(self, token: bytes, text: str) -> str:
        """Do as `_add_text`, but faster. Most of a manual's distinct tokens are identifiers."""
        word, parts = text.lower(), tokenizer.identifier_parts(text)
        stems = map(self.__getitem__, map(str.encode, parts))
        self._add_complex(token, [word, *parts], " ".join([POSITION_GAP, *stems]) if parts else "")
        return self._stem(word)

    def _add_text(self, token: bytes, text: str) -> str:
        """Cache the other terms of a complex token, and return its stems."""
        whole, written = tokenizer.tokenize(text), tokenizer.WORD.findall(text)
        parts = [part for word in written for part in tokenizer.identifier_parts(word)]
        singles, versions = punctuation.whole_words(text) if len(written) > 1 else ([], [])
        words = [*whole, *parts, *singles, *versions]
        if self._has_inner_words:
            inner = [span.word for word in written for span in inner_words(word, self._stemmer)]
            self._inner_words[token] = " ".join(inner)
            singles += inner
            words += {without_prefixes(word, self._stemmer) for word in whole}.difference(whole)
        stems = " ".join([POSITION_GAP, *map(self._stem, parts)]) if parts else ""
        if singles:
            stems += f" {self._single_stems(singles)}"
        self._add_complex(token, words, stems)
        return " ".join(map(self._stem, whole))

    def _single_stems(self, words: list[str]) -> str:
        """Return the words' stems, each after a position gap, so that they make no phrase."""
        return " ".join([f"{POSITION_GAP} {self._stem(word)}" for word in words])

    def _add_complex(self, token: bytes, words: list[str], other_stems: str) -> None:
        self._words[token] = " ".join(words)
        self._other_stems[token] = other_stems
        self._complex.add(token)
        self.size += 2 * _ENTRY_BYTES + 3 * (len(token) + len(other_stems))


def stem_cache_for(stemmer: str) -> StemCache:
    """Return the shared cache for a stemmer.

    Keep the result for one page only, because all caches are dropped once they grow too large.
    """
    if sum(map(_size_of, list(_caches.values()))) > _MAX_CACHE_BYTES:
        _caches.clear()
    return _caches.get(stemmer) or _caches.setdefault(stemmer, StemCache(stemmer))


def unstemmed(values: Iterable[str]) -> str:
    """Return the folded words of `values`, with a position gap between values."""
    folded = tokenizer.fold(_BETWEEN_VALUES.join(values)).encode("utf-8", "replace")
    return folded.translate(_PUNCTUATION_TO_SPACES).decode().replace(_SEPARATOR, POSITION_GAP)


def _slices(values: Iterable[str]) -> list[bytes]:
    """Cut the text of `values` into slices, to bound the memory for the tokens of a huge page."""
    text = _BETWEEN_VALUES.join(values).encode("utf-8", "replace")
    if len(text) <= _SLICE_BYTES:
        return [text]
    slices, start = [], 0
    while len(text) - start > _SLICE_BYTES and (
        end := _BETWEEN_WORDS.search(text, start + _SLICE_BYTES)
    ):
        slices.append(text[start : end.start()])
        start = end.start()
    return [*slices, text[start:]]
