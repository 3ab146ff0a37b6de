"""Read the printed lines of a PDF page.

pdfium's own text is quick to get, and right for most lines. Right-to-left pages and letter-spaced
lines are built from the places of their glyphs instead.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice, pairwise
from statistics import median, median_low
from typing import Any

import pypdfium2.raw as pdfium

from sitesearch.extract.files.bidi import RIGHT_TO_LEFT, right_to_left_share
from sitesearch.extract.files.pdf_glyphs import (
    WORD_GAP,
    Glyph,
    character_box,
    placement,
    read_glyphs,
    read_objects,
    spaces_among,
)
from sitesearch.extract.files.pdf_layout import LINE_END_HYPHEN, Line
from sitesearch.extract.files.pdf_right_to_left import rebuilt_lines

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_LETTER = re.compile(r"\w")
_OPERATOR = re.compile("[=+*<>~^−×]")  # a formula is widely spaced too
_NOT_SPACE = re.compile(r"\S")
_WHOLE_WORD = re.compile(r"[a-z]{5,}")  # pdfium leaves few such runs in a line that it breaks up
_MAX_SPACED_LENGTH = 240  # of a letter-spaced line, with the spaces that pdfium puts into it
# The least and the most between the letters of a letter-spaced line, in units of the font size.
_LETTER_SPACING = (0.05, 0.9)


def page_lines(page: Any) -> Iterator[Line]:
    """Yield a page's lines, in the order in which the file draws them."""
    text_page = page.get_textpage()
    content = text_page.get_text_range(errors="replace")
    if RIGHT_TO_LEFT.search(content):
        yield from rebuilt_lines(page, text_page, right_to_left_share(content))
        return
    spaces = cache(lambda: read_objects(page)[1])
    extra = 0  # pdfium counts in UTF-16, where some characters take two places
    for line in _LINE.finditer(content):
        text, start = line[0], line.start() + extra
        extra += len(text.encode("utf-16-le")) // 2 - len(text)
        letter = _LETTER.search(text)  # a bullet has a size of its own
        first_letter = letter.start() if letter else 0
        end = _index(text_page, line.end() - 1 + extra)
        first = placement(text_page, _index(text_page, start + first_letter))
        last = placement(text_page, end)
        if _may_be_letter_spaced(text_page, text, start, first.size):
            glyphs = read_glyphs(text_page, range(_index(text_page, start), end + 1), {})
            text = _without_letter_spacing(glyphs, spaces) or text
        # Take the smaller size, so that a drop cap does not make its line a heading.
        yield Line(text, min(first.size, last.size), first.y, last.y)


def _index(text_page: Any, position: int) -> int:
    return int(pdfium.FPDFText_GetCharIndexFromTextIndex(text_page, position))


def _may_be_letter_spaced(text_page: Any, text: str, start: int, size: float) -> bool:
    """Tell cheaply, by the gaps between its first letters, whether a line needs a closer look."""
    if " " not in text or len(text) > _MAX_SPACED_LENGTH or LINE_END_HYPHEN in text:
        return False
    if len(_WHOLE_WORD.findall(text)) > 1:
        return False
    places = (start + found.start() for found in islice(_NOT_SPACE.finditer(text), 4))
    boxes = (character_box(text_page, _index(text_page, place)) for place in places)
    tight = (after[0] - before[2] < _LETTER_SPACING[0] * size for before, after in pairwise(boxes))
    return len(list(islice(filter(None, tight), 2))) < 2  # kerning may close one gap


def _without_letter_spacing(glyphs: list[Glyph], spaces: Callable[[], list[Glyph]]) -> str:
    """Return the words of a letter-spaced line, or "" if the line is not one.

    `spaces` returns the spaces that the page prints by themselves.
    """
    shapes = [glyph for glyph in glyphs if not glyph.text.isspace()]
    text = "".join(glyph.text for glyph in shapes)
    if len(text) < 4 or _OPERATOR.search(text) or 2 * sum(map(str.isalpha, text)) < len(text):
        return ""
    size = median(glyph.size for glyph in shapes)
    gaps = [after.left - before.right for before, after in pairwise(shapes)]
    spacing = median_low(gaps)
    if not _LETTER_SPACING[0] * size < spacing < _LETTER_SPACING[1] * size or min(gaps) < -size:
        return ""
    breaks = [gap > spacing + WORD_GAP * size for gap in gaps]
    # Evenly spaced letters with printed spaces are a list, such as the alphabet of an index.
    if not any(breaks) and (len(shapes) < len(glyphs) or spaces_among(shapes, spaces())):
        return ""
    return "".join(
        " " * is_break + glyph.text
        for glyph, is_break in zip(shapes, [False, *breaks], strict=True)
    )
