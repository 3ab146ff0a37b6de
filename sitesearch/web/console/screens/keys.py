"""The screen that shows and rotates the keys and the signed User-Agents."""

import time

from fastapi import Response

from sitesearch.admin import keys
from sitesearch.catalog.access import installation, logins, shown_tokens
from sitesearch.web.console.access import owner_router
from sitesearch.web.console.context import InjectedContext
from sitesearch.web.console.pagination import paginate
from sitesearch.web.console.screens.sites import filtered_sites

router = owner_router()


@router.get("/collections/{name}/keys")
def show_keys(console: InjectedContext, name: str) -> Response:
    by_host = {site.scope.authority: site for site in filtered_sites(console, name)}
    page = paginate(console, list(by_host.values()), 10)
    with console.catalog.read() as connection:
        shown = [site for site in page.rows if shown_tokens.is_shown(connection, site.scope)]
    agents = {site.id: keys.user_agent(console.catalog, site.settings.url) for site in shown}
    return console.render(
        "keys",
        list_page=page,
        user_agents=agents,
        example_site=next((site.scope.root for site in page.rows), "https://example.com/"),
        signing_secret=keys.signing_secret(console.catalog, name),
        write_key=keys.write_key(console.catalog, name),
        has_unsaved_key=logins.has_unsaved_key(console.catalog, console.login_token),
    )


@router.post("/collections/{name}/write-key")
def rotate_write_key(console: InjectedContext, name: str) -> Response:
    keys.rotate_write_key(console.catalog, console.load_collection(name).name)
    notice = "The write key is new. Give it to the programs that send documents."
    return console.redirect(f"collections/{name}/keys", notice)


@router.post("/collections/{name}/signing-secret")
def rotate_signing_secret(console: InjectedContext, name: str) -> Response:
    keys.rotate_signing_secret(console.catalog, console.load_collection(name).name)
    notice = "The signing secret is new. Give it to the back end that makes your members' tokens."
    return console.redirect(f"collections/{name}/keys", notice)


@router.post("/collections/{name}/keys")
def rotate_search_key(console: InjectedContext, name: str) -> Response:
    keys.rotate_search_key(console.catalog, console.load_collection(name).name)
    notice = "The search key is new. Paste the search box and the snippet into your site again."
    return console.redirect(f"collections/{name}/keys", notice)


@router.post("/sites/{site_id:int}/show-user-agent")
def show_user_agent(console: InjectedContext, site_id: int) -> Response:
    """Once its owner knows the token, a site may show the crawler more than it shows others."""
    site = console.load_site(site_id)
    keys.user_agent(console.catalog, site.settings.url)
    return console.redirect(f"collections/{site.settings.collection}/keys", q=site.scope.authority)


@router.post("/sites/{site_id:int}/user-agent")
def rotate_user_agent(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    keys.rotate_user_agent(console.catalog, site.settings.url)
    host = site.scope.authority
    notice = f"{host} has a new User-Agent. Update the server's allow list."
    return console.redirect(f"collections/{site.settings.collection}/keys", notice, q=host)


# This route sets the login cookie, so it must lie directly in the console's folder.
@router.post("/admin-key")
def rotate_admin_key(console: InjectedContext) -> Response:
    """Rotation ends every login, so this owner gets a new one."""
    name = console.load_collection(console.field("collection")).name
    keys.rotate_admin_key(console.catalog)
    token = logins.begin_with_new_key(console.catalog, time.time())
    return console.with_login_cookie(console.redirect(f"collections/{name}/admin-key"), token)


@router.get("/collections/{name}/admin-key")
def show_new_admin_key(console: InjectedContext, name: str) -> Response:
    """Only the login that made the key sees it, and only until its owner has saved it."""
    console.load_collection(name)
    if not logins.has_unsaved_key(console.catalog, console.login_token):
        notice = "The admin key is not shown again. If you have lost it, replace it."
        return console.redirect(f"collections/{name}/keys", notice)
    return console.render("admin_key", key=installation.admin_key(console.catalog))


@router.post("/collections/{name}/admin-key")
def mark_admin_key_saved(console: InjectedContext, name: str) -> Response:
    logins.mark_key_saved(console.catalog, console.login_token)
    return console.redirect(f"collections/{console.load_collection(name).name}/keys")
