"""One request to the console: what it names, and the screen or the redirect that answers it."""

import hmac
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import Depends, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from starlette.datastructures import FormData
from starlette.exceptions import HTTPException

from sitesearch.catalog.access import logins
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites import collections, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.environment import NAME
from sitesearch.config.secret import derive
from sitesearch.indexing.flushing import flush_or_fail
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.model.collection import Collection
from sitesearch.model.errors import SitesearchError
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.model.terminal import printable
from sitesearch.web.console.rendering import render
from sitesearch.web.service import service_of

PREFIX = "/console"
COOKIE = "sitesearch_login"


class Desk:
    """Its methods block, so the routes that use it are plain functions, which run in threads."""

    def __init__(self, request: Request) -> None:
        self.request, self.service = request, service_of(request)
        self.catalog = self.service.catalog
        self.token = request.cookies.get(COOKIE, "")
        self.form = FormData()
        # Every link is relative, so the console works under whatever host and path a proxy gives.
        self.root = "../" * (request.scope["path"].count("/") - 2) or "./"
        self._context: dict[str, Any] = {"collection": None, "site": None}

    @property
    def csrf(self) -> str:
        return self._seal("form")

    @property
    def service_url(self) -> str:
        return str(self.request.base_url).rstrip("/")

    @property
    def is_own_request(self) -> bool:
        """False when the browser says that another origin's page caused it."""
        return self.request.headers.get("sec-fetch-site", "none") in ("none", "same-origin")

    def asked(self, name: str) -> str:
        """A parameter of the address."""
        return printable(self.request.query_params.get(name, "")).strip()

    def typed(self, name: str) -> str:
        """A field of the form."""
        return printable(str(self.form.get(name, "")).replace("\r\n", "\n")).strip()

    def collection(self, name: str) -> Collection:
        known = name == DEFAULT_COLLECTION or any(
            other.name == name for other in collections.listing(self.catalog)
        )
        if not (known and NAME.fullmatch(name)):
            raise HTTPException(404, "There is no such collection.")
        self._context["collection"] = found = collections.ensure(self.catalog, name)
        return found

    def site(self, site_id: int) -> StoredSite:
        found = sites.get(self.catalog, site_id) if site_id < 2**31 else None
        if not (found and (standing := crawl_states(self.catalog, site_id).get(site_id))):
            raise HTTPException(404, "There is no such site. It may have been removed.")
        with self.catalog.read() as connection:
            held = totals.held_by_site(connection)[site_id]
        self._context |= {"site": found, "standing": standing, "held": held}
        self.collection(found.settings.collection)
        return found

    def show(self, template: str, status: int = 200, **values: Any) -> Response:
        notice = self.asked("notice")
        if not same(self.asked("seal"), self._seal(f"notice {notice}")):
            notice = ""
        shared = {"desk": self, "root": self.root, "notice": notice, "error": "", **self._context}
        return HTMLResponse(render(template, shared | values), status)

    def go(self, path: str, notice: str = "", **query: str) -> Response:
        """The notice is sealed, so that no link from elsewhere can put words on the screen."""
        if notice := printable(notice).strip():
            query |= {"notice": notice, "seal": self._seal(f"notice {notice}")}
        return RedirectResponse(self.root + path + (f"?{urlencode(query)}" if query else ""), 303)

    def here(self, **changes: object) -> str:
        """This screen, with some parameters changed."""
        query = {**self.request.query_params, "notice": "", "seal": "", "page": "", **changes}
        return "?" + urlencode({name: value for name, value in query.items() if value})

    def deliver(self, *names: str) -> str:
        """Bring these collections' indexes up to date. Returns what kept it from that, if any."""
        try:
            for name in names:
                flush_or_fail(self.catalog, name)
        except SitesearchError as error:
            return str(error)
        return ""

    def with_cookie(self, response: Response, token: str) -> Response:
        """With no Path, the browser keeps it to the folder of this request: the console's own."""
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

    def _seal(self, purpose: str) -> str:
        return derive(self.token, purpose).hex()[:32] if self.token else ""


def same(given: str, secret: str) -> bool:
    return bool(secret) and hmac.compare_digest(given.encode(errors="replace"), secret.encode())


async def _desk_of(request: Request) -> Desk:
    desk: Desk = request.state.desk
    return desk


AtDesk = Annotated[Desk, Depends(_desk_of)]
