"""Build the lines of a PDF page that has right-to-left text from the places of its glyphs.

pdfium's own text for such a page has words, ligatures and Latin phrases in the wrong order, and
line breaks at vowel marks.
"""

import unicodedata
from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from statistics import median, median_low
from typing import Any

from sitesearch.extract.files.bidi import reading_order
from sitesearch.extract.files.pdf_glyphs import (
    WORD_GAP,
    Glyph,
    read_glyphs,
    read_objects,
    spaces_among,
)
from sitesearch.extract.files.pdf_layout import Line

_LINE_DISTANCE = 0.7  # of the font size; vowel marks lie closer than this to their line's baseline
_MIDDLE = attrgetter("middle")


def rebuilt_lines(page: Any, text_page: Any, page_share: float) -> Iterator[Line]:
    """Yield a page's lines in reading order. `page_share` is its `right_to_left_share`."""
    spans, spaces = read_objects(page)
    for line in _split_into_lines(read_glyphs(text_page, range(text_page.count_chars()), spans)):
        size, baseline = median_low(g.size for g in line), median(g.baseline for g in line)
        line += spaces_among(line, spaces)
        text = reading_order(list(_with_spaces(_with_marks(line), size)), page_share)
        # A character beyond U+FFFF comes as two halves, as in UTF-16.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        if text := " ".join(text.split()):
            yield Line(text, size, baseline, baseline)


def _split_into_lines(glyphs: list[Glyph]) -> Iterator[list[Glyph]]:
    line = glyphs[:1]
    for before, glyph in pairwise(glyphs):
        if abs(glyph.baseline - before.baseline) > _LINE_DISTANCE * max(glyph.size, before.size):
            yield line
            line = []
        line.append(glyph)
    if line:
        yield line


def _with_marks(glyphs: list[Glyph]) -> list[Glyph]:
    """Sort glyphs from left to right, and add each vowel mark to the letter that it is over."""
    letters = sorted((glyph for glyph in glyphs if not _is_mark(glyph)), key=_MIDDLE)
    for mark in filter(_is_mark, glyphs if letters else ()):
        at = bisect_left(letters, mark.middle, key=_MIDDLE)
        near = letters[max(at - 1, 0) : at + 1]
        min(near, key=lambda g: (g.text.isspace(), abs(g.middle - mark.middle))).text += mark.text
    return letters


def _is_mark(glyph: Glyph) -> bool:
    return all(map(unicodedata.combining, glyph.text))


def _with_spaces(glyphs: list[Glyph], size: float) -> Iterator[str]:
    """Yield each glyph's text, and a space for each gap that is wider than those within words."""
    gaps = [after.left - before.right for before, after in pairwise(glyphs)]
    letter_spacing = min(max(median_low(gaps or [0]), 0), size)
    # Where the file prints its spaces, a narrow gap is only a letter's own margin.
    has_spaces = any(glyph.text.isspace() for glyph in glyphs)
    widest = letter_spacing + (1.25 if has_spaces else 1) * WORD_GAP * size
    # pdfium's guesses also find the space under a letter's tail, but vowel marks mislead them.
    has_marks = any(unicodedata.combining(glyph.text[-1]) for glyph in glyphs)
    uses_guesses = not has_spaces and letter_spacing < WORD_GAP * size / 3
    yield from (glyph.text for glyph in glyphs[:1])
    for (before, after), gap in zip(pairwise(glyphs), gaps, strict=True):
        is_guessed = before is after.spaced_from or after is before.spaced_from
        is_possible = not has_marks or gap > WORD_GAP * size / 2
        if gap > widest or (is_guessed and uses_guesses and is_possible):
            yield " "
        yield after.text
