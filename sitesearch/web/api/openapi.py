"""Routes that read their own parameters and answer with records, and their OpenAPI description."""

from collections.abc import Callable, Sequence
from typing import Any

import msgspec
from fastapi.routing import APIRoute

from sitesearch.web.responses import Failure

Schema = dict[str, Any]

_FAILURES = {
    400: "A parameter is wrong, or past its limit.",
    401: "The search key is missing.",
    403: "The search key is wrong.",
    429: "This address has made too many requests. See Retry-After.",
    503: "The search engine or the catalog is away. See Retry-After.",
}


class DirectRoute(APIRoute):
    """Its endpoint takes the request and gives the response, so FastAPI has nothing to resolve."""

    def get_route_handler(self) -> Callable[..., Any]:
        return self.endpoint


def parameter(name: str, about: str, default: object = "", *, required: bool = False) -> Schema:
    """A query parameter of the type of its default. A list is one that may be repeated."""
    schema = msgspec.json.schema(list[str] if default == [] else type(default))
    return {
        "name": name,
        "in": "query",
        "description": about,
        "required": required,
        "schema": schema if required else {**schema, "default": default},
    }


def described(parameters: Sequence[Schema], answer: type | None = None) -> dict[str, Any]:
    """The keyword arguments that describe a route."""
    responses = {status: _response(about, Failure) for status, about in _FAILURES.items()}
    if answer:
        responses[200] = _response("The answer.", answer)
    return {"responses": responses, "openapi_extra": {"parameters": list(parameters)}}


def _response(about: str, record: type) -> Schema:
    (schema,), records = msgspec.json.schema_components([record], ref_template="{name}")

    def inlined(part: Any) -> Any:
        if isinstance(part, list):
            return [inlined(item) for item in part]
        if not isinstance(part, dict):
            return part
        if "$ref" in part:
            return inlined(records[part["$ref"]])
        return {name: inlined(value) for name, value in part.items()}

    return {"description": about, "content": {"application/json": {"schema": inlined(schema)}}}
