"""Stem whole pages quickly enough to keep up with a crawl, by caching each token's stems.

A token is the UTF-8 bytes between spaces and ASCII punctuation, before folding. A cached token
costs one dictionary look-up, which `map` makes from C. Python code runs only for a token that has
not been seen before.
"""

from collections.abc import Iterable, Iterator, Sequence

from sitesearch.index import tokenizer

# This term separates the values of a field, so that no phrase matches across two of them. It also
# begins every positional field, so that no page lacks the field: Elasticsearch averages BM25's
# field length over the pages that have the field, and Tantivy over all pages.
POSITION_GAP = "|"

_SEPARATOR = "\x01"
_PUNCTUATION_TO_SPACES = bytes(
    b if b > 127 or chr(b).isalnum() or b in b"_+#\x01" else 32 for b in range(256)
)
_SLICE_BYTES = 200_000
_MAX_CACHE_BYTES = 30_000_000  # an estimate, for all languages together
_ENTRY_BYTES = 170

_caches: dict[str, "StemCache"] = {}


class StemCache(dict[bytes, str]):
    """A mapping from each token to its stems in one language, filled on first use."""

    def __init__(self, stemmer: str) -> None:
        self.size = 0
        self._stem = tokenizer.stemmer(stemmer)
        # A complex token is anything but one plain word, such as an identifier or accented text.
        # For each, the cache also keeps its unstemmed words and the stems of its identifier parts.
        self._complex: set[bytes] = set()
        self._words: dict[bytes, str] = {}
        self._parts: dict[bytes, str] = {}
        self._add_complex(_SEPARATOR.encode(), [], [])
        self[_SEPARATOR.encode()] = POSITION_GAP

    def stem_values(self, values: Iterable[str]) -> str:
        """Return the stems of `values` in order, with a position gap between values."""
        return " ".join([" ".join(map(self.__getitem__, piece)) for piece in _token_slices(values)])

    def stem_field(self, values: Sequence[str], tokens: set[bytes]) -> str:
        """Return a field's terms: the stems of `values`, then those of their identifier parts.

        The tokens of `values` are added to `tokens`, for a later call of `unstemmed_words`.
        """
        if not any(values):
            return POSITION_GAP
        pieces, seen = [POSITION_GAP], set[bytes]()
        for piece in _token_slices(values):
            seen.update(piece)
            pieces.append(" ".join(map(self.__getitem__, piece)))
        tokens |= seen
        return " ".join([*pieces, *map(self._parts.__getitem__, seen & self._complex)])

    def unstemmed_words(self, tokens: set[bytes]) -> str:
        """Return the folded words and identifier parts of tokens that `stem_field` collected."""
        complex_tokens = tokens & self._complex
        plain = b" ".join(tokens - complex_tokens if complex_tokens else tokens).lower().decode()
        return " ".join([plain, *map(self._words.__getitem__, complex_tokens)])

    def __missing__(self, token: bytes) -> str:
        text = token.decode()
        is_plain = token.isdigit() or (token.isalpha() and (token[1:].islower() or token.isupper()))
        if is_plain and len(text) <= tokenizer.MAX_WORD_LENGTH:
            stems = self._stem(text.lower())
        else:
            whole = tokenizer.tokenize(text)
            self._add_complex(
                token,
                whole,
                [p for w in tokenizer.WORD.findall(text) for p in tokenizer.identifier_parts(w)],
            )
            stems = " ".join(map(self._stem, whole))
        self.size += _ENTRY_BYTES
        self[token] = stems
        return stems

    def _add_complex(self, token: bytes, whole: list[str], parts: list[str]) -> None:
        self._words[token] = " ".join([*whole, *parts])
        self._parts[token] = " ".join([POSITION_GAP, *map(self._stem, parts)]) if parts else ""
        self._complex.add(token)
        self.size += 2 * _ENTRY_BYTES + 8 * len(token)


def stem_cache_for(stemmer: str) -> StemCache:
    """Return the shared cache for a stemmer.

    Keep the result for one page only, because all caches are dropped once they grow too large.
    """
    if sum(cache.size for cache in list(_caches.values())) > _MAX_CACHE_BYTES:
        _caches.clear()
    return _caches.get(stemmer) or _caches.setdefault(stemmer, StemCache(stemmer))


def unstemmed(values: Iterable[str]) -> str:
    """Return the folded words of `values`, with a position gap between values."""
    folded = tokenizer.fold(f" {_SEPARATOR} ".join(values)).encode(errors="replace")
    return folded.translate(_PUNCTUATION_TO_SPACES).decode().replace(_SEPARATOR, POSITION_GAP)


def _token_slices(values: Iterable[str]) -> Iterator[list[bytes]]:
    """Yield the tokens of `values` a slice at a time, to bound the memory for a huge page."""
    text = f" {_SEPARATOR} ".join(values).encode(errors="replace").translate(_PUNCTUATION_TO_SPACES)
    start = 0
    while (end := text.find(b" ", start + _SLICE_BYTES)) > 0:
        yield text[start:end].split()
        start = end
    yield text[start:].split()
