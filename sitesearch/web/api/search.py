"""The routes for search, suggestions, the word cloud and clicks.

They parse their parameters themselves, which takes a fraction of the time that FastAPI needs.
"""

from fastapi import APIRouter, Request, Response
from starlette.datastructures import QueryParams

from sitesearch.model.query import MAX_LIMIT, BadRequest, CloudAnswer, SearchAnswer, SearchRequest
from sitesearch.search.parameters import parse_request
from sitesearch.web.api.openapi import DirectRoute, query_parameter, route_docs
from sitesearch.web.api.visitor import VisitorRequest
from sitesearch.web.responses import JsonResponse
from sitesearch.web.service import service_of

router = APIRouter(prefix="/api/v1", tags=["Search"], route_class=DirectRoute)

_DEFAULT_HITS, _DEFAULT_TERMS = 10, 30
_KEY = query_parameter("key", "The collection's search key.", required=True)
TOKEN_PARAMETER = query_parameter("token", "A signed token, which adds the pages of its groups.")
_Q = query_parameter("q", 'Words, "a phrase" and -word. With none, every page matches.', "")
_FILTER = query_parameter("filter", "Such as dir1:blog, -dir1:blog or price:10..20.", [])
_SCOPE = query_parameter("scope", "A filter that `filter` can narrow, but not widen.", [])
_READER = [
    query_parameter("language", "The reader's own, which chooses among a page's translations."),
    query_parameter("version", "The reader's own, which chooses among a page's versions."),
    query_parameter("path", "The path of the reader's page, which may name their version."),
]
_SEARCH_PARAMETERS = [
    _KEY,
    TOKEN_PARAMETER,
    _Q,
    query_parameter("limit", f"Hits on a page, up to {MAX_LIMIT}.", _DEFAULT_HITS),
    query_parameter("page", "Which page of hits.", 1),
    _FILTER,
    _SCOPE,
    query_parameter("facet", "A field to count the matching pages by.", []),
    query_parameter("stats", "A field whose lowest and highest number or date is wanted.", []),
    query_parameter("sort", "Such as price or published_at:desc. The default is relevance.", ""),
    *_READER,
    query_parameter("body", "Add each page's whole text.", False),
    query_parameter("track", "Count this query in analytics: true, false or once.", "true"),
    query_parameter("submitted", "For suggest: count it as a search, without a click.", False),
]
_CLOUD_PARAMETERS = [
    _KEY,
    TOKEN_PARAMETER,
    _Q,
    query_parameter("limit", f"How many terms, up to {MAX_LIMIT}.", _DEFAULT_TERMS),
    _FILTER,
    _SCOPE,
    *_READER,
    query_parameter("prefix", "Take the last word as suggest does.", False),
]
_CLICK_PARAMETERS = [
    _KEY,
    TOKEN_PARAMETER,
    query_parameter("id", "The id of the hit.", required=True),
    query_parameter("q", "The query that found it.", ""),
    query_parameter("suggested", "The hit came from suggest.", False),
]


@router.get("/search", **route_docs(_SEARCH_PARAMETERS, SearchAnswer))
async def search(request: Request) -> JsonResponse:
    """The pages that match a query, the best first."""
    return await _search_or_suggest(request, suggest=False)


@router.get("/suggest", **route_docs(_SEARCH_PARAMETERS, SearchAnswer))
async def suggest(request: Request) -> JsonResponse:
    """A search whose last word is still being typed."""
    return await _search_or_suggest(request, suggest=True)


@router.get("/cloud", **route_docs(_CLOUD_PARAMETERS, CloudAnswer))
async def cloud(request: Request) -> JsonResponse:
    """The words and phrases that best characterise the matching pages."""
    params = request.query_params

    def work() -> CloudAnswer:
        return _visitor(request).cloud(_search_request(params, _DEFAULT_TERMS))

    return JsonResponse(await service_of(request).run_limited(request, work))


@router.post("/click", status_code=204, **route_docs(_CLICK_PARAMETERS))
async def click(request: Request) -> Response:
    """Count a click on a hit. It has no body, and so suits `navigator.sendBeacon`."""
    params = request.query_params

    def work() -> None:
        _visitor(request).click(
            params.get("q", ""),
            params.get("id", ""),
            suggested=_parse_flag(params, "suggested", False),
        )

    await service_of(request).run_limited(request, work)
    return Response(status_code=204)


def parse_int(name: str, text: str, default: int) -> int:
    """Parse the parameter `name` as an integer. Empty text gives `default`."""
    try:
        return int(text or default)
    except ValueError:
        raise BadRequest(f"{name} is {text[:40]!r}. Use a whole number.") from None


async def _search_or_suggest(request: Request, *, suggest: bool) -> JsonResponse:
    params = request.query_params

    def work() -> SearchAnswer:
        once = params.get("track", "").lower() == "once"
        return _visitor(request).search(
            _search_request(params, _DEFAULT_HITS),
            suggest=suggest,
            track=once or _parse_flag(params, "track", True),
            once=once,
            submitted=_parse_flag(params, "submitted", False),
        )

    return JsonResponse(await service_of(request).run_limited(request, work))


def _visitor(request: Request) -> VisitorRequest:
    params = request.query_params
    return VisitorRequest(request, params.get("key", ""), params.get("token", ""))


def _search_request(params: QueryParams, limit: int) -> SearchRequest:
    return parse_request(
        params.get("q", ""),
        limit=parse_int("limit", params.get("limit", ""), limit),
        page=parse_int("page", params.get("page", ""), 1),
        filters=params.getlist("filter"),
        facets=params.getlist("facet"),
        sort=params.get("sort", ""),
        with_body=_parse_flag(params, "body", False),
        language=params.get("language", ""),
        version=params.get("version", ""),
        scope=params.getlist("scope"),
        stats=params.getlist("stats"),
        path=params.get("path", ""),
        prefix=_parse_flag(params, "prefix", False),
    )


def _parse_flag(params: QueryParams, name: str, default: bool) -> bool:
    text = params.get(name, "").lower()
    if text not in ("", "true", "1", "false", "0"):
        raise BadRequest(f"{name} is {text[:40]!r}. Use true or false.")
    return text in ("true", "1") if text else default
