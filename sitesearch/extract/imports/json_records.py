"""Read JSON Lines, a JSON array or concatenated JSON objects, one object at a time."""

import json
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from sitesearch.extract.imports.columns import Record, column_name, standard_columns
from sitesearch.model.errors import Unreadable

_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff\x1a\x1e]+|(?://|#).*)*+")
_REST_OF_LINE = re.compile(".*")
_DECODER = json.JSONDecoder(strict=False)
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_REMEDY = 'write it as {"url": "…", "title": "…", "body": "…"}'


def json_records(text: str) -> Iterator[Record]:
    """Yield a Record for each object. A malformed object gives a Record with a problem."""
    text = re.sub("\r\n?", "\n", text)
    # Split at each line that opens an object with the same indent as the first, so that a syntax
    # error loses only one object.
    first = re.search(r"(?m)^[ \t]*\{", text)
    starts = [m.start() for m in re.finditer(f"(?m)^{re.escape(first[0])}", text)] if first else []
    line = 1
    for start, end in pairwise([0, *starts, len(text)]):
        yield from _records(text[start:end], line)
        line += text.count("\n", start, end)


def array_records(text: str) -> Iterator[Record]:
    """Yield exactly one Record for each element of an array, whose position is its `line`.

    After a syntax error the positions would be in doubt, so that raises Unreadable.
    """
    try:
        elements = _without_lone_surrogates(_DECODER.decode(text), text)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"it is not valid JSON ({error})") from None
    for position, element in enumerate(elements, 1):
        if isinstance(element, dict):
            yield Record(position, _cells(element))
        else:
            yield Record(position, problem=f"it is not a JSON object; {_REMEDY}")


def _records(text: str, line: int) -> Iterator[Record]:
    counted = end = 0
    while (at := _skip(_BETWEEN, text, end)) < len(text):
        line += text.count("\n", counted, at)
        counted = at
        try:
            if text[at] != "{":
                raise ValueError("it does not start with {")
            value, end = _DECODER.raw_decode(text, at)
            value = _without_lone_surrogates(value, text[at:end])
        except (ValueError, RecursionError) as error:
            cause = (
                error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else error
            )
            yield Record(line, problem=f"it is not a JSON object ({cause}); {_REMEDY}")
            end = len(text) if text[at] == "{" else _skip(_REST_OF_LINE, text, at)
        else:
            yield from (Record(line, cells) for cells in _documents(value))


def _without_lone_surrogates(value: Any, source: str) -> Any:
    if not _ESCAPED_SURROGATE.search(source):
        return value
    return json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def _documents(value: dict[str, Any]) -> list[dict[str, object]]:
    """Return the object's cells, or those of each object that it wraps, as in {"posts": [...]}."""
    if "url" not in standard_columns(cells := _cells(value)):
        for listed in value.values():
            are_objects = isinstance(listed, list) and all(isinstance(x, dict) for x in listed)
            if are_objects and listed and "url" in standard_columns(_cells(listed[0])):
                return [_cells(item) for item in listed]
    return [cells]


def _cells(value: dict[str, Any]) -> dict[str, object]:
    return {name: cell for key, cell in value.items() if (name := column_name(key))}


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at
