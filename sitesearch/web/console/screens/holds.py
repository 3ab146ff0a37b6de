"""The screen on which an owner reviews a site's held changes, and confirms or dismisses them."""

from fastapi import Response

from sitesearch.admin.holds import confirm_hold, dismiss_hold
from sitesearch.explain.holds import describe_hold
from sitesearch.indexing.holds import HoldChanged
from sitesearch.model.wording import pluralize
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import InjectedContext
from sitesearch.web.console.messages import with_problem
from sitesearch.web.console.pagination import paginate

router = site_router()

_NOTHING_HELD = "Nothing was dismissed. A crawl or another tab had already ended the hold."


@router.get("/held")
def list_held_changes(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    with console.catalog.read() as connection:
        hold = describe_hold(connection, site.id)
    page = paginate(console, hold.changes if hold else [])
    return console.render("held_changes", hold=hold, list_page=page)


@router.post("/held/confirm")
def confirm(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    try:
        result = confirm_hold(console.catalog, site, reviewed=console.field("digest"))
    except HoldChanged as error:
        return console.redirect(f"sites/{site.id}/held", str(error))
    notice = f"Confirmed {pluralize(result.count, 'held change')}."
    return console.redirect(f"sites/{site.id}", with_problem(notice, result.flush_problem))


@router.post("/held/dismiss")
def dismiss(console: InjectedContext, site_id: int) -> Response:
    count = dismiss_hold(console.catalog, console.load_site(site_id))
    notice = f"Dismissed {pluralize(count, 'held change')}. The index stays as it was."
    return console.redirect(f"sites/{site_id}", notice if count else _NOTHING_HELD)
