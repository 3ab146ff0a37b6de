"""Read a PDF's text and metadata, using pdfium."""

import re
from contextlib import closing, suppress
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from sitesearch.extract.files.ocr import Ocr
from sitesearch.extract.files.pdf_layout import Line, layout_blocks
from sitesearch.extract.files.pdf_lines import page_lines
from sitesearch.extract.files.pdf_scans import is_scan, read_scans
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block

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
                pages[-1] += page_lines(page)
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
