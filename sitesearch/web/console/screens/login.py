"""The routes that need no login: the way to the console, signing in, and the static files."""

import math
import re
import time

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from sitesearch.catalog.access import installation, logins
from sitesearch.web.console.access import OpenRoute
from sitesearch.web.console.context import PREFIX, AtDesk, same
from sitesearch.web.console.rendering import ASSETS, read
from sitesearch.web.server.rate_limit import RateLimiter, client_of

router = APIRouter(route_class=OpenRoute)

_attempts = RateLimiter(per_second=1 / 30, burst=10)
_SCREEN = re.compile(r"[a-z]+(/[a-z0-9_-]+)*(\?[!-~]*)?")


@router.get("/")
@router.get(PREFIX)
async def to_console() -> Response:
    return RedirectResponse("console/", 303)


@router.get(PREFIX + "/login")
def login_form(desk: AtDesk) -> Response:
    return desk.show("login", next=desk.asked("next"))


@router.post(PREFIX + "/login")
def log_in(desk: AtDesk) -> Response:
    client, wanted = client_of(desk.request), desk.typed("next")
    if seconds := math.ceil(_attempts.take(client)):
        error = f"There have been too many wrong keys. Try again in {seconds} seconds."
        response = desk.show("login", 429, error=error, next=wanted)
        response.headers["Retry-After"] = str(seconds)
        return response
    if not same(desk.typed("key"), installation.admin_key(desk.catalog)):
        error = "That is not the admin key. A search key does not open the console."
        return desk.show("login", 401, error=error, next=wanted)
    _attempts.take(client, -1)  # only wrong keys count
    response = desk.go(wanted if _SCREEN.fullmatch(wanted) else "")
    return desk.with_cookie(response, logins.begin(desk.catalog, time.time()))


@router.get(PREFIX + "/static/{file}")
async def static(file: str) -> Response:
    if file not in ASSETS:
        raise HTTPException(404, "There is no such file.")
    # Pages ask for it under its digest.
    return Response(read(file), 200, {"Cache-Control": "public, max-age=604800"}, ASSETS[file])
