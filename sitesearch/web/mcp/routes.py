"""The route /mcp, which checks each request's key or token before the SDK reads its body."""

import importlib
from collections.abc import Callable
from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Receive, Scope, Send

from sitesearch.catalog.access import installation
from sitesearch.catalog.access.keys import collection_for
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections
from sitesearch.model.access import Visitor
from sitesearch.model.collection import Collection
from sitesearch.search.tokens import BadToken, WrongSignature, read_token
from sitesearch.web.api.openapi import DirectRoute
from sitesearch.web.mcp.reader import Reader
from sitesearch.web.responses import EXPECTED_ERRORS, JsonResponse, describe_error
from sitesearch.web.service import service_of

router = APIRouter(route_class=DirectRoute, include_in_schema=False)

_SERVER_ERROR = -32000  # JSON-RPC's code for an error that the server defines


# Both spellings are routes, because a redirect would lose a proxy's path prefix.
@router.post("/mcp")
@router.post("/mcp/")
async def mcp(request: Request) -> Response:
    """Answer one message of the Model Context Protocol."""
    service = service_of(request)

    def admit() -> tuple[Collection, Visitor]:
        access = _authenticate(service.catalog, request.headers.get("authorization", ""))
        importlib.import_module("sitesearch.web.mcp.server")  # here, it holds up no other request
        return access

    try:
        collection, visitor = await service.run_limited(request, admit)
    except EXPECTED_ERRORS as error:
        # A client shows an error's message only if it comes in the protocol's own form.
        status, message, headers = describe_error(error)
        failure = {"code": _SERVER_ERROR, "message": message}
        return JsonResponse({"jsonrpc": "2.0", "id": None, "error": failure}, status, headers)

    from sitesearch.web.mcp.server import answer_http, create_server

    async def with_reader(work: Callable[[Reader], Any]) -> Any:
        return await service.run_search(
            lambda: work(
                Reader(service.catalog, collection, service.searcher(collection.name), visitor)
            )
        )

    return _AnswerOf(partial(answer_http, create_server(with_reader)))


class _AnswerOf(Response):
    """The response that an ASGI application gives to the request."""

    def __init__(self, app: ASGIApp) -> None:
        super().__init__()
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self._app(scope, receive, send)


def _authenticate(catalog: Catalog, authorization: str) -> tuple[Collection, Visitor]:
    """Return the collection that a search key or a token opens, and what its holder may read."""
    scheme, _, credential = authorization.strip().partition(" ")
    if scheme.lower() != "bearer" or not (credential := credential.strip()):
        raise _unauthorized(
            "Send the header Authorization: Bearer KEY, with the search key that "
            "`sitesearch keys` prints or with a signed token."
        )
    if "." in credential:
        return _holder_of(catalog, credential)
    if collection := collection_for(catalog, credential):
        return collection, Visitor()
    raise _unauthorized("The search key is wrong. `sitesearch keys` prints the right one.")


def _holder_of(catalog: Catalog, token: str) -> tuple[Collection, Visitor]:
    """A token opens the collection whose secret signed it."""
    for name, secret in installation.signing_secrets(catalog).items():
        try:
            visitor = read_token(secret, token)
        except WrongSignature:
            continue
        except BadToken as error:
            raise _unauthorized(str(error)) from None
        if collection := collections.find(catalog, name):
            return collection, visitor
    raise _unauthorized(
        "The token's signature is wrong. Sign it with the collection's signing secret, which "
        "`sitesearch keys` prints."
    )


def _unauthorized(message: str) -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
