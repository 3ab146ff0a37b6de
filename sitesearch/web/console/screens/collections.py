"""The collections, and the list of each one's sites."""

from fastapi import Response
from msgspec.structs import replace

from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites import collections, registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.jobs.scheduling.control import crawl_states, request_crawl
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.web.console.access import owner_router
from sitesearch.web.console.context import AtDesk, Desk
from sitesearch.web.console.pagination import cut
from sitesearch.web.console.rendering import counted

router = owner_router()


@router.get("/")
def home(desk: AtDesk) -> Response:
    with desk.catalog.read() as connection:
        used = list(totals.sites_by_collection(connection)) or [DEFAULT_COLLECTION]
    return desk.go(f"collections/{used[0]}" if len(used) == 1 else "collections")


@router.get("/collections")
def list_collections(desk: AtDesk) -> Response:
    return _collections(desk)


@router.post("/collections")
def create_collection(desk: AtDesk) -> Response:
    name = "-".join(desk.typed("name").lower().split())
    try:
        if any(other.name == name for other in collections.listing(desk.catalog)):
            raise ConfigError(f"There is already a collection named {name}. Choose another name.")
        collections.ensure(desk.catalog, name)
    except ConfigError as error:
        return _collections(desk, str(error))
    return desk.go(f"collections/{name}", f"Created the collection {name}.")


@router.get("/collections/{name}")
def list_sites(desk: AtDesk, name: str) -> Response:
    return _sites(desk, name)


@router.post("/collections/{name}")
def add_site(desk: AtDesk, name: str) -> Response:
    desk.collection(name)
    try:
        site = registry.resolve(desk.catalog, desk.typed("url"))
        if site.id:
            raise ConfigError(
                f"{site.scope.root} is already a site of the collection {site.settings.collection}."
            )
    except ConfigError as error:
        return _sites(desk, name, str(error))
    # Asking for its first crawl is what puts it on the schedule.
    site = replace(site, settings=replace(site.settings, collection=name), scheduled=False)
    site = registry.save(desk.catalog, site)
    if desk.typed("then") == "settings":
        return desk.go(f"sites/{site.id}/settings", "Added. It waits until you start its crawl.")
    request_crawl(desk.catalog, site.id)
    return desk.go(f"sites/{site.id}")


@router.post("/collections/{name}/crawl")
def crawl_all(desk: AtDesk, name: str) -> Response:
    scheduled = (site for site in sites_of(desk, name) if site.scheduled)
    count = sum(request_crawl(desk.catalog, site.id) for site in scheduled)
    return desk.go(f"collections/{name}", f"Queued {counted(count, 'crawl')}.")


def sites_of(desk: Desk, name: str, containing: str = "") -> list[StoredSite]:
    desk.collection(name)
    found = sites.listing(desk.catalog, sites.sites.c.collection == name)
    return [site for site in found if containing.lower() in site.settings.url.lower()]


def _collections(desk: Desk, error: str = "") -> Response:
    collections.ensure(desk.catalog, DEFAULT_COLLECTION)
    with desk.catalog.read() as connection:
        counts = totals.sites_by_collection(connection)
    found = [c for c in collections.listing(desk.catalog) if desk.asked("q").lower() in c.name]
    status = 400 if error else 200
    return desk.show("collections", status, sheet=cut(desk, found), counts=counts, error=error)


def _sites(desk: Desk, name: str, error: str = "") -> Response:
    found, status = sites_of(desk, name, desk.asked("q")), 400 if error else 200
    if not found and not desk.asked("q"):
        return desk.show("welcome", status, error=error)
    standing = crawl_states(desk.catalog)
    with desk.catalog.read() as connection:
        held = totals.held_by_site(connection)
        found = [site for site in found if site.id in standing]
        troubled = [site for site in found if held[site.id] or standing[site.id].failures]
        sheet = cut(desk, troubled if desk.asked("troubled") else found, 25)
        indexed = totals.indexed_by_site(connection, [site.id for site in sheet.rows])
    return desk.show(
        "sites",
        status,
        sheet=sheet,
        standings=standing,
        indexed=indexed,
        held=held,
        troubled=len(troubled),
        busy=any(standing[site.id].state != "idle" for site in sheet.rows),
        error=error,
    )
