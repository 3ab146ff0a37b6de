"""The OpenAPI description of a keyed route, made from its endpoint's annotations."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from sitesearch.model.errors import ErrorCode
from sitesearch.web.api.openapi import Schema, json_content, schema_of


class Refusal(Struct, frozen=True, omit_defaults=True):
    """The cause and the remedy. A refusal by a use case also has a code for programs."""

    error: str
    code: ErrorCode = ErrorCode.OTHER


_REFUSALS = {
    "4XX": "400: the request is wrong. 401, 403: the key is missing or wrong. 404: there is no "
    "such thing. 409: its state forbids this. 413: the body is too large. 415: it is compressed. "
    "429: see Retry-After.",
    "5XX": "502: a page could not be diagnosed. 503: the catalog or the search engine is away.",
}
_PATH_PARAMETERS = {
    "site_id": {"description": "The site's id.", "schema": {"type": "integer", "minimum": 1}},
    "collection": {"description": "The collection's name.", "schema": {"type": "string"}},
}


def operation(path: str, endpoint: Callable[..., Any], status: int) -> Schema:
    """Describe the parameters, the body and the responses of a route."""
    types = endpoint.__annotations__
    parameters = [
        {"name": name, "in": "path", "required": True, **docs}
        for name, docs in _PATH_PARAMETERS.items()
        if f"{{{name}}}" in path
    ]
    if "query" in types:
        query = schema_of(types["query"])
        parameters += [
            {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
            for name, schema in query["properties"].items()
        ]
    responses = {key: json_content(text, Refusal) for key, text in _REFUSALS.items()}
    if media_type := getattr(types["return"], "media_type", ""):  # it returns a Response
        responses[str(status)] = {"content": {media_type: {"schema": {"type": "string"}}}}
    else:
        responses[str(status)] = json_content("The answer.", types["return"])
    described: Schema = {"parameters": parameters, "responses": responses}
    if "body" in types:
        is_required = bool(schema_of(types["body"]).get("required"))
        described["requestBody"] = {**json_content("JSON.", types["body"]), "required": is_required}
    return described
