"""The checks that every route of the console makes: the login, CSRF and the security headers."""

import time
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException

from sitesearch.catalog.access import logins
from sitesearch.model.errors import SitesearchError
from sitesearch.web.console.context import PREFIX, ConsoleContext, secrets_match
from sitesearch.web.responses import EXPECTED_ERRORS, describe_error

SECURITY_HEADERS = {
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
_CSRF_MESSAGE = (
    "The form is out of date, or came from another site. Go back, reload it and try again."
)


class PublicRoute(APIRoute):
    """A console route that needs no login, such as the login form or a static file.

    It creates the request's ConsoleContext, shows errors as a screen, and adds the security
    headers.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        endpoint = super().get_route_handler()

        async def handle(request: Request) -> Response:
            request.state.console = console = ConsoleContext(request)
            is_owner = False
            try:
                if not (response := await self.check_login(console)):
                    is_owner = isinstance(self, OwnerRoute)
                    if request.method == "POST":
                        console.form = await request.form(max_files=0)
                        self.check_csrf(console)
                    response = await endpoint(request)
            except EXPECTED_ERRORS as error:
                status, message, headers = describe_error(error)
                # An owner may read what a visitor may not, such as which server is down.
                if is_owner and isinstance(error, SitesearchError):
                    message = str(error)
                response = await run_in_threadpool(console.render, "error", status, message=message)
                response.headers.update(headers or {})
            for name, value in SECURITY_HEADERS.items():
                response.headers.setdefault(name, value)
            return response

        return handle

    async def check_login(self, console: ConsoleContext) -> Response | None:
        """Return the response that refuses the request, or None to let it through."""
        return None

    def check_csrf(self, console: ConsoleContext) -> None:
        """Answer 403 unless the posted form came from one of the console's own screens."""
        if not console.is_same_origin:
            raise HTTPException(403, _CSRF_MESSAGE)


class OwnerRoute(PublicRoute):
    """A console route that needs a login, and for a POST, that login's CSRF token."""

    async def check_login(self, console: ConsoleContext) -> Response | None:
        if await run_in_threadpool(
            logins.is_valid, console.catalog, console.login_token, time.time()
        ):
            return None
        if console.request.method != "GET":
            error = "You were signed out, so nothing was changed. Sign in and try again."
            return await run_in_threadpool(console.render, "login", 401, error=error, next="")
        next_path = console.request.scope["path"].removeprefix(f"{PREFIX}/")
        query = console.query_with().removesuffix("?")
        if not next_path:
            return console.redirect("login")
        return console.redirect("login", next=next_path + query)

    def check_csrf(self, console: ConsoleContext) -> None:
        super().check_csrf(console)
        if not secrets_match(console.field("csrf"), console.csrf_token):
            raise HTTPException(403, _CSRF_MESSAGE)


def owner_router(prefix: str = "") -> APIRouter:
    """A router for console routes that need a login."""
    return APIRouter(prefix=PREFIX + prefix, route_class=OwnerRoute)


def site_router() -> APIRouter:
    """A router for the screens of one site. Its handlers take `site_id`."""
    return owner_router("/sites/{site_id:int}")


def collection_router() -> APIRouter:
    """A router for the screens of one collection. Its handlers take `name`."""
    return owner_router("/collections/{name}")
