"""All of the console's routes."""

from fastapi import APIRouter, Response
from starlette.exceptions import HTTPException

from sitesearch.web.console.access import owner_router
from sitesearch.web.console.screens import (
    analytics,
    collections,
    crawls,
    diagnose,
    embedding,
    keys,
    login,
    pages,
    rules,
    settings,
    tuning,
)

_elsewhere = owner_router()


@_elsewhere.get("/{rest:path}")
async def not_found() -> Response:
    raise HTTPException(404, "The console has no such screen.")


router = APIRouter(include_in_schema=False)
for _part in (
    *(login, collections, keys, tuning, analytics, embedding),
    *(crawls, pages, diagnose, rules, settings),
):
    router.include_router(_part.router)
router.include_router(_elsewhere)
