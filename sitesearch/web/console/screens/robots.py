"""The screen that tests a robots.txt on a site's pages, and generates one from its path rules."""

from fastapi import Response

from sitesearch.admin.robots import draft_robots, stored_robots, try_robots
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import InjectedContext

router = site_router()


@router.get("/robots")
def show_robots(console: InjectedContext, site_id: int) -> Response:
    text = stored_robots(console.catalog, console.load_site(site_id))
    return console.render("robots", text=text, drafted=False, preview=None, url_tests=[])


@router.post("/robots")
def test_or_draft_robots(console: InjectedContext, site_id: int) -> Response:
    site, drafted = console.load_site(site_id), console.field("then") == "draft"
    # The text is not stripped as other fields are, because its line numbers matter.
    text = str(console.form.get("text", ""))
    if drafted:
        text = draft_robots(site, text)
    entered = [line.strip() for line in console.field("urls").split("\n") if line.strip()]
    test = try_robots(console.catalog, site, text, entered)
    return console.render(
        "robots", text=text, drafted=drafted, preview=test.preview, url_tests=test.urls
    )
