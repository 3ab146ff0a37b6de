"""A document as the fields that ranking uses, each a string of terms between spaces."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from urllib.parse import unquote

from sitesearch.index import words
from sitesearch.index.attributes import custom_attributes
from sitesearch.index.lexicon import GAP, Lexicon, lexicon_for, unstemmed
from sitesearch.model.address import split
from sitesearch.model.document import Document, page_id

# Raise this with any change to what is indexed: an index of another format is made anew.
FORMAT = 1


class Field(StrEnum):
    # Stems, in order
    TEXT = "text"  # all that can make a page match
    TITLE = "title"
    HEADINGS = "headings"
    LINKS = "links"
    ADDRESS = "address"
    # Sets
    KEYWORDS = "keywords"
    SUMMARY = "summary"
    WORDS = "words"  # unstemmed: the vocabulary for typos and prefixes
    TITLE_WORDS = "title_words"
    LABEL_WORDS = "label_words"  # of headings, terms and keywords
    NAMES = "names"  # whole titles, headings and so on: see `name`
    PATHS = "paths"  # the path and each folder above it
    STEMMER = "stemmer"
    ID = "id"


class Name(StrEnum):
    """Ways in which a page is called something, or defines it."""

    TITLE = "t"
    TITLE_PART = "p"
    HEADING = "h"
    TERM = "d"
    LINK = "l"
    KEYWORD = "k"
    SIGNATURE = "s"  # a name that opens a line, before a parenthesis and an explanation
    OPENER = "o"  # the first word of a line
    # These are not stemmed.
    DOTTED = "D"  # a word that begins with a dot: .NET, .htaccess
    SPELLED_LINK = "L"
    SPELLED_LINE = "S"  # a line of up to three words: a table cell, a label


ORDERED = frozenset(list(Field)[: list(Field).index(Field.KEYWORDS)])
MAX_PATH = 250  # Elasticsearch cuts a term at 255 characters

_NAMED_PART = 1_000_000  # characters of the body whose lines can be names
# These see one label on each line.
_NUMBERING = re.compile(r"\n(?:(?:[^\W\d]+\s)?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:]|\d+(?:\.\d+)+)\s")
_ARGUMENTS = re.compile(r"\((?<=[^\n]\().*|\[(?<=[^\n]\[).*")
_LAST_NAME = re.compile(r"[ .](\w++) ?\n")
_SIGNATURE = re.compile(r"\n(?:\w++\.)*+(\w++) ?\((?=.{30}|.*+\n.{30})")
_OPENER = re.compile(r"\n(\w{2,40}+)")
_SHORT_LINE = re.compile(r"\n([^\s(]{2,40}+(?: [^\s(]{1,20}+){0,2}+)(?= ?\(|\n)")
_DOTTED = re.compile(r"\.(?:(?<![^\s(\"'*“]\.)[A-Za-z]|[A-Z]{2})\w{0,40}")
_TITLE_BREAK = re.compile(r"\s[-–—|·»]\s|:\s")
_EXTENSION = re.compile(r"(/index)?\.\w{2,5}$")


def analyse(document: Document) -> dict[Field, str]:
    stemmer = words.stemmer_name(document.language)
    lexicon = lexicon_for(stemmer)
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
        Field.WORDS: lexicon.vocabulary(others),
        Field.TITLE_WORDS: lexicon.vocabulary(title),
        Field.LABEL_WORDS: lexicon.vocabulary(labels),
        Field.NAMES: " ".join(_names(document, lexicon)),
        Field.STEMMER: stemmer,
        Field.ID: page_id(document.url),
        Field.PATHS: " ".join(_paths(path[:MAX_PATH])),
    }


def name(kind: Name, stems: Sequence[str]) -> str:
    """The term that stands for a whole title, heading or the like."""
    return f"{kind}:{'-'.join(stems)}"


def prior(document: Document) -> float:
    """A factor for every score of the page, from 1 up: a much-cited page has many names."""
    return math.pow(1 + min(len(document.link_texts), 50), 0.14)


def _names(document: Document, lexicon: Lexicon) -> Iterator[str]:
    title = _NUMBERING.sub("", f"\n{document.title}")
    links, terms = bare(document.link_texts), bare(document.terms)
    lines = f"\n{document.body[:_NAMED_PART]}\n"
    stemmed: dict[Name, Collection[str]] = {
        Name.TITLE: {document.title, title},
        Name.TITLE_PART: _TITLE_BREAK.split(title),
        Name.HEADING: bare(document.headings),
        Name.TERM: {*terms, *_LAST_NAME.findall("\n".join([*terms, ""]))},
        Name.LINK: links,
        Name.KEYWORD: document.keywords,
        Name.SIGNATURE: set(_SIGNATURE.findall(lines)),
        Name.OPENER: set(_OPENER.findall(lines)),
    }
    yield from (_as_names(kind, lexicon.stream(each)) for kind, each in stemmed.items() if each)
    dotted = {found[1:].lower() for found in _DOTTED.findall(f"{lines}{document.title}")}
    yield from (name(Name.DOTTED, [word]) for word in dotted)
    yield _as_names(Name.SPELLED_LINK, unstemmed(links))
    yield _as_names(Name.SPELLED_LINE, unstemmed(set(_SHORT_LINE.findall(lines))))


def _as_names(kind: Name, terms: str) -> str:
    """What `name` gives for each of the values between gaps."""
    joined = "-".join([GAP, *terms.split()])
    return joined.replace(f"-{GAP}", GAP).replace(f"{GAP}-", f" {kind}:").replace(GAP, "")


def bare(labels: Sequence[str]) -> set[str]:
    """Labels without their section numbers, or the arguments and remarks that follow them."""
    lines = _ARGUMENTS.sub("", _NUMBERING.sub("\n", "\n".join(["", *labels])))
    return set(lines.split("\n")[1:])


def _paths(path: str) -> list[str]:
    return [path, *(path[: slash.end()] for slash in re.finditer("/", path))]
