"""Analyse a document into the fields that matching and ranking use.

Each field is a string of terms separated by spaces, so an engine only has to split on whitespace.
"""

import re
import zlib
from collections.abc import Sequence
from enum import StrEnum
from itertools import accumulate

from sitesearch.index import tokenizer
from sitesearch.index.doc_values import custom_values
from sitesearch.index.flags import flags_of
from sitesearch.index.priors import page_periods, title_year
from sitesearch.index.stem_cache import (
    POSITION_GAP,
    StemCache,
    stem_cache_for,
    unstemmed,
)
from sitesearch.model.address import split
from sitesearch.model.document import Document, page_id
from sitesearch.policy.scope import authority

# Raise this with any change to what is indexed. An index of another format is rebuilt.
FORMAT = 4


class Field(StrEnum):
    """The analysed fields. Their values are the field names stored in the index."""

    # Fields of stems with their positions, which phrase queries can search.
    TEXT = "text"  # all the text that can make a page match
    TITLE = "title"
    HEADINGS = "headings"
    LINKS = "links"
    # Fields that only record which terms a page has. KEYWORDS must be the first of them.
    KEYWORDS = "keywords"
    SUMMARY = "summary"
    WORDS = "words"  # every unstemmed word, for typo correction and prefix search
    TITLE_WORDS = "title_words"
    LABEL_WORDS = "label_words"  # the unstemmed words of headings, defined terms and keywords
    NAMES = "names"  # whole titles, link texts and the like, one term each: see `name_term`
    PATHS = "paths"  # the URL's path and each folder above it and its `host_term`, for boosts
    CUSTOM = "custom"  # the stems of each custom field: see `custom_term`
    PERIODS = "periods"  # the year, month and day of the page's date, as far as they are known
    LANGUAGE = "language"
    FLAGS = "flags"  # who may read the page, and which variant it is: see `flags`
    ID = "id"


class NameKind(StrEnum):
    """The kinds of name in `Field.NAMES`. Each value is the prefix of that kind's terms.

    A name is a short text by which a page is called, or which the page defines. It is indexed as
    one term, so that ranking can reward a query that equals the whole of it.
    """

    TITLE = "t"
    DEFINED_TERM = "d"
    SIGNATURE = "s"  # an identifier that starts a line, before a parenthesis and an explanation
    # Names of the following kinds are not stemmed.
    INNER_WORD = "I"  # a word that the page has only inside longer ones, such as compounds
    LEADING_DOT = "D"  # a word that begins with a dot: .NET, .htaccess
    LINK = "L"
    SHORT_LINE = "S"  # a line of up to three words, such as a heading or a table cell


POSITIONAL_FIELDS = frozenset(list(Field)[: list(Field).index(Field.KEYWORDS)])
MAX_PATH_LENGTH = 250  # Elasticsearch cuts a term at 255 characters

_MAX_BODY_FOR_NAMES = 1_000_000  # only lines in this many characters can be names
_FOLDER = re.compile("[^/]*+/")
# These patterns run on text that has one label or body line on each line.
_NUMBERING = re.compile(r"\n(?:(?:[^\W\d]+\s)?(?:\d+|[A-Z]|[IVX]+)(?:\.\d+)*[.:]|\d+(?:\.\d+)+)\s")
_ARGUMENTS = re.compile(r"\((?<=[^\n]\().*|\[(?<=[^\n]\[).*")
_LAST_IDENTIFIER = re.compile(r"[ .](\w++) ?\n")
_SIGNATURE = re.compile(r"\n(?:\w++\.)*+(\w++) ?\((?=.{30}|.*+\n.{30})")
_SHORT_LINE = re.compile(r"\n([^\s(]{2,40}+(?: [^\s(]{1,20}+){0,2}+)(?= ?\(|\n)")
_LEADING_DOT = re.compile(r"\.(?:(?<![^\s(\"'*“]\.)[A-Za-z]|[A-Z]{2})\w{0,40}")


Terms = dict[Field, str]  # the terms of each field of a document, separated by spaces


class Analyser:
    """Analyses the documents of a flush. A subclass may have another process work ahead."""

    def expect(self, document: Document) -> None:
        """Take note that this document is going to be analysed."""

    def analyse(self, document: Document) -> Terms:
        return analyse(document)


