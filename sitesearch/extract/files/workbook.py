"""Read the text of an XLSX or XLS workbook."""

import io
from collections.abc import Iterator

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from sitesearch.extract.files.sheets import sheet_blocks
from sitesearch.model.page import Block


def workbook_blocks(body: bytes) -> Iterator[Block]:
    """Yield each visible sheet's name as a heading, and a block for each of its rows."""
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(body))
    for sheet in workbook.sheets_metadata:
        if sheet.visible != SheetVisibleEnum.Visible or sheet.typ != SheetTypeEnum.WorkSheet:
            continue
        cells = workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
        if cells.start is not None:
            yield from sheet_blocks(sheet.name, (map(_cell_text, row) for row in cells.iter_rows()))


def _cell_text(cell: object) -> str:
    # A sheet keeps every number as a float, and shows 15 digits of it.
    return f"{cell:.15g}" if isinstance(cell, float) else str(cell)
