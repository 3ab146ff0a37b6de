"""Whole pages to stems, at the speed of a crawl.

The work for each word is one dictionary look-up, made from C. Python code runs only for a
spelling that has not been seen before. A spelling is what stands between spaces and ASCII
punctuation, in UTF-8.
"""

from collections.abc import Iterable, Iterator, Sequence

from sitesearch.index import words

# Stands between values, so that no phrase runs across them. It also begins every ordered field:
# Elasticsearch takes its averages over the pages that have a field, and Tantivy over all pages.
GAP = "|"

_SEPARATOR = "\x01"
_SPACES = bytes(b if b > 127 or chr(b).isalnum() or b in b"_+#\x01" else 32 for b in range(256))
_SLICE = 200_000
_MEMORY = 30_000_000  # bytes, about, for all languages together
_ENTRY = 170

_lexicons: dict[str, "Lexicon"] = {}


class Lexicon(dict[bytes, str]):
    """The stems of each spelling in one language."""

    def __init__(self, stemmer: str) -> None:
        self.size = 0
        self._stem = words.stemmer(stemmer)
        # Spellings that are more than one plain word: their words, and the stems of their parts.
        self._odd: set[bytes] = set()
        self._words: dict[bytes, str] = {}
        self._parts: dict[bytes, str] = {}
        self._note(_SEPARATOR.encode(), [], [])
        self[_SEPARATOR.encode()] = GAP

    def stream(self, values: Iterable[str]) -> str:
        return " ".join([" ".join(map(self.__getitem__, piece)) for piece in _spellings(values)])

    def stems(self, values: Sequence[str], spellings: set[bytes]) -> str:
        """The stems of `values`, then of their identifiers' parts. It adds to `spellings`."""
        if not any(values):
            return GAP
        pieces, seen = [GAP], set[bytes]()
        for piece in _spellings(values):
            seen.update(piece)
            pieces.append(" ".join(map(self.__getitem__, piece)))
        spellings |= seen
        return " ".join([*pieces, *map(self._parts.__getitem__, seen & self._odd)])

    def vocabulary(self, spellings: set[bytes]) -> str:
        """The unstemmed words and parts of spellings that `stems` has seen."""
        odd = spellings & self._odd
        plain = b" ".join(spellings - odd if odd else spellings).lower().decode()
        return " ".join([plain, *map(self._words.__getitem__, odd)])

    def __missing__(self, spelling: bytes) -> str:
        text = spelling.decode()
        is_plain = spelling.isdigit() or (
            spelling.isalpha() and (spelling[1:].islower() or spelling.isupper())
        )
        if is_plain and len(text) <= words.MAX_WORD:
            stems = self._stem(text.lower())
        else:
            whole = words.split(text)
            self._note(
                spelling, whole, [p for w in words.WORD.findall(text) for p in words.parts(w)]
            )
            stems = " ".join(map(self._stem, whole))
        self.size += _ENTRY
        self[spelling] = stems
        return stems

    def _note(self, spelling: bytes, whole: list[str], parts: list[str]) -> None:
        self._words[spelling] = " ".join([*whole, *parts])
        self._parts[spelling] = " ".join([GAP, *map(self._stem, parts)]) if parts else ""
        self._odd.add(spelling)
        self.size += 2 * _ENTRY + 8 * len(spelling)


def lexicon_for(stemmer: str) -> Lexicon:
    """Keep it for one page only: lexicons that have grown too large are dropped."""
    if sum(lexicon.size for lexicon in list(_lexicons.values())) > _MEMORY:
        _lexicons.clear()
    return _lexicons.get(stemmer) or _lexicons.setdefault(stemmer, Lexicon(stemmer))


def unstemmed(values: Iterable[str]) -> str:
    """The folded words of `values`, with gaps between the values."""
    folded = words.fold(f" {_SEPARATOR} ".join(values)).encode(errors="replace")
    return folded.translate(_SPACES).decode().replace(_SEPARATOR, GAP)


def _spellings(values: Iterable[str]) -> Iterator[list[bytes]]:
    """In slices, which bound the memory that a huge page takes."""
    text = f" {_SEPARATOR} ".join(values).encode(errors="replace").translate(_SPACES)
    start = 0
    while (end := text.find(b" ", start + _SLICE)) > 0:
        yield text[start:end].split()
        start = end
    yield text[start:].split()