def analyse(document: Document) -> Terms:
    """Return the terms of each field of the document."""
    cache = stem_cache_for(tokenizer.stemmer_name(document.language))
    periods = page_periods(document)
    custom = [value for value in custom_values(document) if value.is_searchable]
    title = cache.field_terms([document.title])
    headings = cache.field_terms(document.headings)
    keywords = cache.field_terms(document.keywords)
    links = cache.field_terms(document.link_texts)
    summary = cache.field_terms([document.description])
    terms = cache.field_terms(document.terms)
    # The year makes "sale 2021" find the sale of that year, even if only its date says so.
    year = periods[:1] if periods and not title_year(document.title) else []
    body = cache.field_terms([document.body, *[value.text for value in custom], *year])
    text = [body, terms, title, headings, keywords, links, summary]
    words, inner = cache.unstemmed_words(*text)
    has_labels = document.terms or document.headings or document.keywords
    label_words = cache.unstemmed_words(terms, headings, keywords) if has_labels else ()
    return {
        Field.TEXT: " ".join([each.stems for each in text]),
        Field.TITLE: title.stems,
        Field.HEADINGS: headings.stems,
        Field.LINKS: links.stems,
        Field.KEYWORDS: keywords.stems,
        Field.SUMMARY: summary.stems,
        Field.WORDS: f"{words} {inner}",
        Field.TITLE_WORDS: " ".join(cache.unstemmed_words(title)),
        Field.LABEL_WORDS: " ".join(label_words),
        Field.NAMES: " ".join(_names(document, cache) + _inner_word_names(words, inner)),
        Field.PATHS: " ".join(_path_terms(document.url)),
        Field.CUSTOM: " ".join(
            [
                custom_term(value.field, stem)
                for value in custom
                for stem in set(cache.stem_values([value.text]).split())
            ]
        ),
        Field.PERIODS: " ".join(periods),
        Field.LANGUAGE: tokenizer.language_code(document.language),
        Field.FLAGS: " ".join(flags_of(document)),
        Field.ID: page_id(document.url),
    }


def name_term(kind: NameKind, stems: Sequence[str]) -> str:
    """Return the single term under which a whole title or other name is indexed."""
    return f"{kind}:{'-'.join(stems)}"


def custom_term(field: str, stem: str) -> str:
    """Return the term for a stem in the custom field whose qualified name is `field`."""
    return f"{zlib.crc32(field.encode()):x}:{stem}"


def host_term(url: str) -> str:
    """Return the term in `Field.PATHS` that the pages of a host and of its twins share."""
    return f"host:{authority(url)}"[:MAX_PATH_LENGTH]


def _inner_word_names(words: str, inner: str) -> list[str]:
    only_inner = set(inner.split()).difference(words.split()) if inner else ()
    return [name_term(NameKind.INNER_WORD, [word]) for word in only_inner]


def _names(document: Document, cache: StemCache) -> list[str]:
    """Return the terms of `Field.NAMES`, several to a string."""
    titles = {document.title, _NUMBERING.sub("", f"\n{document.title}").removeprefix("\n")}
    names = [_name_terms(NameKind.TITLE, cache.stem_values(titles))]
    if document.terms:
        terms = clean_labels(document.terms)
        terms.update(_LAST_IDENTIFIER.findall("\n".join([*terms, ""])))
        names.append(_name_terms(NameKind.DEFINED_TERM, cache.stem_values(terms)))
    if document.link_texts:
        names.append(_name_terms(NameKind.LINK, unstemmed(clean_labels(document.link_texts))))
    lines = f"\n{document.body[:_MAX_BODY_FOR_NAMES]}\n"
    if "(" in lines and (signatures := set(_SIGNATURE.findall(lines))):
        names.append(_name_terms(NameKind.SIGNATURE, cache.stem_values(signatures)))
    if short_lines := set(_SHORT_LINE.findall(lines)):
        names.append(_name_terms(NameKind.SHORT_LINE, unstemmed(short_lines)))
    for word in set(map(str.lower, _LEADING_DOT.findall(lines + document.title))):
        names.append(name_term(NameKind.LEADING_DOT, [word[1:]]))
    return names


def _name_terms(kind: NameKind, terms: str) -> str:
    """Return the `name_term` of each value in `terms`, where position gaps separate the values."""
    joined = "-".join([POSITION_GAP, *terms.split()])
    return (
        joined.replace(f"-{POSITION_GAP}", POSITION_GAP)
        .replace(f"{POSITION_GAP}-", f" {kind}:")
        .replace(POSITION_GAP, "")
    )


def clean_labels(labels: Sequence[str]) -> set[str]:
    """Strip section numbers, and trailing arguments or remarks in brackets, from labels.

    A label is a short text such as a heading, a link text or a defined term.
    """
    lines = _ARGUMENTS.sub("", _NUMBERING.sub("\n", "\n".join(["", *labels])))
    return set(lines.split("\n")[1:])


def _path_terms(url: str) -> list[str]:
    path = split(url)[1][:MAX_PATH_LENGTH]
    return [host_term(url), path, *accumulate(_FOLDER.findall(path))]
