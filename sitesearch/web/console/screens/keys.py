"""The keys and the signed User-Agents, replacing them, and signing out."""

import time

from fastapi import Response

from sitesearch.catalog.access import installation, logins
from sitesearch.catalog.sites import collections, registry
from sitesearch.policy.user_agent import signed_user_agent
from sitesearch.web.console.access import owner_router
from sitesearch.web.console.context import AtDesk
from sitesearch.web.console.pagination import cut
from sitesearch.web.console.screens.collections import sites_of

router = owner_router()


@router.get("/collections/{name}/keys")
def show(desk: AtDesk, name: str) -> Response:
    by_host = {site.scope.authority: site for site in sites_of(desk, name, desk.asked("q"))}
    sheet = cut(desk, list(by_host.values()), 10)
    agents = {
        site.id: signed_user_agent(registry.site_token(desk.catalog, site.settings.url))
        for site in sheet.rows
    }
    return desk.show("keys", sheet=sheet, agents=agents)


@router.post("/collections/{name}/keys")
def rotate_search_key(desk: AtDesk, name: str) -> Response:
    collections.rotate_key(desk.catalog, desk.collection(name).name)
    notice = "The search key is new. Paste the search box and the snippet into your site again."
    return desk.go(f"collections/{name}/keys", notice)


@router.post("/sites/{site_id:int}/user-agent")
def rotate_user_agent(desk: AtDesk, site_id: int) -> Response:
    site = desk.site(site_id)
    registry.rotate_token(desk.catalog, site.settings.url)
    notice = f"{site.scope.authority} has a new User-Agent. Update the server's allow list."
    return desk.go(f"collections/{site.settings.collection}/keys", notice, q=site.scope.authority)


# The two that set the cookie lie directly under the console, whose folder is the cookie's path.
@router.post("/admin-key")
def rotate_admin_key(desk: AtDesk) -> Response:
    """It ends every other login. This is the one time that the console shows the key."""
    desk.collection(desk.typed("collection"))
    installation.rotate_admin_key(desk.catalog)
    desk.token = logins.begin(desk.catalog, time.time())
    response = desk.show("admin_key", key=installation.admin_key(desk.catalog))
    return desk.with_cookie(response, desk.token)


@router.post("/logout")
def log_out(desk: AtDesk) -> Response:
    logins.end(desk.catalog, desk.token)
    return desk.with_cookie(desk.go("login"), "")
