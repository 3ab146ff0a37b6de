"""What stands before every route of the console: the login, the CSRF check and the headers."""

import time
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from sitesearch.catalog.access import logins
from sitesearch.model.errors import SitesearchError
from sitesearch.web.console.context import PREFIX, Desk, same
from sitesearch.web.responses import FAILURES, explain

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
}
_FORGED = "The form is out of date, or came from another site. Go back, reload it and try again."


class OpenRoute(APIRoute):
    """For the little that is needed in order to sign in."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        answer = super().get_route_handler()

        async def handle(request: Request) -> Response:
            request.state.desk = desk = Desk(request)
            admitted = False
            try:
                if not (response := await self.turn_away(desk)):
                    admitted = True
                    if request.method == "POST":
                        desk.form = await request.form(max_files=0)
                        self.check_form(desk)
                    response = await answer(request)
            except FAILURES as error:
                status, message, headers = explain(error)
                # An owner may read what a visitor may not, such as which server is away.
                if admitted and isinstance(self, OwnerRoute) and isinstance(error, SitesearchError):
                    message = str(error)
                response = await run_in_threadpool(desk.show, "error", status, message=message)
                response.headers.update(headers or {})
            for name, value in HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return handle

    async def turn_away(self, desk: Desk) -> Response | None:
        return None

    def check_form(self, desk: Desk) -> None:
        if not desk.is_own_request:
            raise HTTPException(403, _FORGED)


class OwnerRoute(OpenRoute):
    async def turn_away(self, desk: Desk) -> Response | None:
        if await run_in_threadpool(logins.is_valid, desk.catalog, desk.token, time.time()):
            return None
        if desk.request.method != "GET":
            error = "You were signed out, so nothing was changed. Sign in and try again."
            return await run_in_threadpool(desk.show, "login", 401, error=error, next="")
        wanted = desk.request.scope["path"].removeprefix(f"{PREFIX}/")
        query = desk.here().removesuffix("?")
        return desk.go("login", next=wanted + query) if wanted else desk.go("login")

    def check_form(self, desk: Desk) -> None:
        super().check_form(desk)
        if not same(desk.typed("csrf"), desk.csrf):
            raise HTTPException(403, _FORGED)


def owner_router(prefix: str = "") -> APIRouter:
    return APIRouter(prefix=PREFIX + prefix, route_class=OwnerRoute)


def site_router() -> APIRouter:
    return owner_router("/sites/{site_id:int}")


def collection_router() -> APIRouter:
    return owner_router("/collections/{name}")
