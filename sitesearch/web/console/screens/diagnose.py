"""The screens that say why a page is or is not indexed, and that index it now."""

from fastapi import Response

from sitesearch.admin.diagnosis import diagnose_page
from sitesearch.admin.pages import index_page, indexing_status, locate_page
from sitesearch.model.errors import SitesearchError
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import InjectedContext

router = site_router()


@router.get("/diagnose")
def diagnose(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    # Diagnosis fetches with the site's credentials, so a link from elsewhere only fills the form.
    if not console.param("url") or not console.is_same_origin:
        return console.render("diagnose", diagnosis=None)
    try:
        page = locate_page(console.catalog, site, console.param("url"))
        if page.site.id != site.id:
            return console.redirect(f"sites/{page.site.id}/diagnose", url=page.url)
        return console.render("diagnose", diagnosis=diagnose_page(page.url))
    except SitesearchError as error:
        return console.render("diagnose", 400, diagnosis=None, error=str(error))


@router.post("/index")
def request_indexing(console: InjectedContext, site_id: int) -> Response:
    page = index_page(console.catalog, console.load_site(site_id), console.field("url"))
    return console.redirect(f"sites/{page.site.id}/index", url=page.url)


@router.get("/index")
def show_indexing_progress(console: InjectedContext, site_id: int) -> Response:
    site, url = console.load_site(site_id), console.param("url")
    index = console.service.open_searcher(site.settings.collection).index
    if not (status := indexing_status(console.catalog, index, site, url)):
        return console.redirect(f"sites/{site.id}/diagnose")
    return console.render("index_page", request=status)
