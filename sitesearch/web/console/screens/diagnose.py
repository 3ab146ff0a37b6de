"""The screens that say why a page is or is not indexed, and that index it now."""

from fastapi import Response

from sitesearch.admin.diagnosis import diagnose_page
from sitesearch.admin.pages import index_page, locate_page
from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.urls import pages, pending
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import IndexQuery, Term
from sitesearch.model.document import page_id
from sitesearch.model.errors import SitesearchError
from sitesearch.model.verdict import Reason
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
    collection = site.settings.collection
    with console.catalog.read() as connection:
        queue_entry = pings.find(connection, site.id, [url]).get(url)
        page = pages.find(connection, site.id, [url]).get(url)
        refusal = pending.refusal(connection, collection, page_id(url))
    if not (queue_entry and queue_entry.status):
        return console.redirect(f"sites/{site.id}/diagnose")
    # Only the index itself can say that a page is searchable.
    index_query = IndexQuery(clause=Term(Field.ID, page_id(url)), limit=1)
    searchable = (
        queue_entry.status == Reason.INDEXED
        and refusal is None
        and bool(console.service.searcher(collection).index.search(index_query).hits)
    )
    return console.render(
        "index_page", queue_entry=queue_entry, page=page, searchable=searchable, refusal=refusal
    )
