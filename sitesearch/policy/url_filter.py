"""The URL filter, which decides whether a URL may be fetched as a page."""

from typing import TYPE_CHECKING

from sitesearch.model import address
from sitesearch.model.site import Site
from sitesearch.model.verdict import Verdict
from sitesearch.policy.robots import Robots
from sitesearch.policy.rules import PathRules
from sitesearch.policy.scope import Scope

if TYPE_CHECKING:
    from sitesearch.policy.actions import ActionLinks


class UrlFilter:
    """Checks URLs against a site's scope, its path rules and its robots.txt."""

    def __init__(self, site: Site, scope: Scope, *, is_logged_in: bool = False) -> None:
        self.scope = scope
        self.rules = PathRules(site)
        self.robots: dict[str, Robots] = {}  # by origin, since each twin has its own
        self.actions: ActionLinks | None = None
        if is_logged_in:
            from sitesearch.policy import actions

            self.actions = actions.ActionLinks(site)

    def check_site(self, url: str, *, is_start: bool = False) -> Verdict | None:
        """Return the verdict if the scope or a path rule forbids the URL, or else None.

        A logged-in crawl is also forbidden the URLs that act, except for the site's start URL.
        """
        verdict = self.scope.check(url) or self.rules.before_fetch(url, is_start=is_start)
        if verdict or not self.actions or url in self.scope.starts:
            return verdict
        return self.actions.check(url)

    def check_robots(self, url: str) -> Verdict | None:
        """Return the verdict if robots.txt forbids the URL, or else None.

        The result is also None while the origin's robots.txt has not been read.
        """
        robots = self.robots.get(address.split(url)[0])
        return robots.check(url) if robots else None
