"""Trying a robots.txt on a site's pages, and drafting one from its path rules."""

from collections.abc import Sequence

from msgspec import Struct

from sitesearch.admin.pages import absolute_url
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.explain.preview import Preview, preview_robots
from sitesearch.model import address
from sitesearch.policy.robots import Line, Robots
from sitesearch.policy.robots_generator import generate_robots

MAX_TESTED_URLS = 100


class UrlTest(Struct, frozen=True):
    """What the tested robots.txt says of one address."""

    address: str  # as the owner entered it
    allowed: bool | None  # None for an address on another host, over which the file has no say
    line: Line | None  # the line that allows or blocks it, if any matches


class RobotsTest(Struct, frozen=True):
    """What a robots.txt would do to the site's known pages, and to some further addresses."""

    preview: Preview
    urls: list[UrlTest]


def stored_robots(catalog: Catalog, site: StoredSite) -> str:
    """The site's robots.txt as the last crawl read it, or "" if it found none."""
    with catalog.read() as connection:
        return sites.robots(connection, site.id)


def draft_robots(site: StoredSite, text: str) -> str:
    """Add a group for this crawler to a robots.txt, which says what the path rules say."""
    return generate_robots(site.settings, site.scope, text.replace("\r\n", "\n"))


def try_robots(
    catalog: Catalog, site: StoredSite, text: str, addresses: Sequence[str]
) -> RobotsTest:
    """Try a robots.txt, also on the first MAX_TESTED_URLS `addresses`. Nothing is stored."""
    robots = Robots(text, site.settings.robots_agent)
    with catalog.read() as connection:
        preview = preview_robots(connection, site, robots)
    tests = [_test_url(site, robots, each) for each in addresses[:MAX_TESTED_URLS]]
    return RobotsTest(preview, tests)


def _test_url(site: StoredSite, robots: Robots, entered: str) -> UrlTest:
    url = address.as_given(absolute_url(site, entered))
    if not (url and site.scope.on_host(url)):
        return UrlTest(entered, None, None)
    line = robots.deciding_line(url)
    return UrlTest(entered, not (line and line.directive == "disallow"), line)
