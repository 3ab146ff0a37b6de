"""Turn the sheet of a spreadsheet, in any format, into blocks."""

import re
from collections.abc import Iterable, Iterator

from sitesearch.model.page import Block

_DEFAULT_SHEET_NAME = re.compile(
    r"(?i)(sheet|tabelle|feuil(le)?|hoja|foglio|blad|planilha|ark|лист|工作表) ?\d*"
)


def sheet_blocks(name: str, rows: Iterable[Iterable[str]]) -> Iterator[Block]:
    """Yield a block for each row that has text, under the sheet's name if its author chose one."""
    is_named = not _DEFAULT_SHEET_NAME.fullmatch(name)
    for row in rows:
        if text := " | ".join(filter(None, row)):
            if is_named:
                is_named = False
                yield Block(name, 2)
            yield Block(text)
