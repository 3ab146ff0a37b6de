"""Read JSON Lines, a JSON array or concatenated JSON objects, one object at a time."""

import json
import re
from collections.abc import Iterable, Iterator
from io import StringIO
from typing import Any

from sitesearch.extract.imports.columns import Record, column_name, standard_columns
from sitesearch.model.errors import Unreadable

_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff\x1a\x1e]+|(?://|#).*)*+")
_OPENING = re.compile(r"[ \t]*\{")
_REST_OF_LINE = re.compile(".*")
_OBJECT_ON_ONE_LINE = re.compile(r"(?m)^\{.*\}[ \t\r,]*$")
_FILLED_LINE = re.compile(r"\S[^\r\n]*")
_DECODER = json.JSONDecoder(strict=False)
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_REMEDY = 'write it as {"url": "…", "title": "…", "body": "…"}'
_BODY_REMEDY = "send an array of objects, or one object on each line"


def json_records(lines: Iterable[str]) -> Iterator[Record]:
    """Yield a Record for each object. A malformed object gives a Record with a problem."""
    # Split at each line that opens an object with the same indent as the first, so that a syntax
    # error loses only one object.
    opening, start, part = "", 1, list[str]()
    for line in lines:
        if not opening and (first := _OPENING.match(line)):
            opening = first[0]
        if opening and line.startswith(opening):
            yield from _records("".join(part), start)
            start, part = start + len(part), []
        part.append(line)
    yield from _records("".join(part), start)


def sent_records(text: str) -> Iterator[Record]:
    """Yield exactly one Record for each element or line that a program has sent.

    Its sender matches answers to rows by their position. After a syntax error in an array the
    positions would be in doubt, so that raises Unreadable.
    """
    try:
        value = _decode(text)
    except (ValueError, RecursionError) as error:
        if not text.startswith("[") and _OBJECT_ON_ONE_LINE.search(text):
            lines = _FILLED_LINE.finditer(text)
            return (_line_record(at, line[0]) for at, line in enumerate(lines, 1))
        if text.startswith("{"):  # indented objects, as jq prints them
            return json_records(StringIO(text, newline=None))
        raise Unreadable(f"it is not valid JSON ({error}); {_BODY_REMEDY}") from None
    if not isinstance(value, list | dict):
        raise Unreadable(f"it holds no JSON object; {_BODY_REMEDY}")
    elements = value if isinstance(value, list) else _unwrapped(value)
    return (_record(at, element) for at, element in enumerate(elements, 1))


def _line_record(position: int, line: str) -> Record:
    try:
        return _record(position, _decode(line.strip(" \t,\ufeff")))
    except (ValueError, RecursionError) as error:
        return _broken(position, error)


def _record(line: int, value: object) -> Record:
    if isinstance(value, dict):
        return Record(line, _cells(value))
    return Record(line, problem=f"it is not a JSON object; {_REMEDY}")


def _broken(line: int, error: Exception) -> Record:
    cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else error
    return Record(line, problem=f"it is not a JSON object ({cause}); {_REMEDY}")


def _decode(text: str) -> Any:
    return _without_lone_surrogates(_DECODER.decode(text), text)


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
            yield _broken(line, error)
            end = len(text) if text[at] == "{" else _skip(_REST_OF_LINE, text, at)
        else:
            for each in _unwrapped(value):
                yield _record(line, each)


def _without_lone_surrogates(value: Any, source: str) -> Any:
    if not _ESCAPED_SURROGATE.search(source):
        return value
    return json.loads(_LONE_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False)))


def _unwrapped(value: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the objects that this one wraps, as in {"posts": [...]}, or else just this one.

    An object with a text or groups is a row that lacks its address. What it lists, such as its
    attachments, must not be published in its place.
    """
    if list not in map(type, value.values()):
        return [value]
    cells = _cells(value)
    lists = {
        name: cell
        for name, cell in cells.items()
        if cell and isinstance(cell, list) and all(isinstance(each, dict) for each in cell)
    }
    if standard_columns(cells.keys() - lists.keys()).keys().isdisjoint(("url", "body", "groups")):
        for listed in lists.values():
            if any("url" in standard_columns(_cells(each)) for each in listed):
                return listed
    return [value]


def _cells(value: dict[str, Any]) -> dict[str, object]:
    cells = dict(zip(map(column_name, value), value.values(), strict=True))
    cells.pop("", None)
    return cells


def _skip(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at
