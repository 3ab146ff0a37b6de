"""Read CSV and TSV files, as spreadsheets and people really save them."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterator
from itertools import islice, zip_longest

from sitesearch.extract.imports.columns import Record, column_name, standard_columns
from sitesearch.model.errors import Unreadable

_DELIMITERS = ",;\t|"
_BLANK = _DELIMITERS + ' "\r\n'
_HEADER_WITHIN = 50  # lines that hold anything


def csv_records(read_lines: Callable[[], Iterator[str]]) -> Iterator[Record]:
    """Yield a Record for each data row. Raises Unreadable if there is no usable header."""
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole page
    start, delimiter = _header(read_lines())
    rows = _rows(islice(read_lines(), start, None), start, delimiter)
    names = [column_name(cell) for cell in next(rows)[1] or ()]
    for name, count in Counter(filter(None, names)).items():
        if count > 1:
            raise Unreadable(f'line {start + 1} names the column "{name}" twice; rename one')
    for line, cells in rows:
        if cells is None:
            yield Record(line, problem='a quote is never closed; write a quote in a cell as ""')
        elif any(cells[len(names) :]):
            problem = (
                f"it has {len(cells)} cells and the header has {len(names)}; "
                f"put quotes around a cell that holds {delimiter!r}"
            )
            yield Record(line, problem=problem)
        elif _holds_data(cells, names):
            named: dict[str, object] = dict(zip_longest(names, cells[: len(names)], fillvalue=""))
            named.pop("", None)
            yield Record(line, named)


def _header(lines: Iterator[str]) -> tuple[int, str]:
    """Find the header's line and delimiter. A title, notes or Excel's `sep=;` may precede it."""
    filled = ((at, line) for at, line in enumerate(lines) if line.strip(_BLANK))
    candidates = []
    for at, line in islice(filled, _HEADER_WITHIN):
        for delimiter in _DELIMITERS:
            cells = _cells(line, delimiter)
            if "url" in (known := standard_columns(map(column_name, cells))):
                candidates.append((len(known) > 1, -at, len(known), len(cells), delimiter))
    if not candidates:
        raise Unreadable(
            'no header row has a "url" column; name the columns in the first row, such as '
            "url,title,body, with commas, semicolons or tabs between them"
        )
    _, position, _, _, delimiter = max(candidates)
    return -position, delimiter


def _rows(lines: Iterator[str], at: int, delimiter: str) -> Iterator[tuple[int, list[str] | None]]:
    """Yield each row's first line number and its cells, without the spaces around them.

    The cells are None for a row whose stray quote would swallow the rows after it.
    """
    taken: list[str] = []  # the lines of the row that is being read
    returned: deque[str] = deque()  # those that a faulty row took from the rows after it

    def take() -> Iterator[str]:
        while line := returned.popleft() if returned else next(lines, ""):
            taken.append(line)
            yield line

    while True:
        reader = csv.reader(take(), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                yield at + 1, [*map(str.strip, cells)]
                at += len(taken)
                taken.clear()
            return
        except csv.Error:
            is_whole = taken[0].count('"') % 2 == 0
            yield at + 1, [*map(str.strip, _cells(taken[0], delimiter))] if is_whole else None
            returned.extendleft(reversed(taken[1:]))
            at += 1
            taken.clear()


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))


def _holds_data(cells: list[str], names: list[str]) -> bool:
    """Tell whether a row is data, and not empty, a comment or the header of a joined export."""
    filled = [*filter(None, cells)]
    if not filled or (len(filled) == 1 and filled[0].startswith("#")):
        return False
    return len(cells) != len(names) or any(
        column_name(cell[:200]) != name for cell, name in zip(cells, names, strict=True)
    )
