"""Infer an import file's date and number formats, to read values like 01/02/2024 and 1.234."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cached_property
from typing import Literal

from sitesearch.extract.dates import ISO_IN_UTC, parse_date
from sitesearch.extract.imports.columns import Record, RecordReader, standard_columns
from sitesearch.extract.language import primary_subtag

DateOrder = Literal["dmy", "mdy"]

_BLANK = re.compile(r"(?i)|-|–|#?n/a|#[a-z/0]+[!?]|null|nan|none|\\n|0000-00-00( 00:00:00)?")
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)((?:[ ,T].*)?)")
_SHORT_YEAR = re.compile(r"(\d\d?[ -][A-Za-z]{3,9}[ -])(\d\d)((?: .*)?)")
_YEAR = re.compile(r"\b(?:19|20)\d\d\b")
_THREE_WORDS = re.compile(r"(?:\W*+\w++){3}")
_SERIAL_DATE = re.compile(r"[2-6]\d{4}([.,]\d+)?")  # days since 1900, as a spreadsheet counts
_CURRENCY = re.compile(r"^[$€£¥₹] ?|\s?[$€£¥₹]$")
_ACCOUNTING_NEGATIVE = re.compile(r"^(?:\((.+)\)|(.+)-)$")
_PLAIN_NUMBER = re.compile(r"(?:0|[1-9][0-9]{0,14})(\.[0-9]{1,2})?")  # the commonest, read quickly
_SCIENTIFIC = re.compile(r"-?\d([.,]\d+)?[eE][+-]\d\d?")
# The same digits as they are written with a decimal point, and with a decimal comma.
_NUMBERS = {
    mark: re.compile(
        rf"-?(0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([{group}\s'’]\d{{3}}){{1,4}})([{mark}]\d{{1,17}})?"
    )
    for mark, group in (".,", ",.")
}


class ValueFormats:
    """The type, date order and decimal mark of each column, inferred from all of its values.

    An ambiguous value follows the other values of its column, or else the rest of the file.
    Types are inferred only for CSV, since JSON has its own.
    """

    def __init__(self, records: RecordReader, date_order: DateOrder | None, is_csv: bool) -> None:
        self._records, self._date_order, self._is_csv = records, date_order, is_csv

    @cached_property
    def _evidence(self) -> "_Evidence":
        """The file is read for this only once a value needs it."""
        return _Evidence(self._records(), self._is_csv)

    def typed(self, name: str, cell: str, language: str) -> object:
        """Return a CSV cell as a number or a date if its whole column is one, or else as text."""
        column_type = self._evidence.types.get(name, "text")
        if column_type == "text":
            return cell
        if _BLANK.fullmatch(cell):
            return None
        if column_type == "date":
            return self.date(name, cell, language)
        return self._number(name, cell)

    def date(self, name: str, cell: str, language: str) -> str:
        """Return a cell as ISO 8601, or "" if blank. Raises ValueError if bad or ambiguous."""
        if _BLANK.fullmatch(cell):
            return ""
        text = cell
        if numeric := _NUMERIC_DATE.fullmatch(cell):
            day, separator, month, year, clock = numeric.groups()
            order = _evident_order(numeric) or self._date_order
            order = order or _inferred(self._evidence.orders, name)
            # Only countries that put the day first write dates with dots.
            if not order and int(day) != int(month) and separator != ".":
                raise ValueError(
                    f"{name} {cell!r} could have the day or the month first; "
                    "say which with --date-order dmy|mdy (over HTTP, ?date_order=)"
                )
            if order == "mdy":
                day, month = month, day
            text = f"{_full_year(year)}/{month}/{day} {clock.lstrip(', T')}"
        elif short := _SHORT_YEAR.fullmatch(cell):
            text = short[1] + _full_year(short[2]) + short[3]
        elif _SERIAL_DATE.fullmatch(cell):
            seconds = round(float(cell.replace(",", ".")) * 86400)
            text = (datetime(1899, 12, 30) + timedelta(seconds=seconds)).isoformat()
        try:
            return parse_date(text, language)
        except ValueError as error:
            raise ValueError(f"{name} {cell[:60]!r} {error}") from None

    def _number(self, name: str, cell: str) -> int | float:
        candidates = _possible_numbers(cell)
        if len(set(candidates.values())) == 1:
            return next(iter(candidates.values()))
        if mark := _inferred(self._evidence.decimal_marks, name):
            return candidates[mark]
        small, large = sorted(candidates.values())
        raise ValueError(
            f"{name} {cell!r} could be {small} or {large}; write it as {small:.4f} or {large}"
        )


class _Evidence:
    """What all the values of each column show of its type, its date order and its decimal mark."""

    def __init__(self, records: Iterable[Record], is_csv: bool) -> None:
        self.orders: dict[str, set[str]] = defaultdict(set)
        self.decimal_marks: dict[str, set[str]] = defaultdict(set)
        self.types: dict[str, str] = {}
        for record in records:
            column = is_csv and standard_columns(record.cells).get("language")
            language = primary_subtag(str(record.cells[column])) if column else ""
            for name, cell in record.cells.items():
                if not isinstance(cell, str):
                    continue
                numeric = _NUMERIC_DATE.fullmatch(cell.strip())
                if numeric and (order := _evident_order(numeric)):
                    self.orders[name].add(order)
                if is_csv and self.types.get(name) != "text" and not _BLANK.fullmatch(cell):
                    self._observe_type(name, cell, language)
        for name, column_type in self.types.items():
            if column_type == "text":
                self.decimal_marks.pop(name, None)

    def _observe_type(self, name: str, cell: str, language: str) -> None:
        """Record what one cell shows about the type and the decimal mark of its column."""
        if candidates := _possible_numbers(cell):
            column_type = "number"
            if len(candidates) == 1:
                self.decimal_marks[name].update(candidates)
        else:
            column_type = "date" if _is_date(cell, language) else "text"
        self.types[name] = (
            column_type if self.types.get(name, column_type) == column_type else "text"
        )


def _inferred(evidence: dict[str, set[str]], name: str) -> str | None:
    """Return the format that a column shows, or else the file. None if it is unknown or mixed."""
    found = evidence.get(name) or set().union(*evidence.values())
    return next(iter(found)) if len(found) == 1 else None


def _evident_order(date: re.Match[str]) -> str | None:
    """Return the order of day and month if a number above 12 shows it."""
    return "dmy" if int(date[1]) > 12 else "mdy" if int(date[3]) > 12 else None


def _full_year(year: str) -> str:
    return year if len(year) == 4 else ("20" if int(year) < 70 else "19") + year


def _possible_numbers(cell: str) -> dict[str, int | float]:
    """Map each decimal mark with which `cell` can be read to the number that it then gives.

    A cell such as "007" is a code, and gives no number.
    """
    if len(cell) > 40 or ISO_IN_UTC.fullmatch(cell):
        return {}
    if plain := _PLAIN_NUMBER.fullmatch(cell):
        return {".": float(cell)} if plain[1] else dict.fromkeys(_NUMBERS, int(cell))
    text = _CURRENCY.sub("", unicodedata.normalize("NFKC", cell).replace("−", "-"))
    text = _ACCOUNTING_NEGATIVE.sub(r"-\1\2", text)
    if _SCIENTIFIC.fullmatch(text):
        return dict.fromkeys(_NUMBERS, float(text.replace(",", ".")))
    candidates: dict[str, int | float] = {}
    for mark, pattern in _NUMBERS.items():
        if pattern.fullmatch(text):
            digits = re.sub(rf"[^\d{mark}-]", "", text).replace(",", ".")
            candidates[mark] = float(digits) if mark in text else int(digits)
    return candidates


def _is_date(cell: str, language: str) -> bool:
    # Versions and part numbers look like dates too, so only a whole day with its year counts.
    if numeric := _NUMERIC_DATE.fullmatch(cell):
        low, high = sorted((int(numeric[1]), int(numeric[3])))
        return 0 < low <= 12 and high <= 31 and (len(numeric[4]) == 4 or numeric[2] == "/")
    if _SHORT_YEAR.fullmatch(cell):
        cell = _SHORT_YEAR.sub(r"\g<1>20\2\3", cell)
    if not (_YEAR.search(cell) and _THREE_WORDS.match(cell, 0, 100)):
        return False
    try:
        return bool(parse_date(cell, language))
    except ValueError:
        return False
