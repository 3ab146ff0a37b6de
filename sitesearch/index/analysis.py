"""A document as the fields that ranking uses, each a string of terms between spaces.

Indexing must keep up with the crawl, so the work for each word is one dictionary look-up made
from C. Python code runs only for a spelling that has not been seen before.
"""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from functools import cache
from urllib.parse import unquote

from sitesearch.index import words
from sitesearch.index.attributes import custom_attributes
from sitesearch.model.address import split
from sitesearch.model.document import Document

# Raise this with any change to what is indexed: an index of another format is made anew.
FORMAT = 1


class Field(StrEnum):
    # Stems, in order
    TEXT = "text"  # all that can make a page match
    TITLE = "title"
    HEADINGS = "headings"
    TERMS = "terms"
    LINKS = "links"
    KEYWORDS = "keywords"
    SUMMARY = "summary"
    ADDRESS = "address"
    # Sets
    WORDS = "words"  # unstemmed: the vocabulary for typos and prefixes
    TITLE_WORDS = "title_words"
    LABEL_WORDS = "label_words"  # of headings, terms and keywords
    NAMES = "names"  # whole titles, headings and so on: see `name`
    PATHS = "paths"  # the path and each folder above it
    ID = "id"


class Name(StrEnum):
    TITLE = "t"
    TITLE_PART = "p"
    HEADING = "h"
    TERM = "d"
    LINK = "l"
    KEYWORD = "k"


ORDERED = frozenset(list(Field)[: list(Field).index(Field.WORDS)])
MAX_PATH = 250  # Elasticsearch cuts a term at 255 characters

# Stands between values, so that no phrase runs across them. It also begins every ordered field:
# Elasticsearch takes its averages over the pages that have a field, and Tantivy over all pages.
_GAP = "|"
_SEPARATOR = "\x01"
_SPACES = bytes(b if b > 127 or chr(b).isalnum() or b in b"_+#\x01" else 32 for b in range(256))
_SLICE = 200_000
_NUMBERING = re.compile(r"^(?:(?:[^\W\d]+\s)?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:]|\d+(?:\.\d+)+)\s+")
_ARGUMENTS = re.compile(r"(?<=\w)\s*[(\[].*")
_TITLE_BREAK = re.compile(r"\s[-–—|·»]\s|:\s")
_EXTENSION = re.compile(r"(/index)?\.\w{2,5}$")


def analyse(document: Document) -> dict[Field, str]:
    lexicon = _lexicon(words.stemmer_name(document.language))
    path = split(document.url)[1]
    title, labels, others = set[bytes](), set[bytes](), set[bytes]()
    own_values = [a.label for a in custom_attributes(document) if a.number is None]
    fields = {
        Field.TITLE: lexicon.stems([document.title], title),
        Field.HEADINGS: lexicon.stems(document.headings, labels),
        Field.TERMS: lexicon.stems(document.terms, labels),
        Field.KEYWORDS: lexicon.stems(document.keywords, labels),
        Field.LINKS: lexicon.stems(document.link_texts, others),
        Field.SUMMARY: lexicon.stems([document.description], others),
    }
    body = lexicon.stems([document.body, *own_values], others)
    return fields | {
        Field.TEXT: " ".join([body, *fields.values()]),
        Field.ADDRESS: lexicon.stems([_EXTENSION.sub("", unquote(path))], set()),
        Field.WORDS: _vocabulary(others | labels | title),
        Field.TITLE_WORDS: _vocabulary(title),
        Field.LABEL_WORDS: _vocabulary(labels),
        Field.NAMES: " ".join(_names(document, lexicon)),
        Field.PATHS: " ".join(_paths(path[:MAX_PATH])),
    }


def name(kind: Name, stems: Sequence[str]) -> str:
    """The term that stands for a whole title, heading or the like."""
    return f"{kind}:{'-'.join(stems)}"


def prior(document: Document) -> float:
    """A factor for every score of the page, from 1 up."""
    return 1 + 0 * math.log1p(len(document.body))


class _Lexicon:
    """What each spelling becomes in one language."""

    def __init__(self, stemmer: str) -> None:
        self._stem = words.stemmer(stemmer)
        self._stems = words.Memo(self._stems_of).__getitem__
        self._parts = words.Memo(self._parts_of).__getitem__

    def stems(self, values: Sequence[str], spellings: set[bytes]) -> str:
        """The stems of `values`, then of their identifiers' parts. It adds to `spellings`."""
        pieces, seen = [_GAP], set[bytes]()
        for chunks in _chunks(values):
            seen.update(chunks)
            pieces.append(" ".join(map(self._stems, chunks)))
        spellings |= seen
        return " ".join([*pieces, *filter(None, map(self._parts, seen))])

    def names(self, kind: Name, values: Iterable[str]) -> Iterator[str]:
        stems = (" ".join(map(self._stems, chunks)) for chunks in _chunks(values))
        for value in set(" ".join(stems).split(_GAP)):
            if 1 < len(value) < 200:
                yield name(kind, value.split())

    def _stems_of(self, chunk: bytes) -> str:
        if chunk.isalnum():
            return self._stem(chunk[: words.MAX_WORD].decode().lower())
        text = chunk.decode()
        return _GAP if text == _SEPARATOR else " ".join(map(self._stem, words.split(text)))

    def _parts_of(self, chunk: bytes) -> str:
        parts = _parts[chunk]
        return parts and " ".join([_GAP, *map(self._stem, parts.split())])


def _chunks(values: Iterable[str]) -> Iterator[list[bytes]]:
    """What stands between spaces and ASCII punctuation, in slices that bound the memory."""
    text = f" {_SEPARATOR} ".join(values).encode(errors="replace").translate(_SPACES)
    start = 0
    while (end := text.find(b" ", start + _SLICE)) > 0:
        yield text[start:end].split()
        start = end
    yield text[start:].split()


def _names(document: Document, lexicon: _Lexicon) -> Iterator[str]:
    title = _NUMBERING.sub("", document.title)
    yield from lexicon.names(Name.TITLE, [document.title, title])
    yield from lexicon.names(Name.TITLE_PART, _TITLE_BREAK.split(title))
    yield from lexicon.names(Name.HEADING, map(_bare, document.headings))
    yield from lexicon.names(Name.TERM, map(_bare, document.terms))
    yield from lexicon.names(Name.LINK, map(_bare, document.link_texts))
    yield from lexicon.names(Name.KEYWORD, document.keywords)


def _bare(label: str) -> str:
    """A label without its section number, or the arguments or remark that follow it."""
    label = _NUMBERING.sub("", label)
    return _ARGUMENTS.sub("", label) if "(" in label or "[" in label else label


def _paths(path: str) -> list[str]:
    return [path, *(path[: slash.end()] for slash in re.finditer("/", path))]


def _vocabulary(spellings: set[bytes]) -> str:
    return " ".join(map(_words.__getitem__, spellings))


def _parts_of(chunk: bytes) -> str:
    if chunk.isalpha() and (chunk.islower() or chunk.istitle() or chunk.isupper()):
        return ""
    return " ".join(p for word in words.WORD.findall(chunk.decode()) for p in words.parts(word))


def _words_of(chunk: bytes) -> str:
    if chunk.isalnum():
        whole = chunk[: words.MAX_WORD].decode().lower()
    else:
        whole = " ".join(words.split(chunk.decode()))
    return f"{whole} {parts}" if (parts := _parts[chunk]) else whole


_lexicon = cache(_Lexicon)
_parts = words.Memo(_parts_of)
_words = words.Memo(_words_of)
