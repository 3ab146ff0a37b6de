"""Parsers for the values that people type in the file, in a form or after `-a`.

Each raises a ValueError whose message says what to type instead.
"""

import json
import re
from collections.abc import Callable
from typing import Any

from sitesearch.model.site import MEGABYTE

_SECONDS = {"": 1, "ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_SECONDS["mo"] = 30 * 86400
_BYTES = {"": 1, "b": 1, "kb": 1024, "mb": MEGABYTE, "gb": 1024 * MEGABYTE}
_DURATION = re.compile(
    r"(\d*\.?\d+)\s*(ms|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:ours?)?|d(?:ays?)?|w(?:eeks?)?"
    r"|mo(?:nths?)?|)"
)
_NAMED_DURATIONS = {"never": 0, "off": 0, "hourly": 3600, "daily": 86400, "weekly": 7 * 86400}
_NAMED_DURATIONS["monthly"] = 30 * 86400
MINUTES_OR_MONTHS = re.compile(r"\s*(\d*\.?\d+)\s*M\s*")
_BOOLEANS = {"true": True, "yes": True, "on": True, "1": True}
_BOOLEANS |= {"false": False, "no": False, "off": False, "0": False}


def duration(text: str) -> float:
    """Parse a duration such as "15m" or "daily" into seconds."""
    if text.lower() in _NAMED_DURATIONS:
        return _NAMED_DURATIONS[text.lower()]
    if not (match := _DURATION.fullmatch(text.lower())):
        raise ValueError('Give seconds, or a time such as "90s", "15m", "12h" or "3d"')
    return float(match[1]) * (_SECONDS.get(match[2][:2]) or _SECONDS[match[2][0]])


def interval(text: str) -> float:
    """Parse the duration of a schedule, for which a capital M is as likely to mean months."""
    if match := MINUTES_OR_MONTHS.fullmatch(text):
        raise ValueError(f'M could mean minutes or months. Write "{match[1]}min" or "{match[1]}mo"')
    return duration(text)


def size(text: str) -> int:
    """Parse a size such as "20MB" into bytes."""
    if not (match := re.fullmatch(r"(\d*\.?\d+)\s*([kmg]?b|)", text.lower().replace("ib", "b"))):
        raise ValueError('Give bytes, or a size such as "500KB" or "20MB"')
    return int(float(match[1]) * _BYTES[match[2]])


def whole_number(text: str) -> int:
    if not re.fullmatch(r"-?\d+|\d{1,3}([,_ ]\d{3})+", text):
        raise ValueError("Give a whole number")
    return int(re.sub("[,_ ]", "", text))


def boolean(text: str) -> bool:
    if text.lower() not in _BOOLEANS:
        raise ValueError("Give true or false")
    return _BOOLEANS[text.lower()]


def json_object(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        raise ValueError('Give a JSON object, such as {"name": "value"}') from None


def list_parser(separator: str) -> Callable[[str], Any]:
    """Return a parser for a list: a JSON array, or items between line breaks or separators.

    `separator` is a regular expression.
    """

    def read(text: str) -> Any:
        if re.match(r"""\[\s*["'\]]""", text):
            try:
                return json.loads(text)
            except ValueError:
                raise ValueError('Write a list as JSON, such as ["one", "two"]') from None
        return [item.strip() for item in re.split(rf"\n|{separator}", text) if item.strip()]

    return read


# A comma also occurs inside patterns and URLs, so it separates only before the start of another.
patterns = list_parser(r",\s*(?=[/*]|re:|https?://|$)")
urls = list_parser(r"[,\s]\s*(?=/|https?://|$)")
names = list_parser(r"[,\s]")
selectors = list_parser("$^")
