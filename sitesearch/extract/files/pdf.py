"""Read a PDF's metadata, and its lines of text with their size and position, using pdfium."""

import ctypes
import math
import re
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from sitesearch.extract.files.ocr import Ocr
from sitesearch.extract.files.pdf_layout import Line, layout_blocks
from sitesearch.extract.files.pdf_scans import is_scan, read_scans
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_LETTER = re.compile(r"\w")
_DATE = re.compile(r"(?:D:)?(\d{4})(\d\d)(\d\d)(?:(\d\d)(\d\d)(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?)?")


def read_pdf(
    body: bytes, limit: int, ocr: Ocr | None, problems: list[str]
) -> tuple[list[Block], dict[str, str]]:
    """Return a PDF's blocks, and its metadata under the names that Office files use.

    Scanned pages are read with `ocr`, if it is given. Those that it leaves go into `problems`.
    """
    try:
        document = pypdfium2.PdfDocument(body)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("it needs a password; publish a copy without one") from error
        raise
    with closing(document):
        pages: list[list[Line]] = []
        scans = []
        size = 0
        for number in range(len(document)):
            pages.append([])
            # Skip a damaged page, and read the others.
            with suppress(pypdfium2.PdfiumError), closing(document[number]) as page:
                pages[-1] += _lines(page.get_textpage())
                if is_scan(page, pages[-1]):
                    scans.append(number)
            size += sum(len(line.text) for line in pages[-1])
            if size > limit:
                raise Unreadable(f"its text is over {limit:,} characters; raise max_file_size")
        if ocr and scans and (unread := read_scans(document, scans, pages, ocr)):
            problems.append(unread)
        return layout_blocks(pages), {
            "program": f"{_metadata(document, 'Creator')} {_metadata(document, 'Producer')}",
            "title": _metadata(document, "Title"),
            "description": _metadata(document, "Subject"),
            "keywords": _metadata(document, "Keywords"),
            "created": _iso(_metadata(document, "CreationDate")),
            "modified": _iso(_metadata(document, "ModDate")),
        }


def _lines(text: Any) -> Iterator[Line]:
    if True:
        content = text.get_text_range(errors="replace")
        extra = 0  # pdfium counts in UTF-16, where some characters take two places
        for line in _LINE.finditer(content):
            letter = _LETTER.search(line[0])  # a bullet has a size of its own
            start = line.start() + extra + (letter.start() if letter else 0)
            extra += len(line[0].encode("utf-16-le")) // 2 - len(line[0])
            first_size, top = _measure(text, start)
            last_size, bottom = _measure(text, line.end() - 1 + extra)
            # Take the smaller size, so that a drop cap does not make its line a heading.
            yield Line(line[0], min(first_size, last_size), top, bottom)


def _measure(text: Any, position: int) -> tuple[float, float]:
    """Return the printed size of a character, and the height of its baseline."""
    index = pdfium.FPDFText_GetCharIndexFromTextIndex(text, position)
    matrix, x, y = pdfium.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetMatrix(text, index, matrix)
    pdfium.FPDFText_GetCharOrigin(text, index, x, y)
    size = pdfium.FPDFText_GetFontSize(text, index) * math.hypot(matrix.c, matrix.d)
    return round(abs(size), 1), y.value


def _metadata(document: Any, key: str) -> str:
    try:
        return str(document.get_metadata_value(key))
    except UnicodeError:
        return ""


def _iso(date: str) -> str:
    if not (parts := _DATE.match(date)):
        return date
    return "{}-{}-{}T{}:{}:{}{}:{}".format(
        *(part or ("+00" if n == 6 else "00") for n, part in enumerate(parts.groups()))
    )
