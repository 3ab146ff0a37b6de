"""The screen that lists a collection's sites, adds one and recrawls them all."""

from fastapi import Response

from sitesearch.admin.crawls import request_collection_crawl
from sitesearch.admin.site_states import site_states
from sitesearch.admin.sites import add_site
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites.sites import StoredSite, in_collection
from sitesearch.embeddings.progress import embedding_progress
from sitesearch.model.errors import ConfigError
from sitesearch.model.wording import pluralize
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.context import ConsoleContext, InjectedContext
from sitesearch.web.console.pagination import paginate

router = collection_router()


@router.get("")
def list_sites(console: InjectedContext, name: str) -> Response:
    return _render_list(console, name)


@router.post("")
def add(console: InjectedContext, name: str) -> Response:
    console.load_collection(name)
    crawl = console.field("then") != "settings"
    try:
        site = add_site(console.catalog, console.field("url"), name, crawl=crawl)
    except ConfigError as error:
        return _render_list(console, name, str(error))
    if crawl:
        return console.redirect(f"sites/{site.id}")
    notice = "Added. It waits until you start its crawl."
    return console.redirect(f"sites/{site.id}/settings", notice)


@router.post("/crawl")
def crawl_all(console: InjectedContext, name: str) -> Response:
    count = request_collection_crawl(console.catalog, console.load_collection(name).name)
    return console.redirect(f"collections/{name}", f"Queued {pluralize(count, 'crawl')}.")


def filtered_sites(console: ConsoleContext, name: str) -> list[StoredSite]:
    """The collection's sites whose addresses contain the text in the screen's filter box."""
    sites = in_collection(console.catalog, console.load_collection(name).name)
    text = console.param("q").lower()
    return [site for site in sites if text in site.settings.url.lower()]


def _render_list(console: ConsoleContext, name: str, error: str = "") -> Response:
    sites, status = filtered_sites(console, name), 400 if error else 200
    if not sites and not console.param("q"):
        return console.render("welcome", status, error=error)
    found = site_states(console.catalog, sites)
    states = {state.site.id: state.crawl for state in found}
    held = {state.site.id: state.held for state in found}
    troubled = [state for state in found if state.is_troubled]
    listed = troubled if console.param("troubled") else found
    page = paginate(console, [state.site for state in listed], 25)
    with console.catalog.read() as connection:
        indexed = totals.indexed_by_site(connection, [site.id for site in page.rows])
    return console.render(
        "sites",
        status,
        list_page=page,
        crawl_states=states,
        indexed=indexed,
        held=held,
        troubled=len(troubled),
        meaning=embedding_progress(console.catalog, name),
        query_problem=console.service.query_model.problem,
        busy=any(states[site.id].state != "idle" for site in page.rows),
        error=error,
    )
