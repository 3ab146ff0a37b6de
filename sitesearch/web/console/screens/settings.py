"""The screens that edit a site's settings, its access and its address, and that remove it."""

from fastapi import Response

from sitesearch.admin.access import access_summary
from sitesearch.admin.addresses import PagesWouldBeLost, change_address
from sitesearch.admin.moves import mark_code_pasted
from sitesearch.admin.sites import change_site, remove_site
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.model.errors import ConfigError
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import ConsoleContext, InjectedContext
from sitesearch.web.console.messages import with_problem
from sitesearch.web.console.site_form import FormState, initial_state, submitted_state

router = site_router()

_APPLIED_AT_ONCE = {"collection", "access", "groups", "recrawl", "poll", "crawl_window"}


@router.get("/settings")
def show_settings(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    return _render_form(console, site, initial_state("settings", site))


@router.post("/settings")
def save_settings(console: InjectedContext, site_id: int) -> Response:
    return _save(console, console.load_site(site_id), "settings")


@router.get("/access")
def show_access(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    return _render_form(console, site, initial_state("access", site))


@router.post("/access")
def save_access(console: InjectedContext, site_id: int) -> Response:
    return _save(console, console.load_site(site_id), "access")


@router.get("/address")
def show_address(console: InjectedContext, site_id: int) -> Response:
    return console.render("address", url=console.load_site(site_id).settings.url, loss="")


@router.post("/address")
def save_address(console: InjectedContext, site_id: int) -> Response:
    site, url = console.load_site(site_id), console.field("url")
    # The owner's consent holds only for the address that the warning was about.
    discard_pages = console.field("discard_for") == url
    try:
        change = change_address(console.catalog, site, url, discard_pages=discard_pages)
    except PagesWouldBeLost as error:
        return console.render("address", 409, url=url, loss=str(error))
    except ConfigError as error:
        return console.render("address", 400, url=url, loss="", error=str(error))
    notice = f"The site's address is now {change.site.settings.url}"
    return console.redirect(f"sites/{change.site.id}", with_problem(notice, change.flush_problem))


@router.post("/code-pasted")
def code_pasted(console: InjectedContext, site_id: int) -> Response:
    mark_code_pasted(console.catalog, console.load_site(site_id))
    return console.redirect(f"sites/{site_id}")


@router.get("/remove")
def ask_before_removing(console: InjectedContext, site_id: int) -> Response:
    return _render_removal(console, console.load_site(site_id))


@router.post("/remove")
def remove(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    try:
        problem = remove_site(console.catalog, site).flush_problem
    except ConfigError as error:
        return _render_removal(console, site, str(error))
    notice = with_problem(f"Removed {site.scope.root}.", problem)
    return console.redirect(f"collections/{site.settings.collection}", notice)


def _save(console: ConsoleContext, site: StoredSite, name: str) -> Response:
    form, crawl = submitted_state(name, site, console), console.field("then") == "crawl"
    if form.errors:
        return _render_form(console, site, form)
    is_running = crawl_states(console.catalog, site.id)[site.id].state == "running"
    change = change_site(console.catalog, site, form.changes, based_on=form.base, crawl=crawl)
    notice = "Saved the settings."
    if crawl:
        notice += " The crawl starts again with them." if is_running else ""
    elif form.changes.keys() - _APPLIED_AT_ONCE:
        notice += " The next crawl uses them"
        notice += ", and the one under way does not." if is_running else "."
    path = f"sites/{site.id}" if crawl else f"sites/{site.id}/{name}"
    return console.redirect(path, with_problem(notice, change.flush_problem))


def _render_form(console: ConsoleContext, site: StoredSite, form: FormState) -> Response:
    summary = access_summary(console.catalog, site) if form.name == "access" else None
    return console.render(form.name, form.status, form=form, summary=summary)


def _render_removal(console: ConsoleContext, site: StoredSite, error: str = "") -> Response:
    with console.catalog.read() as connection:
        indexed = totals.indexed_by_site(connection, [site.id])[site.id]
    return console.render("remove_site", 409 if error else 200, indexed=indexed, error=error)
