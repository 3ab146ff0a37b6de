"""Signing in to the console with the admin key, and signing out.

The routes that set the login cookie lie directly in the console's folder, because the browser
takes that folder as the cookie's path.
"""

import math
import re
import time

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from sitesearch.catalog.access import logins
from sitesearch.catalog.access.keys import is_admin_key
from sitesearch.web.console.access import PublicRoute, owner_router
from sitesearch.web.console.context import PREFIX, InjectedContext
from sitesearch.web.keyed.access import ADMIN_KEY
from sitesearch.web.server.rate_limit import client_of

router = APIRouter(route_class=PublicRoute)
logout_router = owner_router()

# Only a relative path of this form is followed after a login, so `next` cannot lead elsewhere.
_SCREEN_PATH = re.compile(r"[a-z]+(/[a-z0-9_-]+)*(\?[!-~]*)?")


@router.get("/")
@router.get(PREFIX)
async def redirect_to_console() -> Response:
    return RedirectResponse("console/", 303)


@router.get(PREFIX + "/login")
def show_login_form(console: InjectedContext) -> Response:
    return console.render("login", next=console.param("next"))


@router.post(PREFIX + "/login")
def log_in(console: InjectedContext) -> Response:
    client, next_path = client_of(console.request), console.field("next")
    is_right = is_admin_key(console.catalog, console.field("key"))
    wait = console.service.wrong_keys.wait_after(ADMIN_KEY.name, client, is_right=is_right)
    if seconds := math.ceil(wait):
        error = f"There have been too many wrong keys. Try again in {seconds} seconds."
        response = console.render("login", 429, error=error, next=next_path)
        response.headers["Retry-After"] = str(seconds)
        return response
    if not is_right:
        error = "That is not the admin key. A search key does not open the console."
        return console.render("login", 401, error=error, next=next_path)
    response = console.redirect(next_path if _SCREEN_PATH.fullmatch(next_path) else "")
    return console.with_login_cookie(response, logins.begin(console.catalog, time.time()))


@logout_router.post("/logout")
def log_out(console: InjectedContext) -> Response:
    logins.end(console.catalog, console.login_token)
    return console.with_login_cookie(console.redirect("login"), "")
