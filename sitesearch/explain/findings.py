"""Findings: the faults of a site that its owner may want to mend."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.sites import seeds, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import staged_changes
from sitesearch.catalog.urls.inventory import InventoryRow
from sitesearch.model.verdict import Reason
from sitesearch.policy import lint
from sitesearch.policy.robots import Robots
from sitesearch.policy.rules import PathRules


class FindingKind(StrEnum):
    """The kinds of finding, the most urgent first."""

    HELD = "held"
    BROKEN_LINK = "broken-link"
    FAILING = "failing"
    ROBOTS_MISTAKE = "robots-mistake"
    CONFLICTING_RULE = "conflicting-rule"
    UNUSED_RULE = "unused-rule"
    BAD_SEED_FILE = "bad-source"
    BAD_SITEMAP_ENTRY = "bad-sitemap-entry"
    IGNORED_CANONICAL = "ignored-canonical"
    TRAP = "trap"
    DROPPED_VALUE = "dropped-value"
    ORPHAN = "orphan"
    DUPLICATE = "duplicate"


HEADINGS = {
    FindingKind.HELD: "Changes that the guard holds",
    FindingKind.BROKEN_LINK: "Broken links",
    FindingKind.FAILING: "Pages that fail, and are kept for now",
    FindingKind.ROBOTS_MISTAKE: "Mistakes in robots.txt",
    FindingKind.CONFLICTING_RULE: "Rules that conflict",
    FindingKind.UNUSED_RULE: "Rules that match nothing",
    FindingKind.BAD_SEED_FILE: "Faults in sitemaps and feeds",
    FindingKind.BAD_SITEMAP_ENTRY: "Sitemap entries that are blocked or dead",
    FindingKind.IGNORED_CANONICAL: "Canonical links that were ignored",
    FindingKind.TRAP: "Traps",
    FindingKind.DROPPED_VALUE: "Values that were dropped",
    FindingKind.ORPHAN: "Orphans",
    FindingKind.DUPLICATE: "Duplicates",
}
_DEAD = (Reason.GONE, Reason.SOFT_404, Reason.FETCH_FAILED)
_BLOCKED = (
    Reason.FORBIDDEN,
    Reason.LOGIN_FORM,
    Reason.ROBOTS_TXT,
    Reason.PATH_RULE,
    Reason.NOINDEX,
)


class Finding(Struct, frozen=True):
    """One fault, at one URL."""

    kind: FindingKind
    url: str
    detail: str
    sources: Sequence[str] = ()  # the pages or the sitemap that lead to it


def findings(
    connection: Connection, site: StoredSite, inventory: Sequence[InventoryRow]
) -> list[Finding]:
    """List the site's findings, the most urgent kinds first. `inventory` has all its pages."""
    found = [
        *(
            Finding(FindingKind.HELD, held.url, held.evidence)
            for held in staged_changes.held(connection, site.id)
        ),
        *_in_seed_files(connection, site),
        *_in_rules(connection, site, [row.page.url for row in inventory]),
        *(finding for row in _with_referrers_of_redirects(inventory) for finding in _in_page(row)),
    ]
    if "links" in site.settings.sources and sites.revisions(connection, site.id).analysed:
        found += _orphans(site, inventory)
    order = list(FindingKind)
    return sorted(found, key=lambda finding: order.index(finding.kind))


def _with_referrers_of_redirects(inventory: Sequence[InventoryRow]) -> Iterable[InventoryRow]:
    """Add to each dead page's referrers those of the redirects that end at it."""
    by_url = {row.page.url: row for row in inventory}
    for row in inventory:
        end, passed = row, set()
        while end.page.reason is Reason.REDIRECT and end.page.url not in passed:
            passed.add(end.page.url)
            end = by_url.get(end.page.target, end)
        if passed and end.page.reason in _DEAD:
            referrers = tuple(dict.fromkeys(end.referrers + row.referrers))
            by_url[end.page.url] = replace(end, referrers=referrers)
    return by_url.values()


def _in_page(row: InventoryRow) -> Iterator[Finding]:
    page = row.page
    if page.reason in _DEAD and row.referrers:
        yield Finding(FindingKind.BROKEN_LINK, page.url, page.evidence, row.referrers)
    if page.reason in _DEAD + _BLOCKED and row.sitemap:
        yield Finding(FindingKind.BAD_SITEMAP_ENTRY, page.url, page.evidence, [row.sitemap])
    if page.eligible and page.failure:
        yield Finding(FindingKind.FAILING, page.url, page.failure)
    if page.canonical_fault:
        yield Finding(
            FindingKind.IGNORED_CANONICAL, page.url, f"{page.canonical} {page.canonical_fault}."
        )
    if page.reason is Reason.TRAP:
        yield Finding(FindingKind.TRAP, page.url, page.evidence, row.referrers)
    if page.reason is Reason.DUPLICATE:
        yield Finding(FindingKind.DUPLICATE, page.url, page.evidence)
    for problem in page.problems.splitlines():
        yield Finding(FindingKind.DROPPED_VALUE, page.url, problem)


def _in_seed_files(connection: Connection, site: StoredSite) -> Iterator[Finding]:
    for file in seeds.files_of(connection, site.id):
        if file.problem:
            yield Finding(FindingKind.BAD_SEED_FILE, file.url, file.problem)
        # A site that is one folder of its host shares the host's sitemap, and that is no fault.
        if file.off_site and (site.scope.folder == "/" or file.off_site == file.entries):
            detail = f"{file.off_site} of its {file.entries} entries are outside the site."
            yield Finding(FindingKind.BAD_SEED_FILE, file.url, detail)


def _in_rules(connection: Connection, site: StoredSite, urls: list[str]) -> Iterator[Finding]:
    scope, rules = site.scope, PathRules(site.settings)
    for mistake in lint.lint_robots(Robots(sites.robots(connection, site.id)), urls):
        yield Finding(FindingKind.ROBOTS_MISTAKE, f"{scope.origin}/robots.txt", mistake)
    for conflict in lint.conflicting_rules(rules, urls):
        yield Finding(FindingKind.CONFLICTING_RULE, scope.root, conflict)
    for unused in lint.unused_rules(rules, urls) if urls else ():
        yield Finding(FindingKind.UNUSED_RULE, scope.root, unused)


def _orphans(site: StoredSite, inventory: Sequence[InventoryRow]) -> Iterator[Finding]:
    """Find the indexed pages that nothing links to.

    A page also counts as linked if a link or the start URL leads to it through a redirect, a
    canonical link or a duplicate.
    """
    leads_to = {row.page.url: row.page.target for row in inventory}
    linked: set[str] = set()
    for url in (*site.scope.starts, *(row.page.url for row in inventory if row.referrers)):
        while url and url not in linked:
            linked.add(url)
            url = leads_to.get(url, "")
    for row in inventory:
        page = row.page
        if page.reason is Reason.INDEXED and not page.imported and page.url not in linked:
            sources = [row.sitemap] if row.sitemap else []
            yield Finding(
                FindingKind.ORPHAN, page.url, "It is indexed, but no page links to it.", sources
            )
