"""The OpenAPI description of routes that parse their own parameters and answer with Structs."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import msgspec
from fastapi.routing import APIRoute

from sitesearch.web.responses import Failure

Schema = dict[str, Any]

_RECORD_KEYS = {"properties", "enum"}
_ERROR_DESCRIPTIONS = {
    400: "A parameter is wrong, or past its limit.",
    401: "The search key is missing, or the token is wrong or has expired.",
    403: "The search key is wrong.",
    429: "This address has made too many requests. See Retry-After.",
    503: "The search engine or the catalog is away. See Retry-After.",
}


class DirectRoute(APIRoute):
    """A route that passes the request straight to its endpoint, which returns the response.

    This skips FastAPI's resolution of parameters and dependencies.
    """

    def get_route_handler(self) -> Callable[..., Any]:
        return self.endpoint


def query_parameter(
    name: str, description: str, default: object = "", *, required: bool = False
) -> Schema:
    """Describe a query parameter. It has the type of its default, and a list may be repeated."""
    schema = msgspec.json.schema(list[str] if default == [] else type(default))
    return {
        "name": name,
        "in": "query",
        "description": description,
        "required": required,
        "schema": schema if required else {**schema, "default": default},
    }


def route_docs(parameters: Sequence[Schema], response_type: type | None = None) -> dict[str, Any]:
    """The keyword arguments that give a route its OpenAPI parameters and responses."""
    responses = {
        status: json_content(description, Failure)
        for status, description in _ERROR_DESCRIPTIONS.items()
    }
    if response_type:
        responses[200] = json_content("The answer.", response_type)
    return {"responses": responses, "openapi_extra": {"parameters": list(parameters)}}


def json_content(description: str, record: type) -> Schema:
    """Describe a response, or a request's body, that is one record in JSON."""
    content = {"application/json": {"schema": schema_of(record)}}
    return {"description": description, "content": content}


@cache
def schema_of(record: type) -> Schema:
    """The JSON Schema of a type, with those of its parts written out in place."""
    (schema,), records = msgspec.json.schema_components([record], ref_template="{name}")

    def inline_refs(part: Any) -> Any:
        if isinstance(part, list):
            return [inline_refs(item) for item in part]
        if not isinstance(part, dict):
            return part
        if "$ref" in part:
            return inline_refs(records[part["$ref"]])
        return {name: inline_refs(value) for name, value in part.items()}

    inlined: Schema = inline_refs(schema)
    return inlined


def with_named_schemas(description: Schema) -> Schema:
    """Move each titled schema from the paths to the components, and refer to it there.

    A client generator then makes one class for a record, however many routes have it.
    """
    components = description.get("components", {})
    named = dict(components.get("schemas", {}))

    def with_refs(part: Any) -> Any:
        if isinstance(part, list):
            return [with_refs(item) for item in part]
        if not isinstance(part, dict):
            return part
        part = {key: with_refs(value) for key, value in part.items()}
        if not isinstance(title := part.get("title"), str) or not part.keys() & _RECORD_KEYS:
            return part
        name = re.sub(r"\W", "", title)  # a generic record's title is like Listing[Run]
        if named.setdefault(name, part) != part:  # another record has that name
            return part
        return {"$ref": f"#/components/schemas/{name}"}

    paths = with_refs(description["paths"])
    return description | {"paths": paths, "components": components | {"schemas": named}}
