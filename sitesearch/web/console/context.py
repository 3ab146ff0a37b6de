"""One request to the console: what it carries, and the screen or redirect that answers it."""

import hmac
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException

from sitesearch.admin.holds import count_held
from sitesearch.admin.moves import MovedSite, list_moves
from sitesearch.catalog.access import logins
from sitesearch.catalog.sites import collections, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.environment import NAME
from sitesearch.config.secret import derive
from sitesearch.explain.setting_warnings import SettingWarning, setting_warnings
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.model.collection import Collection
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.model.terminal import printable
from sitesearch.web.console.rendering import render_template
from sitesearch.web.service import service_of

PREFIX = "/console"
COOKIE = "sitesearch_login"


class ConsoleContext:
    """Gives a handler its request's parameters, form, site and collection, and builds its response.

    The methods block, so handlers that use them are plain functions, which FastAPI runs in
    threads. Templates get this object as `console`.
    """

    def __init__(self, request: Request) -> None:
        self.request, self.service = request, service_of(request)
        self.catalog = self.service.catalog
        self.login_token = request.cookies.get(COOKIE, "")
        self.form = FormData()
        # Every link is relative, so the console works under whatever host and path a proxy gives.
        self.root = "../" * (request.scope["path"].count("/") - 2) or "./"
        self._layout_values: dict[str, Any] = {"collection": None, "site": None}

    @property
    def csrf_token(self) -> str:
        return self._sign("form")

    @property
    def service_url(self) -> str:
        """The address at which the owner has reached the service."""
        return str(self.request.base_url).rstrip("/")

    @property
    def public_url(self) -> str:
        """The address at which visitors reach it. It differs where the console is kept private."""
        return self.service.public_url or self.service_url

    @property
    def is_same_origin(self) -> bool:
        """False when the browser says that a page of another origin caused this request."""
        return self.request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")

    def param(self, name: str) -> str:
        """A parameter of the query string, or "" if it is absent."""
        return printable(self.request.query_params.get(name, "")).strip()

    def field(self, name: str) -> str:
        """A field of the posted form, or "" if it is absent."""
        return printable(str(self.form.get(name, "")).replace("\r\n", "\n")).strip()

    def load_collection(self, name: str) -> Collection:
        """Fetch a collection and make it the one that the layout shows, or answer 404."""
        exists = name == DEFAULT_COLLECTION or any(
            other.name == name for other in collections.list_all(self.catalog)
        )
        if not (exists and NAME.fullmatch(name)):
            raise HTTPException(404, "There is no such collection.")
        self._layout_values["collection"] = collection = collections.ensure(self.catalog, name)
        return collection

    def load_site(self, site_id: int) -> StoredSite:
        """Fetch a site and make it the one that the layout shows, or answer 404."""
        site = sites.get(self.catalog, site_id) if site_id < 2**31 else None
        if not (site and (crawl_state := crawl_states(self.catalog, site_id).get(site_id))):
            raise HTTPException(404, "There is no such site. It may have been removed.")
        held = count_held(self.catalog, site)
        self._layout_values |= {"site": site, "crawl_state": crawl_state, "held": held}
        self.load_collection(site.settings.collection)
        return site

    def moved_sites(self) -> list[MovedSite]:
        """Those that need new code: of the loaded collection, or the loaded site alone."""
        site, collection = self._layout_values["site"], self._layout_values["collection"]
        found = list_moves(self.catalog, collection.name)
        return [move for move in found if site is None or move.site.id == site.id]

    def site_warnings(self) -> list[SettingWarning]:
        """The doubts about the loaded site's settings."""
        return setting_warnings(self.catalog, self._layout_values["site"])

    def render(self, template: str, status: int = 200, **values: Any) -> Response:
        """Answer with a screen. It shows the notice of a redirect if the signature is right."""
        notice = self.param("notice")
        if not secrets_match(self.param("seal"), self._sign(f"notice {notice}")):
            notice = ""
        shared = {"console": self, "root": self.root, "notice": notice, "error": ""}
        return HTMLResponse(
            render_template(template, shared | self._layout_values | values), status
        )

    def redirect(self, path: str, notice: str = "", **query: str) -> Response:
        """Redirect to another screen, which shows `notice` once.

        The notice is signed, so that no link from elsewhere can put words on the screen.
        """
        if notice := printable(notice).strip():
            query |= {"notice": notice, "seal": self._sign(f"notice {notice}")}
        return RedirectResponse(self.root + path + (f"?{urlencode(query)}" if query else ""), 303)

    def query_with(self, **changes: object) -> str:
        """This screen's query string with `changes`, and without its notice and page number."""
        query = {**self.request.query_params, "notice": "", "seal": "", "page": "", **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})

    def with_login_cookie(self, response: Response, token: str) -> Response:
        """Set the login cookie on `response`, or delete it if `token` is empty.

        The cookie has no Path, so the browser limits it to this request's folder. That must be the
        console's own folder.
        """
        origin = self.request.headers.get("origin", "")
        response.set_cookie(
            COOKIE,
            token,
            max_age=logins.LIFETIME if token else 0,
            path=None,
            secure=self.request.url.scheme == "https" or origin.startswith("https:"),
            httponly=True,
            samesite="lax",
        )
        return response

    def _sign(self, purpose: str) -> str:
        return derive(self.login_token, purpose).hex()[:32] if self.login_token else ""


def secrets_match(given: str, secret: str) -> bool:
    """Compare in constant time. An empty secret matches nothing."""
    return bool(secret) and hmac.compare_digest(given.encode(errors="replace"), secret.encode())


async def _context_of(request: Request) -> ConsoleContext:
    console: ConsoleContext = request.state.console
    return console


# FastAPI passes the request's ConsoleContext to a handler's parameter of this type.
InjectedContext = Annotated[ConsoleContext, Depends(_context_of)]
