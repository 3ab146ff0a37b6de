"""Swiftype's routes for searching and for counting clicks."""

import json
import re

from fastapi import APIRouter, Request, Response

from sitesearch.model.query import BadRequest
from sitesearch.web.api.openapi import DirectRoute, query_parameter, route_docs
from sitesearch.web.api.search import TOKEN_PARAMETER
from sitesearch.web.api.visitor import VisitorRequest
from sitesearch.web.responses import JsonResponse
from sitesearch.web.service import service_of
from sitesearch.web.swiftype.options import PER_PAGE, SwiftypeOptions
from sitesearch.web.swiftype.records import swiftype_response

router = APIRouter(prefix="/api/v1/public", tags=["Swiftype"], route_class=DirectRoute)

_CALLBACK = re.compile(r"[A-Za-z_$][\w$.]{0,127}", re.ASCII)
_KEY = query_parameter("engine_key", "The collection's search key.", required=True)
_Q = query_parameter("q", "The query.")
_SEARCH_PARAMETERS = [
    _KEY,
    TOKEN_PARAMETER,
    _Q,
    query_parameter("page", "Which page of records.", 1),
    query_parameter("per_page", "Records on a page.", PER_PAGE),
    query_parameter("callback", "The function that a JSONP answer calls."),
]
_CLICK_PARAMETERS = [_KEY, _Q, query_parameter("doc_id", "The id of the record.", required=True)]


async def search(request: Request) -> Response:
    """Search, with Swiftype's options and in the shape of its answer."""
    return await _search_or_suggest(request, suggest=False)


async def suggest(request: Request) -> Response:
    """The same, while the last word is still being typed."""
    return await _search_or_suggest(request, suggest=True)


async def result_click(request: Request) -> Response:
    """Count a click on a result."""
    return await _click(request, suggested=False)


async def suggestion_click(request: Request) -> Response:
    """Count a click on a suggestion."""
    return await _click(request, suggested=True)


async def _search_or_suggest(request: Request, *, suggest: bool) -> Response:
    body = await request.body()

    def work() -> Response:
        options = SwiftypeOptions(request.scope["query_string"], body)
        visitor = VisitorRequest(request, options.text("engine_key"), options.text("token"))
        callback = options.text("callback")
        if callback and not _CALLBACK.fullmatch(callback):
            raise BadRequest("callback is not the name of a function. Use letters, digits and _$.")
        answer = swiftype_response(
            visitor.search(options.search_request(), suggest=suggest), options
        )
        if not callback:
            return JsonResponse(answer)
        # The leading comment keeps a visitor from choosing the response's first bytes, which could
        # make it pass for another type of file.
        return Response(f"/**/{callback}({json.dumps(answer)});", media_type="text/javascript")

    return await service_of(request).run_limited(request, work)


async def _click(request: Request, *, suggested: bool) -> Response:
    body = await request.body()

    def work() -> None:
        options = SwiftypeOptions(request.scope["query_string"], body)
        VisitorRequest(request, options.text("engine_key"), options.text("token")).click(
            options.text("q", "prefix"), options.text("doc_id", "entry_id"), suggested=suggested
        )

    await service_of(request).run_limited(request, work)
    return Response()


for path, alias, endpoint, parameters in (
    ("/engines/search.json", "/engines/search", search, _SEARCH_PARAMETERS),
    ("/engines/suggest.json", "/engines/suggest", suggest, _SEARCH_PARAMETERS),
    ("/analytics/pc", "/analytics/pc.json", result_click, _CLICK_PARAMETERS),
    ("/analytics/pas", "/analytics/pas.json", suggestion_click, _CLICK_PARAMETERS),
):
    router.add_api_route(path, endpoint, **route_docs(parameters))
    router.add_api_route(path, endpoint, methods=["POST"], include_in_schema=False)
    router.add_api_route(alias, endpoint, methods=["GET", "POST"], include_in_schema=False)
