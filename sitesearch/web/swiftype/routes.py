"""Swiftype's routes for searching and for counting clicks."""

import json
import re

from fastapi import APIRouter, Request, Response

from sitesearch.model.query import BadRequest
from sitesearch.web.api.openapi import DirectRoute, described, parameter
from sitesearch.web.api.visitor import Visitor
from sitesearch.web.responses import Json
from sitesearch.web.service import service_of
from sitesearch.web.swiftype.options import PER_PAGE, Options
from sitesearch.web.swiftype.records import reshape

router = APIRouter(prefix="/api/v1/public", tags=["Swiftype"], route_class=DirectRoute)

_CALLBACK = re.compile(r"[A-Za-z_$][\w$.]{0,127}", re.ASCII)
_KEY = parameter("engine_key", "The collection's search key.", required=True)
_Q = parameter("q", "The query.")
_SEARCH = [
    _KEY,
    _Q,
    parameter("page", "Which page of records.", 1),
    parameter("per_page", "Records on a page.", PER_PAGE),
    parameter("callback", "The function that a JSONP answer calls."),
]
_CLICK = [_KEY, _Q, parameter("doc_id", "The id of the record.", required=True)]


async def search(request: Request) -> Response:
    """Search, with Swiftype's options and in the shape of its answer."""
    return await _find(request, suggest=False)


async def suggest(request: Request) -> Response:
    """The same, while the last word is still being typed."""
    return await _find(request, suggest=True)


async def result_click(request: Request) -> Response:
    """Count a click on a result."""
    return await _click(request, suggested=False)


async def suggestion_click(request: Request) -> Response:
    """Count a click on a suggestion."""
    return await _click(request, suggested=True)


async def _find(request: Request, *, suggest: bool) -> Response:
    body = await request.body()

    def work() -> Response:
        options = Options(request.scope["query_string"], body)
        visitor = Visitor(request, options.text("engine_key"))
        callback = options.text("callback")
        if callback and not _CALLBACK.fullmatch(callback):
            raise BadRequest("callback is not the name of a function. Use letters, digits and _$.")
        answer = reshape(visitor.search(options.request(), suggest=suggest), options)
        if not callback:
            return Json(answer)
        # The comment keeps a visitor from choosing the first bytes, which could pass for a file.
        return Response(f"/**/{callback}({json.dumps(answer)});", media_type="text/javascript")

    return await service_of(request).admit(request, work)


async def _click(request: Request, *, suggested: bool) -> Response:
    body = await request.body()

    def work() -> None:
        options = Options(request.scope["query_string"], body)
        Visitor(request, options.text("engine_key")).click(
            options.text("q", "prefix"), options.text("doc_id", "entry_id"), suggested=suggested
        )

    await service_of(request).admit(request, work)
    return Response()


for path, other_spelling, endpoint, parameters in (
    ("/engines/search.json", "/engines/search", search, _SEARCH),
    ("/engines/suggest.json", "/engines/suggest", suggest, _SEARCH),
    ("/analytics/pc", "/analytics/pc.json", result_click, _CLICK),
    ("/analytics/pas", "/analytics/pas.json", suggestion_click, _CLICK),
):
    router.add_api_route(path, endpoint, **described(parameters))
    router.add_api_route(path, endpoint, methods=["POST"], include_in_schema=False)
    router.add_api_route(other_spelling, endpoint, methods=["GET", "POST"], include_in_schema=False)
