"""Previews of what other path rules, or another robots.txt, would do to a site's stored pages."""

from collections.abc import Iterator

from msgspec import Struct

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages
from sitesearch.catalog.urls.pages import UrlVerdict
from sitesearch.model.verdict import Reason
from sitesearch.policy import lint
from sitesearch.policy.robots import Robots
from sitesearch.policy.rules import PathRules


class Change(Struct, frozen=True, gc=False):
    """A URL that would be added to the index or removed from it."""

    url: str
    evidence: str  # why it would be removed, or why it has been kept out until now


class Preview(Struct, frozen=True):
    """The effects of a change of rules.

    `added` holds the URLs that would be fetched again. Their links may lead to more pages, which
    the catalog cannot foresee.
    """

    added: list[Change]
    removed: list[Change]
    warnings: list[str]


def preview_rules(connection: Connection, site: StoredSite) -> Preview:
    """Preview the path rules in `site.settings`, which need not have been saved."""
    rules, rows = PathRules(site.settings), pages.crawl_verdicts(connection, site.id)
    robots = Robots(sites.robots(connection, site.id), site.settings.robots_agent)
    urls = [row.url for row in rows]
    warnings = [
        *lint.conflicting_rules(rules, urls),
        *(lint.unused_rules(rules, urls) if urls else ()),
    ]
    if refusal := rules.before_fetch(site.scope.starts[0], is_start=True):
        warnings.insert(0, f"The start page could not be fetched. {refusal.evidence}")
    return _compare(rows, rules, robots, Reason.PATH_RULE, warnings)


def preview_robots(connection: Connection, site: StoredSite, robots: Robots) -> Preview:
    """Preview the effect of this robots.txt on the site."""
    rows = pages.crawl_verdicts(connection, site.id)
    warnings = list(lint.lint_robots(robots, (row.url for row in rows)))
    return _compare(rows, PathRules(site.settings), robots, Reason.ROBOTS_TXT, warnings)


def _compare(
    rows: list[UrlVerdict], rules: PathRules, robots: Robots, tried: Reason, warnings: list[str]
) -> Preview:
    def added() -> Iterator[Change]:
        for row in rows:
            if row.reason is tried and not (rules.before_index(row.url) or robots.check(row.url)):
                yield Change(row.url, f"Until now: {row.evidence}")

    def removed() -> Iterator[Change]:
        judge = rules.before_index if tried is Reason.PATH_RULE else robots.check
        for row in rows:
            if row.reason is Reason.INDEXED and (verdict := judge(row.url)):
                yield Change(row.url, verdict.evidence)

    return Preview(list(added()), list(removed()), warnings)
