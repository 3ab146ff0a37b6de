"""The type that a custom field gets on the server, and which values may stand under `fields`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from enum import StrEnum

from sitesearch.index.doc_values import as_number
from sitesearch.model.document import Document, FieldValue

# The server reads a dot as a path and a star as a wildcard, and refuses a blank name.
_PLAIN_NAME = re.compile(r"[\w:-]{1,64}")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(T.+)?")
# Text that is a number, as a field with no stated type gives it. A range on a keyword would put "9"
# after "100". A leading zero, or more digits than a double holds, marks a code.
_NUMERAL = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?")
_DIGITS = re.compile(r"-?[0-9]+(\.[0-9]*)?")


class FieldType(StrEnum):
    """The server's field types. Of two that are equally common, a field gets the earlier."""

    NUMBER = "double"
    DATE = "date"
    TEXT = "keyword"
    LOCATION = "geo_point"


def field_types(document: Document) -> Iterator[tuple[str, FieldType]]:
    """Yield the name of each custom field that can be mapped, once with each type that it holds."""
    for name, value in document.fields.items():
        if _PLAIN_NAME.fullmatch(name):
            yield from ((name, each) for each in _types_in(value) if each)


def split_fields(
    fields: Mapping[str, FieldValue], mapped: Mapping[str, FieldType]
) -> tuple[dict[str, FieldValue], dict[str, FieldValue]]:
    """Return the fields that may stand under `fields`, and those that the server would mistake.

    The server passes over a word where it expects a number or a date. But it rejects the page for
    a location where it expects one of those or text, and for anything else in a location's place.
    And where it expects a date, it reads a number as milliseconds since 1970.
    """

    def is_accepted(name: str, value: FieldValue) -> bool:
        if name not in mapped:
            return bool(_PLAIN_NAME.fullmatch(name)) and None not in _types_in(value)
        if mapped[name] is FieldType.LOCATION:
            return _types_in(value) <= {FieldType.LOCATION}
        if mapped[name] is FieldType.DATE and any(map(_reads_as_epoch, _values_in(value))):
            return False
        return _types_in(value).isdisjoint((FieldType.LOCATION, None))

    accepted = {name: value for name, value in fields.items() if is_accepted(name, value)}
    return accepted, {name: value for name, value in fields.items() if name not in accepted}


def _values_in(value: FieldValue) -> Sequence[FieldValue]:
    return value if isinstance(value, list | tuple) else [value]


def _reads_as_epoch(value: FieldValue) -> bool:
    return (
        bool(_DIGITS.fullmatch(value)) if isinstance(value, str) else isinstance(value, int | float)
    )


def _types_in(value: FieldValue) -> set[FieldType | None]:
    return set(map(_type_of, _values_in(value)))


def _type_of(value: FieldValue) -> FieldType | None:
    match value:
        case bool():
            return None
        case int() | float():
            return FieldType.NUMBER
        case str() if _NUMERAL.fullmatch(value):
            return FieldType.NUMBER
        case str():
            is_date = _DATE.fullmatch(value) and as_number(value) is not None
            return FieldType.DATE if is_date else FieldType.TEXT
        case {"lat": int() | float() as lat, "lon": int() | float() as lon} if len(value) == 2:
            is_valid = abs(lat) <= 90 and abs(lon) <= 180 and bool not in (type(lat), type(lon))
            return FieldType.LOCATION if is_valid else None
        case _:
            return None
