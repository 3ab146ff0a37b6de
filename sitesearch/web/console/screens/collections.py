"""The screens that list the collections, create one and delete one."""

from fastapi import Response

from sitesearch.admin.collections import check_deletion, create_collection, delete_collection
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites import collections
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.web.console.access import owner_router
from sitesearch.web.console.context import ConsoleContext, InjectedContext
from sitesearch.web.console.pagination import paginate

router = owner_router()


@router.get("/")
def home(console: InjectedContext) -> Response:
    """Go to the only collection that has sites, or to the list if several have."""
    with console.catalog.read() as connection:
        in_use = list(totals.sites_by_collection(connection)) or [DEFAULT_COLLECTION]
    return console.redirect(f"collections/{in_use[0]}" if len(in_use) == 1 else "collections")


@router.get("/collections")
def list_collections(console: InjectedContext) -> Response:
    return _render_list(console)


@router.post("/collections")
def create(console: InjectedContext) -> Response:
    try:
        name = create_collection(console.catalog, console.field("name")).name
    except ConfigError as error:
        return _render_list(console, str(error))
    return console.redirect(f"collections/{name}", f"Created the collection {name}.")


@router.get("/collections/{name}/delete")
def ask_before_deleting(console: InjectedContext, name: str) -> Response:
    return _render_deletion(console, console.load_collection(name).name)


@router.post("/collections/{name}/delete")
def delete(console: InjectedContext, name: str) -> Response:
    console.load_collection(name)
    if console.field("name").lower() != name:
        return _render_deletion(console, name, f"Nothing was deleted. Type {name} to confirm.")
    try:
        delete_collection(console.catalog, name)
    except ConfigError as error:
        return console.render("delete_collection", 409, contents=None, obstacle=str(error))
    console.service.forget_deleted_collections()
    again = " It starts again, empty and with new keys." if name == DEFAULT_COLLECTION else ""
    return console.redirect("collections", f"Deleted the collection {name}.{again}")


def _render_deletion(console: ConsoleContext, name: str, error: str = "") -> Response:
    try:
        contents = check_deletion(console.catalog, name)
    except ConfigError as obstacle:
        return console.render("delete_collection", 409, contents=None, obstacle=str(obstacle))
    return console.render(
        "delete_collection", 400 if error else 200, contents=contents, error=error
    )


def _render_list(console: ConsoleContext, error: str = "") -> Response:
    collections.ensure(console.catalog, DEFAULT_COLLECTION)
    with console.catalog.read() as connection:
        counts = totals.sites_by_collection(connection)
    text = console.param("q").lower()
    page = paginate(console, [c for c in collections.list_all(console.catalog) if text in c.name])
    status = 400 if error else 200
    return console.render("collections", status, list_page=page, counts=counts, error=error)
