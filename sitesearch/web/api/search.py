"""Search, suggestions, the cloud and clicks.

The routes read their parameters themselves, which takes a fraction of FastAPI's time for it.
"""

from fastapi import APIRouter, Request, Response
from starlette.datastructures import QueryParams

from sitesearch.model.query import MAX_LIMIT, BadRequest, CloudAnswer, SearchAnswer, SearchRequest
from sitesearch.search.parameters import parse_request
from sitesearch.web.api.openapi import DirectRoute, described, parameter
from sitesearch.web.api.visitor import Visitor
from sitesearch.web.responses import Json
from sitesearch.web.service import service_of

router = APIRouter(prefix="/api/v1", tags=["Search"], route_class=DirectRoute)

_HITS, _TERMS = 10, 30
_KEY = parameter("key", "The collection's search key.", required=True)
_Q = parameter("q", 'Words, "a phrase" and -word. With none, every page matches.', "")
_FILTER = parameter("filter", "Such as dir1:blog, -dir1:blog or price:10..20.", [])
_SEARCH = [
    _KEY,
    _Q,
    parameter("limit", f"Hits on a page, up to {MAX_LIMIT}.", _HITS),
    parameter("page", "Which page of hits.", 1),
    _FILTER,
    parameter("facet", "A field to count the matching pages by.", []),
    parameter("sort", "Such as price or published_at:desc. The default is relevance.", ""),
    parameter("body", "Add each page's whole text.", False),
    parameter("track", "Count this query in analytics.", True),
]
_CLOUD = [_KEY, _Q, parameter("limit", f"How many terms, up to {MAX_LIMIT}.", _TERMS), _FILTER]
_CLICK = [
    _KEY,
    parameter("id", "The id of the hit.", required=True),
    parameter("q", "The query that found it.", ""),
    parameter("suggested", "The hit came from suggest.", False),
]


@router.get("/search", **described(_SEARCH, SearchAnswer))
async def search(request: Request) -> Json:
    """The pages that match a query, the best first."""
    return await _find(request, suggest=False)


@router.get("/suggest", **described(_SEARCH, SearchAnswer))
async def suggest(request: Request) -> Json:
    """A search whose last word is still being typed."""
    return await _find(request, suggest=True)


@router.get("/cloud", **described(_CLOUD, CloudAnswer))
async def cloud(request: Request) -> Json:
    """The words and phrases that best characterise the matching pages."""
    given = request.query_params

    def work() -> CloudAnswer:
        return Visitor(request, given.get("key", "")).cloud(_asked(given, _TERMS))

    return Json(await service_of(request).admit(request, work))


@router.post("/click", status_code=204, **described(_CLICK))
async def click(request: Request) -> Response:
    """Count a click on a hit. It has no body, and so suits `navigator.sendBeacon`."""
    given = request.query_params

    def work() -> None:
        Visitor(request, given.get("key", "")).click(
            given.get("q", ""), given.get("id", ""), suggested=_flag(given, "suggested", False)
        )

    await service_of(request).admit(request, work)
    return Response(status_code=204)


def whole_number(name: str, text: str, default: int) -> int:
    try:
        return int(text or default)
    except ValueError:
        raise BadRequest(f"{name} is {text[:40]!r}. Use a whole number.") from None


async def _find(request: Request, *, suggest: bool) -> Json:
    given = request.query_params

    def work() -> SearchAnswer:
        return Visitor(request, given.get("key", "")).search(
            _asked(given, _HITS), suggest=suggest, track=_flag(given, "track", True)
        )

    return Json(await service_of(request).admit(request, work))


def _asked(given: QueryParams, limit: int) -> SearchRequest:
    return parse_request(
        given.get("q", ""),
        limit=whole_number("limit", given.get("limit", ""), limit),
        page=whole_number("page", given.get("page", ""), 1),
        filters=given.getlist("filter"),
        facets=given.getlist("facet"),
        sort=given.get("sort", ""),
        with_body=_flag(given, "body", False),
    )


def _flag(given: QueryParams, name: str, default: bool) -> bool:
    text = given.get(name, "").lower()
    if text not in ("", "true", "1", "false", "0"):
        raise BadRequest(f"{name} is {text[:40]!r}. Use true or false.")
    return text in ("true", "1") if text else default
