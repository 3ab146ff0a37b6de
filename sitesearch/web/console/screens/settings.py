"""The screens that edit a site's settings and remove it."""

from fastapi import Response

from sitesearch.admin.sites import change_site, remove_site
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.model.errors import ConfigError
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import ConsoleContext, InjectedContext
from sitesearch.web.console.messages import with_problem
from sitesearch.web.console.site_form import field_groups, initial_state, submitted_state

router = site_router()


@router.get("/settings")
def show_settings(console: InjectedContext, site_id: int) -> Response:
    form = initial_state("settings", console.load_site(site_id))
    return console.render("settings", groups=field_groups("settings"), form=form)


@router.post("/settings")
def save_settings(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    form = submitted_state("settings", site, console)
    if form.errors:
        return console.render("settings", 400, groups=field_groups("settings"), form=form)
    crawl = console.field("then") == "crawl"
    problem = change_site(console.catalog, site, form.changes, crawl=crawl).flush_problem
    if crawl:
        return console.redirect(f"sites/{site.id}", with_problem("Saved the settings.", problem))
    notice = with_problem("Saved the settings. The next crawl uses them.", problem)
    return console.redirect(f"sites/{site.id}/settings", notice)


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


def _render_removal(console: ConsoleContext, site: StoredSite, error: str = "") -> Response:
    with console.catalog.read() as connection:
        indexed = totals.indexed_by_site(connection, [site.id])[site.id]
    return console.render("remove_site", 409 if error else 200, indexed=indexed, error=error)
