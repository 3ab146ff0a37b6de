"""Previews of what other path rules, or another robots.txt, would do to a site's stored pages.

A preview takes the steps that follow a saved rule, but in memory: it removes the pages that the
rule excludes, and deduplicates the rest.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pages, rule_changes
from sitesearch.catalog.urls.pages import UrlVerdict
from sitesearch.model.verdict import Reason, Verdict
from sitesearch.policy import lint
from sitesearch.policy.deduplication import Deduplication
from sitesearch.policy.robots import Robots
from sitesearch.policy.rules import PathRules


class Change(Struct, frozen=True, gc=False):
    """A URL that a change of rules bears on."""

    url: str
    evidence: str  # why it would be removed, added or kept


class Preview(Struct, frozen=True):
    """The effects of a change of rules on what searches find.

    `added` holds the duplicates that would take the place of a removed page, and the URLs that
    would be fetched again. The catalog cannot foresee what those answer, or what they link to.
    """

    added: list[Change]
    removed: list[Change]
    kept: list[Change]  # this site would lose them, but another site of the collection has them
    warnings: list[str]


def preview_rules(
    connection: Connection, site: StoredSite, overlapping: Sequence[StoredSite]
) -> Preview:
    """Preview the path rules in `site.settings`, which need not have been saved.

    `overlapping` are the sites that lie within this one or around it.
    """
    rules, rows = PathRules(site.settings), pages.crawl_verdicts(connection, site.id)
    robots = Robots(sites.robots(connection, site.id), site.settings.robots_agent)
    urls = [row.url for row in rows]
    warnings = [
        *lint.conflicting_rules(rules, urls),
        *(lint.unused_rules(rules, urls) if urls else ()),
    ]
    if refusal := rules.before_fetch(site.scope.starts[0], is_start=True):
        warnings.insert(0, f"The start page could not be fetched. {refusal.evidence}")
    added, removed = _stored_changes(connection, site, rules.before_index)
    added += _readmitted(rows, Reason.PATH_RULE, rules, robots)
    elsewhere = _indexed_by_others(connection, site, overlapping, [*added, *removed])
    return Preview(
        added=[change for change in added if change.url not in elsewhere],
        removed=[change for change in removed if change.url not in elsewhere],
        kept=[
            Change(change.url, f"The site {root} has it too, and goes by its own rules.")
            for change in removed
            if (root := elsewhere.get(change.url))
        ],
        warnings=warnings,
    )


def preview_robots(connection: Connection, site: StoredSite, robots: Robots) -> Preview:
    """Preview the effect of this robots.txt on the site. It binds the host's other sites too."""
    rows = pages.crawl_verdicts(connection, site.id)
    added, removed = _stored_changes(connection, site, robots.check)
    added += _readmitted(rows, Reason.ROBOTS_TXT, PathRules(site.settings), robots)
    return Preview(added, removed, [], list(lint.lint_robots(robots, (row.url for row in rows))))


def _stored_changes(
    connection: Connection, site: StoredSite, check: Callable[[str], Verdict | None]
) -> tuple[list[Change], list[Change]]:
    """List the stored pages that would enter the index, and those that would leave it."""
    excluded = rule_changes.excluded_pages(connection, site.id, check)
    before = {page.url: page for page in pages.dedup_candidates(connection, site.id)}
    after = Deduplication(
        (
            replace(page, eligible=False, reason=excluded[url].reason) if url in excluded else page
            for url, page in before.items()
        ),
        access_rules(connection, site.id),
    )
    was_indexed = {url for url, page in before.items() if page.reason is Reason.INDEXED}
    is_indexed = {page.url for page in after.indexed_pages()}
    added = [
        Change(url, f"It takes the place of {before[url].target}.")
        for url in sorted(is_indexed - was_indexed)
    ]
    removed = [
        Change(url, (excluded.get(url) or after.verdict(url)).evidence)
        for url in sorted(was_indexed - is_indexed)
    ]
    return added, removed


def _readmitted(
    rows: Iterable[UrlVerdict], tried: Reason, rules: PathRules, robots: Robots
) -> list[Change]:
    """List the URLs that are out for the reason `tried`, and that nothing would forbid any more."""
    return [
        Change(row.url, f"It would be fetched, and its links followed. Until now: {row.evidence}")
        for row in rows
        if row.reason is tried and not (rules.before_index(row.url) or robots.check(row.url))
    ]


def _indexed_by_others(
    connection: Connection, site: StoredSite, others: Iterable[StoredSite], changes: list[Change]
) -> Mapping[str, str]:
    """Map each of these URLs that another site of the collection indexes to that site's root."""
    return {
        url: other.scope.root
        for other in others
        if other.settings.collection == site.settings.collection
        for url, page in pages.find(connection, other.id, (each.url for each in changes)).items()
        if page.reason is Reason.INDEXED
    }
