"""Editing a site's settings, and removing it."""

from fastapi import Response

from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites import registry
from sitesearch.jobs.scheduling.control import request_crawl
from sitesearch.model.errors import ConfigError
from sitesearch.web.console import site_form
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import AtDesk, Desk

router = site_router()


@router.get("/settings")
def edit(desk: AtDesk, site_id: int) -> Response:
    filled = site_form.as_stored("settings", desk.site(site_id))
    return desk.show("settings", groups=site_form.groups("settings"), filled=filled)


@router.post("/settings")
def save(desk: AtDesk, site_id: int) -> Response:
    site = desk.site(site_id)
    filled = site_form.as_typed("settings", site, desk)
    if filled.errors:
        return desk.show("settings", 400, groups=site_form.groups("settings"), filled=filled)
    site_form.save(desk, filled.site)
    old, new = site.settings.collection, filled.site.settings.collection
    problem = desk.deliver(new, old) if new != old else ""
    if desk.typed("then") == "crawl":
        request_crawl(desk.catalog, site.id)
        return desk.go(f"sites/{site.id}", f"Saved the settings. {problem}")
    notice = f"Saved the settings. The next crawl uses them. {problem}"
    return desk.go(f"sites/{site.id}/settings", notice)


@router.get("/remove")
def ask_before_removing(desk: AtDesk, site_id: int) -> Response:
    return _question(desk, desk.site(site_id).id)


@router.post("/remove")
def remove(desk: AtDesk, site_id: int) -> Response:
    site = desk.site(site_id)
    try:
        registry.remove(desk.catalog, site)
    except ConfigError as error:
        return _question(desk, site.id, str(error))
    name = site.settings.collection
    return desk.go(f"collections/{name}", f"Removed {site.scope.root}. {desk.deliver(name)}")


def _question(desk: Desk, site_id: int, error: str = "") -> Response:
    with desk.catalog.read() as connection:
        indexed = totals.indexed_by_site(connection, [site_id])[site_id]
    return desk.show("remove_site", 409 if error else 200, indexed=indexed, error=error)
