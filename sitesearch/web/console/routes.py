"""All of the console's routes."""

from fastapi import APIRouter, Response
from starlette.exceptions import HTTPException

from sitesearch.web.console import (
    analytics,
    collections,
    crawls,
    diagnose,
    embedding,
    entrance,
    keys,
    pages,
    rules,
    settings,
    tuning,
)
from sitesearch.web.console.access import owner_router

_elsewhere = owner_router()


@_elsewhere.get("/{rest:path}")
async def not_found() -> Response:
    raise HTTPException(404, "The console has no such screen.")


router = APIRouter(include_in_schema=False)
for _part in (
    *(entrance, collections, keys, tuning, analytics, embedding),
    *(crawls, pages, diagnose, rules, settings),
):
    router.include_router(_part.router)
router.include_router(_elsewhere)
