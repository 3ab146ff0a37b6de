"""A page's values for filters, facets and sorting, spelled the same for every engine."""

import math
import re
import struct
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice

from msgspec import Struct

from sitesearch.index.words import fold
from sitesearch.model.document import Document, FieldValue
from sitesearch.model.query import DATE_FIELDS, KEYWORD_FIELDS

CUSTOM = "fields."
MAX_VALUES = 1000  # of one page's own fields together
MAX_LABEL = 2048
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d.*)?")


class Attribute(Struct, frozen=True, gc=False):
    field: str
    label: str  # what a filter equals and a facet shows
    number: float | None = None  # what a range and a sort compare
    is_date: bool = False

    @property
    def order(self) -> str:
        """A key to sort by: numbers first, then text whatever its case and accents."""
        if self.number is not None:
            return "0" + number_key(self.number)
        is_prose = self.field == "title" or self.field.startswith(CUSTOM)
        return "1" + (fold(self.label)[:100] if is_prose else self.label)


def full_name(field: str) -> str:
    standard = field in KEYWORD_FIELDS or field in DATE_FIELDS
    return field if standard or field.startswith(CUSTOM) else CUSTOM + label(field)


def standard_attributes(document: Document) -> Iterator[Attribute]:
    for field in KEYWORD_FIELDS:
        value = getattr(document, field)
        for text in [value] if isinstance(value, str) else dict.fromkeys(value[:MAX_VALUES]):
            if 0 < len(text) <= MAX_LABEL:
                yield Attribute(field, text)
    for field in DATE_FIELDS:
        if date := getattr(document, field):
            yield Attribute(field, date, as_number(date), is_date=True)


def custom_attributes(document: Document) -> Iterator[Attribute]:
    attributes = (
        _attribute(CUSTOM + label(name), value)
        for name, values in document.fields.items()
        for value in (values if isinstance(values, list | tuple) else [values])
        if isinstance(value, str | int | float) and value != ""
    )
    return iter(dict.fromkeys(islice(attributes, MAX_VALUES)))


def label(value: FieldValue) -> str:
    """One spelling for a value: 5 and 5.0 are both "5"."""
    if isinstance(value, bool):
        return str(value).lower()
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return text[:MAX_LABEL].encode(errors="replace").decode()


def labels(text: str) -> list[str]:
    """The labels that a filter's value stands for: "9.50" also means the number 9.5."""
    number = as_number(text) if "." in text else None
    return [label(text)] if number is None else [label(text), label(number)]


def as_number(text: str) -> float | None:
    """The number that `text` spells, or the epoch seconds of its ISO 8601 date."""
    try:
        if _DATE.fullmatch(text):
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def number_key(number: float) -> str:
    """16 hexadecimal digits that sort as the numbers do."""
    bits = int.from_bytes(struct.pack(">d", number + 0.0))
    return f"{bits ^ (2**64 - 1 if bits >> 63 else 2**63):016x}"


def _attribute(field: str, value: str | float) -> Attribute:
    text = label(value)
    number = as_number(text)
    return Attribute(field, text, number, number is not None and bool(_DATE.fullmatch(text)))
