"""Recognise words that are written with punctuation inside: Wi-Fi, Ph.D., ZK-2000 and 3.1.10.

Pages and queries cut such a word into its pieces. It is also indexed and looked for as one word:
a version number with its dots, and anything else without its punctuation.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sitesearch.index.tokenizer import MAX_WORD_LENGTH, WORD, fold, is_unspaced

APOSTROPHES = "'’ʼ׳״"
_HYPHENS = "-\u2010\u2011\u2012\u2013\u2212－"
JOINERS = f"{_HYPHENS}.．/&·{APOSTROPHES}"

_TO_ASCII = str.maketrans(
    dict.fromkeys(f"{_HYPHENS}·", "-")
    | dict.fromkeys(APOSTROPHES, "'")
    | dict(zip("．０１２３４５６７８９", ".0123456789", strict=True))
)
_WITHOUT_JOINERS = str.maketrans("", "", JOINERS)
_NOT_ASCII = re.compile("[^\x00-\x7f]")
# The remaining patterns run on ASCII text, as `_outline` makes it.
_PIECE = re.compile(r"\w++")
_PUNCTUATED = re.compile(r"\b\w++(?:[-./&']\w++)++")
_HYPHENATED = re.compile(r"\b\w++(?:[-.]\w++)++")
_VERSION = re.compile(r"(?<![0-9])[0-9]++(?:\.[0-9]++)+")
_NUMERIC = re.compile(r"[vV]?\d++[-./]\d")  # the start of a range, a fraction or a version
_DIGIT = re.compile(r"\d")
_DOTTED_NAME = re.compile(r"(?:[^./&']{1,7}\.)+[^./&']{1,3}")
# An English contraction, or an elided article before an ordinary word.
_TWO_WORDS = re.compile(r".*'(?:s|t|d|m|ll|re|ve)|[A-Za-z]{1,2}'[^A-Z]+")
_HYPHENATED_PAIR = re.compile(
    "-{0,2}(?![vV][0-9])[A-Za-z][A-Za-z0-9]{0,30}+-[A-Za-z0-9]{1,30}+[.]?"
)
_SHORT_NUMBER = re.compile(r"((?![0-9.]{9})[0-9]++(?:\.[0-9]++)++)[.]?")
# A pattern that starts with one fixed byte is searched for many times faster than any other. So
# a page is first reduced to letters ("a"), digits ("0"), dots, other joiners ("-") and spaces.
_SHAPE_OF_PUNCTUATION = dict.fromkeys(JOINERS, "-") | {".": ".", "_": "a"}
_SHAPES = "".join(
    "0" if each.isdigit() else "a" if each.isalpha() else _SHAPE_OF_PUNCTUATION.get(each, " ")
    for each in map(chr, range(128))
).encode().ljust(256, b"a")  # fmt: skip
_INNER_JOINERS = (
    re.compile(rb"-(?<=[a0]-)[a0][^ ]*+"),
    re.compile(rb"\.(?<=[a0]\.)(?!aaaa)[a0][^ ]*+"),  # not the dot in `self.name`
)
_MAX_PIECES = 7
_MAX_INITIALS = 7  # characters, in words such as TCP/IP and AT&T
_MAX_SHORT_PIECE = 3
# A number with fewer digits is more likely a range or a version than an ISBN or an article number.
_MIN_DIGITS, _MIN_DIGITS_WITH_DOTS = 5, 7


class Span(NamedTuple):
    """A folded word, and the offsets of the text that stands for it."""

    start: int
    end: int
    word: str


def punctuated_runs(text: str) -> Iterator[Span]:
    """Yield each run of pieces with punctuation between, and its `joined` form or else ""."""
    for run in _PUNCTUATED.finditer(_outline(text)):
        yield Span(*run.span(), joined(text[run.start() : run.end()]))


def candidate_runs(text: bytes) -> list[bytes]:
    """Return the runs of UTF-8 text that have ASCII punctuation inside, for `whole_words`."""
    shapes = text.translate(_SHAPES)
    if not shapes.strip(b"a0 "):  # as in most titles
        return []
    return [
        text[shapes.rfind(b" ", 0, found.start()) + 1 : found.end()]
        for pattern in _INNER_JOINERS
        for found in pattern.finditer(shapes)
    ]


def whole_words(run: str) -> tuple[list[str], list[str]]:
    """Return the words of `joined_words` and of `versions`, quickly for the commonest runs."""
    if _HYPHENATED_PAIR.fullmatch(run):
        return [run.replace("-", "").rstrip(".").lower()], []
    if number := _SHORT_NUMBER.fullmatch(run):
        return [], [number[1]]
    numbers = _VERSION.findall(_outline(run))
    return [span.word for span in joined_words(run)], [each[:MAX_WORD_LENGTH] for each in numbers]


def joined_words(text: str) -> Iterator[Span]:
    """Yield the punctuated words of a text as one word each, even those inside longer runs."""
    outline = _outline(text)
    for run in _PUNCTUATED.finditer(outline):
        spans = {run.span()}
        # "Wi-Fi/Bluetooth" and "Wi-Fi-enabled" hold "Wi-Fi".
        if "/" in run[0] or "&" in run[0] or "'" in run[0]:
            spans.update(inner.span() for inner in _HYPHENATED.finditer(outline, *run.span()))
        if "-" in run[0]:
            spans.update(
                (first.start(), second.end())
                for first, second in pairwise(_PIECE.finditer(outline, *run.span()))
                if outline[first.end()] == "-"
                and first[0].isalpha()
                and (min(len(first[0]), len(second[0])) <= _MAX_SHORT_PIECE or second[0].isdigit())
            )
        for start, end in sorted(spans):
            if word := joined(text[start:end]):
                yield Span(start, end, word)


def versions(text: str) -> Iterator[Span]:
    """Yield each number with dots in it, such as a version, a section number or a price."""
    for found in _VERSION.finditer(_outline(text)):
        yield Span(*found.span(), found[0][:MAX_WORD_LENGTH])


def joined(run: str) -> str:
    """Return a run of pieces and joiners as one folded word, or "" if nobody writes it so."""
    word = run.translate(_WITHOUT_JOINERS)
    if len(run) > MAX_WORD_LENGTH or len(run) - len(word) >= _MAX_PIECES:
        return ""
    if _NUMERIC.match(run := _outline(run)):
        digits, dots = len(_DIGIT.findall(run)), run.count(".")
        is_word = digits >= _MIN_DIGITS_WITH_DOTS and dots > 1 if dots else digits >= _MIN_DIGITS
    elif "'" in run:
        is_word = not _TWO_WORDS.fullmatch(run)
    elif _DIGIT.search(run):
        is_word = True
    elif "/" in run or "&" in run:
        is_word = len(run) <= _MAX_INITIALS
    else:
        is_word = "." not in run or bool(_DOTTED_NAME.fullmatch(run))
    return fold(word)[:MAX_WORD_LENGTH] if is_word else ""


def _outline(text: str) -> str:
    """Return ASCII text of the same length, with the same words and joiners in the same places.

    Other letters become "a", and a script without spaces becomes spaces.
    """
    if text.isascii():
        return text
    words = WORD.sub(
        lambda word: _NOT_ASCII.sub(" " if is_unspaced(word[0]) else "a", word[0]),
        text.translate(_TO_ASCII),
    )
    return _NOT_ASCII.sub(" ", words)
