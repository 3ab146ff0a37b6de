"""Read the glyphs of a PDF page with their places, for lines whose text pdfium gets wrong."""

import ctypes
import math
import sys
import unicodedata
from bisect import bisect_left
from operator import attrgetter
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium
from msgspec import Struct

from sitesearch.extract.files.bidi import RIGHT_TO_LEFT

WORD_GAP = 0.16  # of the font size; the least by which a space is wider than a gap within a word
_LINE_END_HYPHEN = 2  # pdfium's code for a hyphen after which it has left out the line break
_LAM_ALEFS = ("لا", "لأ", "لإ", "لآ")
_ALLAH = "لله"  # the other ligature that many fonts have as a presentation form
_BASELINE = attrgetter("baseline")

Box = tuple[float, float, float, float]  # left, bottom, right, top


class Glyph(Struct, eq=False):
    """One printed shape. Its places are measured along its line and across it."""

    text: str  # in reading order, if it is a ligature
    left: float
    right: float
    baseline: float
    size: float
    # The glyph before it in pdfium's order, if pdfium guesses that a space is between them.
    spaced_from: "Glyph | None" = None

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2


class Placement(Struct, gc=False):
    """Where a character is printed, how large, and in which direction its line runs."""

    x: float
    y: float
    size: float
    angle: float

    def glyph(self, text: str, box: Box) -> Glyph:
        """Return the glyph that is printed here, and fills this box."""
        cos, sin = math.cos(self.angle), math.sin(self.angle)
        corners = [x * cos + y * sin for x in box[::2] for y in box[1::2]]
        return Glyph(text, min(corners), max(corners), self.y * cos - self.x * sin, self.size)


def placement(text_page: Any, index: int) -> Placement:
    """Measure the character that has this index in pdfium's list."""
    matrix, x, y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetMatrix(text_page, index, matrix)
    pdfium.FPDFText_GetCharOrigin(text_page, index, x, y)
    size = pdfium.FPDFText_GetFontSize(text_page, index) * math.hypot(matrix.c, matrix.d)
    return Placement(x.value, y.value, round(abs(size), 1), math.atan2(matrix.b, matrix.a))


def character_box(text_page: Any, index: int) -> Box:
    """Return the room that a character takes, with its margins."""
    box = pdfium.FS_RECTF()
    pdfium.FPDFText_GetLooseCharBox(text_page, index, box)
    return box.left, box.bottom, box.right, box.top


def read_glyphs(text_page: Any, indexes: range, spans: dict[int, Box]) -> list[Glyph]:
    """Return the glyphs of these characters in pdfium's order, without the spaces that it adds.

    `spans` is from `read_objects`.
    """
    glyphs: dict[object, Glyph] = {}
    ligatures: dict[object, Glyph] = {}
    previous = spaced_from = None
    for index in indexes:
        code = pdfium.FPDFText_GetUnicode(text_page, index)
        item = pdfium.FPDFText_GetTextObject(text_page, index)
        if code == ord(" ") and (not item or pdfium.FPDFText_IsGenerated(text_page, index)):
            spaced_from = previous
            continue
        if not item or not 0 < code <= sys.maxunicode:
            continue
        span, stated = _stated_text(item)
        text = stated or ("-" if code == _LINE_END_HYPHEN else chr(code))
        box = spans.get(span) or character_box(text_page, index)
        key = span if stated else (box, ctypes.addressof(item.contents))
        if key not in glyphs:
            previous = glyphs[key] = placement(text_page, index).glyph(text, box)
            previous.spaced_from, spaced_from = spaced_from, None
        elif not stated:
            glyphs[key].text += text
            ligatures[key] = glyphs[key]
    _order_letters([glyph for glyph in ligatures.values() if RIGHT_TO_LEFT.search(glyph.text)])
    return list(glyphs.values())


def read_objects(page: Any) -> tuple[dict[int, Box], list[Glyph]]:
    """Return two things that pdfium's list of characters lacks.

    One is the box of each span whose text the file states, by the address of its mark. Such a span
    may be a letter with its dots or vowels, of which pdfium measures only the first. The other is
    the spaces that the file prints by themselves.
    """
    spans: dict[int, Box] = {}
    spaces = []
    for item in page.get_objects([pdfium.FPDF_PAGEOBJ_TEXT], max_depth=1):
        (span, stated), box = _stated_text(item), item.get_bounds()
        if box[:2] == box[2:] and not stated.strip():
            matrix = item.get_matrix()
            at = Placement(box[0], box[1], 0, math.atan2(matrix.b, matrix.a))
            spaces.append(at.glyph(" ", box))
        elif span:
            left, bottom, right, top = zip(box, spans.get(span, box), strict=True)
            spans[span] = min(left), min(bottom), max(right), max(top)
    return spans, sorted(spaces, key=_BASELINE)


def spaces_among(line: list[Glyph], spaces: list[Glyph]) -> list[Glyph]:
    """Return those of a page's `spaces`, from `read_objects`, that lie within a line."""
    baseline, reach = median(map(_BASELINE, line)), median(glyph.size for glyph in line) / 2
    left, right = min(glyph.left for glyph in line), max(glyph.right for glyph in line)
    low = bisect_left(spaces, baseline - reach, key=_BASELINE)
    high = bisect_left(spaces, baseline + reach, key=_BASELINE)
    return [space for space in spaces[low:high] if left < space.left < right]


def _order_letters(ligatures: list[Glyph]) -> None:
    """Put the letters of right-to-left ligatures into reading order.

    pdfium reverses them, unless the font names each by one presentation form. The commonest
    ligature, lam with alef, shows which has happened.
    """
    is_reversed = not any(glyph.text in _LAM_ALEFS for glyph in ligatures)
    for glyph in ligatures:
        starts_with_vowel_mark = unicodedata.combining(glyph.text[0])
        if starts_with_vowel_mark or (is_reversed and not glyph.text.endswith(_ALLAH)):
            glyph.text = glyph.text[::-1]


def _stated_text(item: Any) -> tuple[int, str]:
    """Return the address of a text object's mark that has an ActualText, and that text."""
    for number in range(pdfium.FPDFPageObj_CountMarks(item)):
        mark, size = pdfium.FPDFPageObj_GetMark(item, number), ctypes.c_ulong()
        if pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", None, 0, size):
            buffer = (ctypes.c_ubyte * size.value)()
            pdfium.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", buffer, size, size)
            value = bytes(buffer)
            encoding = "utf-16" if value.startswith((b"\xfe\xff", b"\xff\xfe")) else "utf-8-sig"
            return ctypes.addressof(mark.contents), value.decode(encoding, "ignore")
    return 0, ""
