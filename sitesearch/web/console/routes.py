"""The console's router: every screen, the static files, and a 404 for any other path."""

from fastapi import APIRouter, Response
from starlette.exceptions import HTTPException

from sitesearch.web.console.access import PublicRoute, owner_router
from sitesearch.web.console.context import PREFIX
from sitesearch.web.console.rendering import STATIC_FILES, read_resource
from sitesearch.web.console.screens import (
    analytics,
    collections,
    diagnose,
    embed_code,
    holds,
    keys,
    login,
    meaning,
    overview,
    pages,
    robots,
    rules,
    search_preview,
    settings,
    sites,
    tuning,
)

_static_router = APIRouter(route_class=PublicRoute)
_fallback_router = owner_router()


@_static_router.get(PREFIX + "/static/{file}")
async def static_file(file: str) -> Response:
    if file not in STATIC_FILES:
        raise HTTPException(404, "There is no such file.")
    # Screens put the file's digest in its URL, so a long-cached copy is never out of date.
    headers = {"Cache-Control": "public, max-age=604800"}
    return Response(read_resource(file), 200, headers, STATIC_FILES[file])


@_fallback_router.get("/{rest:path}")
async def not_found() -> Response:
    raise HTTPException(404, "The console has no such screen.")


router = APIRouter(include_in_schema=False)
for _module in (
    *(login, collections, sites, search_preview, tuning, meaning, analytics, embed_code, keys),
    *(overview, holds, pages, diagnose, rules, robots, settings),
):
    router.include_router(_module.router)
for _router in (login.logout_router, _static_router, _fallback_router):
    router.include_router(_router)
