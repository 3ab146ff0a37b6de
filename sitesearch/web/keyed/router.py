"""A router whose endpoints are typed functions, from which their OpenAPI description is made."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from fastapi import APIRouter, Security
from fastapi.security import HTTPBearer
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from sitesearch.model.errors import ErrorCode, SitesearchError
from sitesearch.model.terminal import printable
from sitesearch.web.api.openapi import DirectRoute
from sitesearch.web.keyed import description
from sitesearch.web.keyed.access import ADMIN_KEY, KeyKind, require_key
from sitesearch.web.keyed.call import Call
from sitesearch.web.keyed.description import Refusal
from sitesearch.web.keyed.inputs import Input, read_body, read_query
from sitesearch.web.responses import JsonResponse, describe_error

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

ADMIN_PREFIX = "/api/v1/admin"
_STATUSES = {
    ErrorCode.CONFLICT: 409,
    ErrorCode.ALREADY_CRAWLING: 409,
    ErrorCode.CHANGES_HELD: 409,
    ErrorCode.QUEUE_FULL: 429,
    ErrorCode.JOB_FAILED: 502,
    ErrorCode.LIMIT_REACHED: 502,
}


class KeyedRouter:
    """Makes routes that check a key before they read anything else.

    An endpoint takes a Call, and may take a `query` and a `body`, which are read as their annotated
    types. A body of `bytes` is passed as it came. The result is sent as JSON. A plain function runs
    in a thread.
    """

    def __init__(self, prefix: str, tag: str, key: KeyKind) -> None:
        self._key = key
        scheme = HTTPBearer(
            scheme_name=f"{key.name}Key",
            description=f"The {key.name} key, which `sitesearch keys` prints.",
        )
        # A DirectRoute runs no dependency, so this one only describes the key.
        self.routes = APIRouter(
            prefix=prefix, tags=[tag], route_class=DirectRoute, dependencies=[Security(scheme)]
        )

    def route(
        self, method: str, path: str, *, status: int = 200, **docs: Any
    ) -> Callable[[Endpoint], Endpoint]:
        """Add an endpoint. `docs` replace parts of the operation's OpenAPI description."""

        def add(endpoint: Endpoint) -> Endpoint:
            async def handle(request: Request) -> Response:
                return await self._answer(request, endpoint, status)

            full_path = self.routes.prefix + path
            self.routes.add_api_route(
                path,
                handle,
                methods=[method],
                status_code=status,
                name=endpoint.__name__,
                operation_id=endpoint.__name__,
                description=inspect.getdoc(endpoint),
                response_class=Response,
                openapi_extra=description.operation(full_path, endpoint, status) | docs,
            )
            return endpoint

        return add

    async def _answer(
        self, request: Request, endpoint: Callable[..., Any], status: int
    ) -> Response:
        call, types = Call(request, await require_key(request, self._key)), endpoint.__annotations__
        try:
            query = read_query(request.query_params, types.get("query", Input))
            work = partial(endpoint, call, **({"query": query} if "query" in types else {}))
            if record := types.get("body"):
                body = await call.body()
                work = partial(work, body=body if record is bytes else read_body(body, record))
            result = await (
                work() if inspect.iscoroutinefunction(work) else run_in_threadpool(work)
            )
        except SitesearchError as error:
            return self._refusal(error)
        if request.method != "GET":
            call.service.work_queued.set()  # the change may have queued a job
        return result if isinstance(result, Response) else JsonResponse(result, status)

    def _refusal(self, error: SitesearchError) -> Response:
        status, message, headers = describe_error(error)
        # An owner may read what a CMS may not, such as which server is down.
        if self._key is ADMIN_KEY:
            message = printable(str(error))
        if (status := _STATUSES.get(error.code, status)) == 429:
            headers = {"Retry-After": "5"}
        return JsonResponse(Refusal(message, error.code), status, headers)


def admin_router(tag: str) -> KeyedRouter:
    """A router for one part of the admin API."""
    return KeyedRouter(ADMIN_PREFIX, tag, ADMIN_KEY)
