"""Find the pages of a PDF that are pictures of text, and have them read by OCR."""

import math
import re
from contextlib import closing
from statistics import median
from typing import Any

import pypdfium2.raw as pdfium
from pypdfium2 import PdfiumError

from sitesearch.extract.files.ocr import Ocr, OcrMissing, OcrStopped, RecognisedParagraph
from sitesearch.extract.files.pdf_layout import SPACE_IN_UNSPACED_TEXT, Line, usual_size
from sitesearch.model.errors import Unreadable

_WORD = re.compile(r"\w+")
_DPI = 300
_MAX_PIXELS = 10_000_000  # a little more than an A4 page at that resolution
_POINTS_PER_INCH = 72
_MAX_STAMP_LENGTH = 200  # scanners and archives print a line or two of real text on a scan
_MIN_PICTURE_SHARE = 0.5
_MIN_OUTLINES = 50  # shapes on a page whose letters may have been turned into outlines
_HEADING_SCALE = 1.5  # the heights of words vary with their letters, so a heading must stand out


def is_scan(page: Any, lines: list[Line]) -> bool:
    """Tell whether a page that has these lines of real text may show other text as a picture."""
    if _length(lines) > _MAX_STAMP_LENGTH:
        return False
    covered, outlines = 0.0, 0
    for item in page.get_objects():
        outlines += item.type == pdfium.FPDF_PAGEOBJ_PATH
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds()
            covered += (right - left) * (top - bottom)
    if not lines:
        return covered > 0 or outlines >= _MIN_OUTLINES
    return bool(covered >= _MIN_PICTURE_SHARE * math.prod(page.get_size()))


def read_scans(document: Any, scans: list[int], pages: list[list[Line]], ocr: Ocr) -> str:
    """Put what OCR reads on the pages numbered in `scans` into `pages`, for as long as it can.

    Returns a sentence on the pages that are left unread, or "". Raises Unreadable if the OCR
    program fails before the file has any text, so that the file is tried again.
    """
    size = usual_size(pages) or 1
    for done, number in enumerate(scans):
        try:
            ocr.check()
            with closing(document[number]) as page:
                paragraphs = ocr.read(_picture(page))
        except OcrStopped as cause:
            if not any(pages) and not isinstance(cause, OcrMissing):
                raise Unreadable(f"it is a scan, and {cause}") from cause
            return f"Scanned pages are left unread ({len(scans) - done} of {len(pages)}): {cause}"
        except PdfiumError:  # skip a damaged page, and read the others
            continue
        pages[number] = _merged(_lines(paragraphs, size), pages[number])
    return ""


def _picture(page: Any) -> bytes:
    """Draw a page in shades of grey, in the PGM format."""
    scale = min(_DPI / _POINTS_PER_INCH, math.sqrt(_MAX_PIXELS / math.prod(page.get_size())))
    with closing(page.render(scale=scale, grayscale=True)) as bitmap:
        return f"P5 {bitmap.stride} {bitmap.height} 255\n".encode() + bytes(bitmap.buffer)


def _lines(paragraphs: list[RecognisedParagraph], size: float) -> list[Line]:
    """Lay the paragraphs out as lines of the file's usual `size`, and headings as larger ones."""
    heights = [paragraph.height for paragraph in paragraphs for _ in "".join(paragraph.lines)]
    heading_height = _HEADING_SCALE * median(heights or [0])
    lines, top = [], 0.0
    for paragraph in paragraphs:
        is_heading = paragraph.height > heading_height
        for text in paragraph.lines:
            text = SPACE_IN_UNSPACED_TEXT.sub("", text)
            lines.append(Line(text, 2 * size if is_heading else size, top, top))
            top -= size
        top -= 4 * size
    return lines


def _merged(recognised: list[Line], real: list[Line]) -> list[Line]:
    """Add a page's real text to what OCR has read, which is left out where it repeats that."""
    known = set(_WORD.findall(" ".join(line.text for line in real).lower()))

    def is_new(line: Line) -> bool:
        words = _WORD.findall(line.text.lower())
        return 2 * sum(word in known for word in words) <= len(words)

    new = list(filter(is_new, recognised))
    return new + real if _length(new) > _length(real) else real + new


def _length(lines: list[Line]) -> int:
    return sum(len(line.text) for line in lines)
