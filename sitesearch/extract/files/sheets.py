"""XLSX: each visible sheet's name, and a line for each of its rows."""

import io
import re
from collections.abc import Iterator

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sitesearch.model.page import Block

_UNNAMED = re.compile(r"(?i)(sheet|tabelle|feuil|hoja|foglio|blad|planilha|ark|лист|工作表) ?\d*")


def sheet_blocks(body: bytes) -> Iterator[Block]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
    for sheet in workbook.sheets_metadata:
        if sheet.visible != SheetVisibleEnum.Visible or sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        if cells.start is None:
            continue
        if not _UNNAMED.fullmatch(sheet.name):
            yield Block(sheet.name, 2)
        for row in cells.iter_rows():
            yield Block(" | ".join(_shown(cell) for cell in row if cell != ""))


def _shown(cell: object) -> str:
    # A sheet keeps every number as a float, and shows 15 digits of it.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
