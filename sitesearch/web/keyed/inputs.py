"""Reading a request's query string and JSON body as typed records."""

import codecs
import re
from typing import Any, TypeVar, get_origin

import msgspec
from starlette.datastructures import QueryParams

from sitesearch.model.query import BadRequest

T = TypeVar("T")

_ESCAPED_NUL = re.compile(rb"(?<!\\)(?:\\\\)*+\\u0000")


class Input(msgspec.Struct, kw_only=True, forbid_unknown_fields=True):
    """The base of a route's query or body. An unknown key is refused, since it may be a typo."""


def read_query(parameters: QueryParams, record: type[T]) -> T:
    """Convert the query string. Only a parameter whose type is a list may be repeated."""
    lists = {f.name for f in msgspec.structs.fields(record) if get_origin(f.type) is list}  # type: ignore[arg-type]
    given: dict[str, Any] = {}
    for name in parameters:
        values = parameters.getlist(name)
        if name not in lists and len(values) > 1:
            raise BadRequest(f"The parameter {name[:60]} is repeated. Give it once.")
        if any("\0" in value for value in values):
            raise BadRequest(f"The parameter {name[:60]} holds a NUL character. Take it out.")
        given[name] = values if name in lists else values[0]
    try:
        return msgspec.convert(given, record, strict=False)
    except msgspec.ValidationError as error:
        raise _wrong("The query string", error, record) from None


def read_body(body: bytes, record: type[T]) -> T:
    """Decode a JSON body. An empty one stands for an object with no keys."""
    if _ESCAPED_NUL.search(body):
        raise BadRequest("The body holds a NUL character. Take it out.")
    try:
        return msgspec.json.decode(body.removeprefix(codecs.BOM_UTF8) or b"{}", type=record)
    except msgspec.ValidationError as error:
        raise _wrong("The body", error, record) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise BadRequest(f"The body is not JSON in UTF-8: {error}.") from None


def _wrong(what: str, error: msgspec.ValidationError, record: type) -> BadRequest:
    known = ", ".join(getattr(record, "__struct_fields__", ()))
    remedy = f"It takes: {known}." if known else "See /openapi.json."
    return BadRequest(f"{what} is wrong. {str(error)[:300]}. {remedy}")
