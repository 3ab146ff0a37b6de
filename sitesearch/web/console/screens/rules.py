"""Path rules with their preview, and the robots.txt tester."""

from fastapi import Response
from msgspec import Struct

from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.explain.preview import preview_robots, preview_rules
from sitesearch.jobs.scheduling.control import request_crawl, stop_crawl
from sitesearch.model import address
from sitesearch.policy.robots import Line, Robots
from sitesearch.policy.robots_generator import generate_robots
from sitesearch.web.console import site_form
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import AtDesk, Desk
from sitesearch.web.console.screens.diagnose import page_of

router = site_router()

MAX_TRIED = 100


class Trial(Struct, frozen=True):
    typed: str
    on_host: bool
    line: Line | None  # that decides


@router.get("/rules")
def edit_rules(desk: AtDesk, site_id: int) -> Response:
    filled = site_form.as_stored("rules", desk.site(site_id))
    return desk.show("rules", group=site_form.groups("rules")[0], filled=filled, preview=None)


@router.post("/rules")
def try_or_save_rules(desk: AtDesk, site_id: int) -> Response:
    site = desk.site(site_id)
    filled, preview = site_form.as_typed("rules", site, desk), None
    if not filled.errors and desk.typed("then") == "save":
        site_form.save(desk, filled.site)
        if not site.scheduled:
            return desk.go(f"sites/{site.id}/rules", "Saved the rules for the site's first crawl.")
        # A crawl that is under way would go on fetching by the old rules.
        stop_crawl(desk.catalog, site.id)
        request_crawl(desk.catalog, site.id)
        return desk.go(f"sites/{site.id}", "Saved the rules. This crawl applies them.")
    if not filled.errors:
        with desk.catalog.read() as connection:
            preview = preview_rules(connection, filled.site)
    status = 400 if filled.errors else 200
    return desk.show(
        "rules", status, group=site_form.groups("rules")[0], filled=filled, preview=preview
    )


@router.get("/robots")
def show_robots(desk: AtDesk, site_id: int) -> Response:
    site = desk.site(site_id)
    text = _stored_robots(desk, site)
    return desk.show("robots", text=text, drafted=False, preview=None, trials=[])


@router.post("/robots")
def try_robots(desk: AtDesk, site_id: int) -> Response:
    site, drafted = desk.site(site_id), desk.typed("then") == "draft"
    # As it was typed, since the numbers of its lines matter.
    text = str(desk.form.get("text", ""))
    if drafted:
        text = generate_robots(site.settings, site.scope, text.replace("\r\n", "\n"))
    robots = Robots(text, site.settings.robots_agent)
    with desk.catalog.read() as connection:
        preview = preview_robots(connection, site, robots)
    typed = [line.strip() for line in desk.typed("urls").split("\n") if line.strip()]
    trials = [_trial(site, robots, line) for line in typed[:MAX_TRIED]]
    return desk.show("robots", text=text, drafted=drafted, preview=preview, trials=trials)


def _stored_robots(desk: Desk, site: StoredSite) -> str:
    with desk.catalog.read() as connection:
        return sites.robots(connection, site.id)


def _trial(site: StoredSite, robots: Robots, typed: str) -> Trial:
    url = address.as_given(page_of(site, typed))
    if url and site.scope.on_host(url):
        return Trial(typed, True, robots.deciding_line(url))
    return Trial(typed, False, None)
