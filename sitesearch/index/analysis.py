"""A document as the fields that ranking uses, each a string of terms between spaces.

Indexing must keep up with the crawl, so the work for each word is one dictionary look-up made
from C. Python code runs only for a spelling that has not been seen before.
"""

import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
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
    """Ways in which a page is called something, or defines it."""

    TITLE = "t"
    TITLE_PART = "p"
    HEADING = "h"
    TERM = "d"
    LINK = "l"
    KEYWORD = "k"
    SIGNATURE = "s"  # a name that opens a line, before a parenthesis
    OPENER = "o"  # the first word of a line
    # These two are not stemmed.
    SPELLED_LINK = "L"
    SPELLED_LINE = "S"  # a line of up to three words: a table cell, a label


ORDERED = frozenset(list(Field)[: list(Field).index(Field.WORDS)])
MAX_PATH = 250  # Elasticsearch cuts a term at 255 characters

# Stands between values, so that no phrase runs across them. It also begins every ordered field:
# Elasticsearch takes its averages over the pages that have a field, and Tantivy over all pages.
_GAP = "|"
_SEPARATOR = "\x01"
_SPACES = bytes(b if b > 127 or chr(b).isalnum() or b in b"_+#\x01" else 32 for b in range(256))
_SLICE = 200_000
# These see one label on each line.
_NUMBERING = re.compile(r"\n(?:(?:[^\W\d]+\s)?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:]|\d+(?:\.\d+)+)\s")
_ARGUMENTS = re.compile(r"\((?<=[^\n]\().*|\[(?<=[^\n]\[).*")
_LAST_NAME = re.compile(r"[ .](\w++) ?\n")
_SIGNATURE = re.compile(r"\n([\w.]++) ?\(")
_OPENER = re.compile(r"\n(\w{2,40}+)")
_SHORT_LINE = re.compile(r"\n([^\s(]{2,40}+(?: [^\s(]{1,20}+){0,2}+)(?= ?\(|\n)")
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
        Field.KEYWORDS: lexicon.stems(document.keywords, labels),
        Field.LINKS: lexicon.stems(document.link_texts, others),
        Field.SUMMARY: lexicon.stems([document.description], others),
    }
    terms = lexicon.stems(document.terms, labels)
    body = lexicon.stems([document.body, *own_values], others)
    others |= labels | title
    return fields | {
        Field.TEXT: " ".join([body, terms, *fields.values()]),
        Field.ADDRESS: lexicon.stems([_EXTENSION.sub("", unquote(path))], set()),
        Field.WORDS: _vocabulary(others),
        Field.TITLE_WORDS: _vocabulary(title),
        Field.LABEL_WORDS: _vocabulary(labels),
        Field.NAMES: " ".join(_names(document, lexicon)),
        Field.PATHS: " ".join(_paths(path[:MAX_PATH])),
    }


def name(kind: Name, stems: Sequence[str]) -> str:
    """The term that stands for a whole title, heading or the like."""
    return f"{kind}:{'-'.join(stems)}"


def prior(document: Document) -> float:
    """A factor for every score of the page, from 1 up: a much-cited page has many names."""
    return math.pow(1 + min(len(document.link_texts), 50), 0.14)


class _Lexicon:
    """What each spelling becomes in one language."""

    def __init__(self, stemmer: str) -> None:
        self._stem = words.stemmer(stemmer)
        self._stems = words.Memo(self._stems_of).__getitem__
        self._parts = words.Memo(self._parts_of).__getitem__

    def stems(self, values: Sequence[str], spellings: set[bytes]) -> str:
        """The stems of `values`, then of their identifiers' parts. It adds to `spellings`."""
        if not any(values):
            return _GAP
        pieces, seen = [_GAP], set[bytes]()
        for chunks in _chunks(values):
            seen.update(chunks)
            pieces.append(" ".join(map(self._stems, chunks)))
        spellings |= seen
        return " ".join([*pieces, *filter(None, map(self._parts, seen))])

    def names(self, kind: Name, values: Collection[str]) -> str:
        return _as_names(kind, " ".join(" ".join(map(self._stems, c)) for c in _chunks(values)))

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
    title = _NUMBERING.sub("", f"\n{document.title}")
    links, terms = _bare(document.link_texts), _bare(document.terms)
    lines = f"\n{document.body[: _SLICE * 5]}\n"
    stemmed: dict[Name, Collection[str]] = {
        Name.TITLE: {document.title, title},
        Name.TITLE_PART: _TITLE_BREAK.split(title),
        Name.HEADING: _bare(document.headings),
        Name.TERM: {*terms, *_LAST_NAME.findall("\n".join([*terms, ""]))},
        Name.LINK: links,
        Name.KEYWORD: document.keywords,
        Name.SIGNATURE: set(_SIGNATURE.findall(lines)),
        Name.OPENER: set(_OPENER.findall(lines)),
    }
    yield from (lexicon.names(kind, values) for kind, values in stemmed.items() if values)
    spelled = {Name.SPELLED_LINK: links, Name.SPELLED_LINE: set(_SHORT_LINE.findall(lines))}
    for kind, values in spelled.items():
        folded = words.fold(f" {_SEPARATOR} ".join(values)).encode(errors="replace")
        yield _as_names(kind, folded.translate(_SPACES).decode().replace(_SEPARATOR, _GAP))


def _as_names(kind: Name, terms: str) -> str:
    """What `name` gives for each of the values between gaps."""
    joined = "-".join([_GAP, *terms.split()])
    return joined.replace(f"-{_GAP}", _GAP).replace(f"{_GAP}-", f" {kind}:").replace(_GAP, "")


def _bare(labels: Sequence[str]) -> set[str]:
    """Labels without their section numbers, or the arguments and remarks that follow them."""
    lines = _ARGUMENTS.sub("", _NUMBERING.sub("\n", "\n".join(["", *labels])))
    return set(lines.split("\n")[1:])


def _paths(path: str) -> list[str]:
    return [path, *(path[: slash.end()] for slash in re.finditer("/", path))]


def _vocabulary(spellings: set[bytes]) -> str:
    return " ".join(map(_words.__getitem__, spellings))


def _parts_of(chunk: bytes) -> str:
    if chunk.isdigit() or (chunk.isalpha() and (chunk[1:].islower() or chunk.isupper())):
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
