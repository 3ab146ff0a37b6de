"""The screen that previews and saves a site's path rules."""

from fastapi import Response

from sitesearch.admin.sites import change_path_rules, preview_path_rules
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import InjectedContext
from sitesearch.web.console.messages import with_problem
from sitesearch.web.console.site_form import initial_state, submitted_state

router = site_router()


@router.get("/rules")
def show_rules(console: InjectedContext, site_id: int) -> Response:
    form = initial_state("rules", console.load_site(site_id))
    return console.render("rules", form=form, preview=None)


@router.post("/rules")
def preview_or_save_rules(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    form = submitted_state("rules", site, console)
    if form.errors:
        return console.render("rules", form.status, form=form, preview=None)
    if console.field("then") != "save":
        preview = preview_path_rules(console.catalog, site, form.changes)
        return console.render("rules", form=form, preview=preview)
    change = change_path_rules(console.catalog, site, form.changes, based_on=form.base)
    if site.scheduled:
        notice = "Saved the rules. This crawl fetches what they let in."
        return console.redirect(f"sites/{site.id}", with_problem(notice, change.flush_problem))
    return console.redirect(f"sites/{site.id}/rules", "Saved the rules for the site's first crawl.")
