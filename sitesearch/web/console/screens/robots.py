"""The screen that tests a robots.txt on a site's pages, and generates one from its path rules."""

from fastapi import Response
from msgspec import Struct

from sitesearch.admin.pages import absolute_url
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.explain.preview import preview_robots
from sitesearch.model import address
from sitesearch.policy.robots import Line, Robots
from sitesearch.policy.robots_generator import generate_robots
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import InjectedContext

router = site_router()

MAX_TESTED_URLS = 100


class UrlTest(Struct, frozen=True):
    """What the tested robots.txt says of one address."""

    address: str  # as the owner entered it
    on_host: bool
    line: Line | None  # the line that allows or blocks it, if any matches


@router.get("/robots")
def show_robots(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    with console.catalog.read() as connection:
        text = sites.robots(connection, site.id)
    return console.render("robots", text=text, drafted=False, preview=None, url_tests=[])


@router.post("/robots")
def test_or_draft_robots(console: InjectedContext, site_id: int) -> Response:
    site, drafted = console.load_site(site_id), console.field("then") == "draft"
    # The text is not stripped as other fields are, because its line numbers matter.
    text = str(console.form.get("text", ""))
    if drafted:
        text = generate_robots(site.settings, site.scope, text.replace("\r\n", "\n"))
    robots = Robots(text, site.settings.robots_agent)
    with console.catalog.read() as connection:
        preview = preview_robots(connection, site, robots)
    entered = [line.strip() for line in console.field("urls").split("\n") if line.strip()]
    tests = [_test_url(site, robots, line) for line in entered[:MAX_TESTED_URLS]]
    return console.render("robots", text=text, drafted=drafted, preview=preview, url_tests=tests)


def _test_url(site: StoredSite, robots: Robots, entered: str) -> UrlTest:
    url = address.as_given(absolute_url(site, entered))
    if url and site.scope.on_host(url):
        return UrlTest(entered, True, robots.deciding_line(url))
    return UrlTest(entered, False, None)
