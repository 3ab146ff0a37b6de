"""Read the text of an XLSX workbook."""

import io
import re
from collections.abc import Iterator

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sitesearch.model.page import Block

_DEFAULT_SHEET_NAME = re.compile(
    r"(?i)(sheet|tabelle|feuil|hoja|foglio|blad|planilha|ark|лист|工作表) ?\d*"
)


def xlsx_blocks(body: bytes) -> Iterator[Block]:
    """Yield each visible sheet's name as a heading, and a block for each of its rows."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
    for sheet in workbook.sheets_metadata:
        if sheet.visible != SheetVisibleEnum.Visible or sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        if cells.start is None:
            continue
        if not _DEFAULT_SHEET_NAME.fullmatch(sheet.name):
            yield Block(sheet.name, 2)
        for row in cells.iter_rows():
            yield Block(" | ".join(_cell_text(cell) for cell in row if cell != ""))


def _cell_text(cell: object) -> str:
    # A sheet keeps every number as a float, and shows 15 digits of it.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
