"""A page's values for filters, facets and sorting, which Lucene calls doc values.

They are converted to text and numbers here, so that every engine compares them alike.
"""

import math
import re
import struct
from datetime import UTC, datetime
from functools import lru_cache

from msgspec import Struct

from sitesearch.index.tokenizer import fold
from sitesearch.model.document import Document, FieldValue
from sitesearch.model.query import DATE_FIELDS, KEYWORD_FIELDS

CUSTOM_PREFIX = "fields."
MAX_VALUES_PER_PAGE = 1000  # for all the custom fields together, and for the keywords
MAX_VALUE_LENGTH = 2048
SORTED_BY_TEXT = frozenset(KEYWORD_FIELDS) - {"title"}  # their values sort as they are written
_MIN_CODE_DIGITS = 4
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")
_OFFSET = re.compile(r"[+-]\d\d:\d\d")


class DocValue(Struct, frozen=True, gc=False):
    """One value of one field of a page. A field that holds a list gives several."""

    field: str
    text: str  # what a filter must equal, and what a facet shows
    number: float | None = None  # what ranges and sorting compare; epoch seconds for a date
    is_date: bool = False

    @property
    def is_searchable(self) -> bool:
        """Whether a query's words can match it.

        Dates and amounts would only add noise. A long run of digits is a code that visitors type,
        such as an article number, a barcode or a postcode.
        """
        return self.number is None or (self.text.isdigit() and len(self.text) >= _MIN_CODE_DIGITS)

    @property
    def local_time(self) -> float | None:
        """A date as epoch seconds, without regard to its offset from UTC."""
        if not self.is_date:
            return None
        clock, offset = self.text[:-6], self.text[-6:]
        return as_number(clock) if _OFFSET.fullmatch(offset) else self.number

    @property
    def sort_key(self) -> str:
        """A key that sorts numbers first, then text.

        Titles and custom fields sort without regard to case and accents.
        """
        if self.number is not None:
            return "0" + sortable_number(self.number)
        return "1" + (self.text if self.field in SORTED_BY_TEXT else fold(self.text)[:100])


def qualified_field(field: str) -> str:
    """Return a standard field's name as it is, and a custom field's as `fields.NAME`."""
    standard = field in KEYWORD_FIELDS or field in DATE_FIELDS
    return (
        field if standard or field.startswith(CUSTOM_PREFIX) else CUSTOM_PREFIX + value_text(field)
    )


def standard_values(document: Document) -> list[DocValue]:
    """Return the values of the fields that every document has, such as `dir1` and the dates."""
    found = []
    for field in KEYWORD_FIELDS:
        if not (value := getattr(document, field)):
            continue
        for text in (
            (value,) if isinstance(value, str) else dict.fromkeys(value[:MAX_VALUES_PER_PAGE])
        ):
            if 0 < len(text) <= MAX_VALUE_LENGTH:
                found.append(DocValue(field, text))
    for field in DATE_FIELDS:
        if date := getattr(document, field):
            found.append(_date_value(field, date))
    return found


def custom_values(document: Document) -> list[DocValue]:
    """Return the distinct values of the custom fields, leaving out locations and empty text."""
    found = []
    for name, values in document.fields.items():
        for value in values if isinstance(values, (list, tuple)) else [values]:
            if isinstance(value, str):
                value = value[:MAX_VALUE_LENGTH]  # or the cache would keep the rest too
            if isinstance(value, (str, int, float)) and value != "":
                found.append(_custom_value(name, value))
    return list(dict.fromkeys(found[:MAX_VALUES_PER_PAGE]))


def value_text(value: FieldValue) -> str:
    """Return the text under which a field value is indexed. Both 5 and 5.0 give "5"."""
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return text[:MAX_VALUE_LENGTH].encode("utf-8", "replace").decode()


def filter_texts(text: str) -> list[str]:
    """Return the indexed texts that a filter's value matches: "9.50" also matches "9.5"."""
    number = as_number(text) if "." in text else None
    return [value_text(text)] if number is None else [value_text(text), value_text(number)]


def as_number(text: str) -> float | None:
    """Parse a finite number, or an ISO 8601 date as epoch seconds. Other text gives None."""
    try:
        if _DATE.fullmatch(text):
            moment = datetime.fromisoformat(text)
            return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


@lru_cache(maxsize=1000)
def sortable_number(number: float) -> str:
    """Encode a number as 16 hexadecimal digits whose text order is the numeric order."""
    bits = int.from_bytes(struct.pack(">d", number + 0.0))
    return (bits ^ (2**64 - 1 if bits >> 63 else 2**63)).to_bytes(8).hex()


@lru_cache(maxsize=1000)  # many pages have the same day, or were stored in the same second
def _date_value(field: str, date: str) -> DocValue:
    return DocValue(field, date, as_number(date), is_date=True)


@lru_cache(maxsize=2000, typed=True)  # pages share values, and indexing asks twice for each
def _custom_value(name: str, value: str | float) -> DocValue:
    field, text = CUSTOM_PREFIX + value_text(name), value_text(value)
    number = as_number(text)
    return DocValue(field, text, number, number is not None and bool(_DATE.fullmatch(text)))
