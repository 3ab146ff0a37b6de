"""Parse numbers and locations as people write them, and build typed custom fields.

A parser raises ValueError with a phrase that completes the sentence "The value ...".
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from decimal import Decimal
from typing import Any
from unicodedata import normalize

from sitesearch.extract.dates import parse_date
from sitesearch.model.document import FieldValue

MAX_FIELDS = 50
MAX_VALUES = 100  # for each field
MAX_STRING = 2000
MAX_TEXT = 20_000
MAX_PROBLEMS = 20
FIELD_NAME = re.compile(r"[^\W_][\w:-]{0,63}")
FIELD_NAME_RULE = "up to 64 letters, digits, _, - and :, starting with a letter or digit"

_CURRENCY = re.compile(
    r"^[A-Z]{3}(?![A-Za-z])|(?<![A-Za-z])[A-Z]{3}$|[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₴円]"
    r"|\b(?:kr|zł|Kč|Ft|Fr|Rs|lei)\b\.?|(?<=\d)[,.:][-–]|[\s'’]"
)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,])(?:\d{2,3}\1)*\d{3}(?:(?!\1)[.,](\d+))?")
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d{1,3})?")
_PLAIN_TYPES = {str: "text", int: "integer", float: "float"}
_SHORT_DECIMAL = re.compile(r"\d{1,18}\.\d{1,18}")


def normalise_space(text: str) -> str:
    """Return `text` on one line, with single spaces and composed accents."""
    if text.isprintable() and "  " not in text:  # no other white space is printable
        return normalize("NFC", text.strip())
    return normalize("NFC", " ".join(text.split()))


def shorten(text: str, limit: int) -> str:
    """Return at most `limit` characters of `text`, ending with a whole word if there is one."""
    return text if len(text) <= limit else text[: limit + 1].rpartition(" ")[0] or text[:limit]


def parse_float(text: str) -> float:
    """Parse a number that may have a currency, thousands separators or a decimal comma."""
    if _SHORT_DECIMAL.fullmatch(text):
        return float(text)
    digits = _strip_currency(text)
    # No price in these currencies has a decimal comma with three digits after it.
    if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", digits) and not re.match("[$£¥₹₩]", text.strip()):
        raise ValueError("could hold a decimal comma or thousands. Write it as 1234 or 1.234")
    number = float(
        digits if _PLAIN.fullmatch(digits) and "," not in digits else _normalise_separators(digits)
    )
    if not math.isfinite(number) or abs(number) > 1e38:
        raise ValueError("is too large")
    return number


def parse_integer(text: str) -> int:
    if text.isdecimal() and len(text) < 19:
        return int(text)
    whole, _, fraction = _normalise_separators(_strip_currency(text)).partition(".")
    if fraction.strip("0") or not whole.lstrip("+-").isdecimal():
        raise ValueError("is not a whole number")
    if abs(number := int(whole)) >= 2**63:
        raise ValueError("is too large")
    return number


def parse_location(text: str) -> dict[str, float]:
    """Parse a latitude and a longitude, such as "59.33,18.07"."""
    try:
        lat, lon = map(float, re.split(r"[,; ]+", normalise_space(text).strip("()")))
    except ValueError:
        lat = lon = math.nan
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise ValueError("is not a location. Write latitude and longitude, as in 59.33,18.07")
    return {"lat": lat, "lon": lon}


def parse_value(text: str, field_type: str, language: str = "") -> FieldValue:
    """Parse `text` as `field_type`, which is one of the types in `model.site.FieldType`."""
    match field_type:
        case "string" | "enum" | "text":
            return shorten(normalise_space(text), MAX_TEXT if field_type == "text" else MAX_STRING)
        case "integer":
            return parse_integer(text)
        case "float":
            return parse_float(text)
        case "date":
            return parse_date(text, language)
        case "location":
            return parse_location(text)
    raise ValueError(
        f"has the unknown type {field_type[:40]!r}. "
        "Use string, text, enum, integer, float, date or location"
    )


def parse_or_report(
    name: str, text: str, field_type: str, problems: list[str], language: str = ""
) -> FieldValue:
    """Return the typed value, or None if it is blank or bad. Report a bad one in `problems`."""
    if not text.strip():
        return None
    try:
        return parse_value(text, field_type, language)
    except ValueError as error:
        _report(problems, f"{name} was dropped: {normalise_space(text)[:60]!r} {error}.")
        return None


def typed_fields(
    found: Iterable[tuple[str, str, str]], problems: list[str], language: str = ""
) -> dict[str, FieldValue]:
    """Build a page's custom fields from (name, text, type) triples, within the limits.

    Several distinct values for one name make a list, which has the type of the first. Dates may be
    written in `language`.
    """
    values: dict[str, list[FieldValue]] = {}
    field_types: dict[str, str] = {}
    for name, text, field_type in found:
        if not FIELD_NAME.fullmatch(name):
            _report(problems, f"The field {name[:80]!r} was dropped: use {FIELD_NAME_RULE}.")
        elif name not in values and len(values) >= MAX_FIELDS:
            _report(problems, f"Fields after the first {MAX_FIELDS} were dropped.")
        elif len(values.get(name, ())) >= MAX_VALUES:
            _report(problems, f"Values of {name} after the first {MAX_VALUES} were dropped.")
        elif (
            value := parse_or_report(
                name, text, field_types.get(name, field_type), problems, language
            )
        ) is not None:
            field_types.setdefault(name, field_type)
            if value not in values.setdefault(name, []):
                values[name].append(value)
    return {name: each[0] if len(each) == 1 else each for name, each in values.items()}


def json_fields(given: Mapping[str, Any], problems: list[str]) -> dict[str, FieldValue]:
    """Build custom fields from values that have types already, as in JSON or a user's pipeline."""
    return typed_fields(_as_texts(given, problems), problems)


def _as_texts(custom: Mapping[str, Any], problems: list[str]) -> Iterator[tuple[str, str, str]]:
    """Yield custom fields as (name, text, type), so that the limits for crawled pages apply."""
    for name, cell in custom.items():
        if field_type := _PLAIN_TYPES.get(type(cell)):
            yield name, str(cell), field_type
            continue
        values = cell if isinstance(cell, (list, tuple, set)) else [cell]
        has_fractions = any(isinstance(value, (float, Decimal)) for value in values)
        for value in values:
            match value:
                case bool():
                    yield name, str(value).lower(), "string"
                case int() | float() | Decimal():
                    yield name, str(value), "float" if has_fractions else "integer"
                case str():
                    yield name, value, "text"
                case date():
                    yield name, value.isoformat(), "date"
                case {"lat": lat, "lon": lon}:
                    yield name, f"{lat},{lon}", "location"
                case dict() | list() if value:
                    problem = f"{name[:64]!r} was dropped: a field cannot hold nested data."
                    _report(problems, problem)
                    break


def _report(problems: list[str], problem: str) -> None:
    if len(problems) < MAX_PROBLEMS and problem not in problems:
        problems.append(problem)


def _strip_currency(text: str) -> str:
    if len(text := text.strip()) > 60:
        raise ValueError("is not a number")
    return _CURRENCY.sub("", text).replace("−", "-")


def _normalise_separators(digits: str) -> str:
    """Return `digits` with no thousands separators, and with a point as the decimal mark."""
    if grouped := _GROUPED.fullmatch(digits):
        digits = digits.replace(grouped[1], "")
    if not _PLAIN.fullmatch(digits):
        raise ValueError("is not a number")
    return digits.replace(",", ".")
