"""What an owner would want to mend on a site."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

import sqlalchemy as sa
from msgspec import Struct
from msgspec.structs import replace

from sitesearch.catalog import listings, proposals, sites
from sitesearch.catalog.inventory import Item
from sitesearch.catalog.sites import StoredSite
from sitesearch.model.verdict import Reason
from sitesearch.policy import mistakes
from sitesearch.policy.robots import Robots
from sitesearch.policy.rules import PathRules


class Kind(StrEnum):
    HELD = "held"
    BROKEN_LINK = "broken-link"
    FAILING = "failing"
    ROBOTS_MISTAKE = "robots-mistake"
    CONFLICTING_RULE = "conflicting-rule"
    UNUSED_RULE = "unused-rule"
    BAD_SOURCE = "bad-source"
    BAD_SITEMAP_ENTRY = "bad-sitemap-entry"
    IGNORED_CANONICAL = "ignored-canonical"
    TRAP = "trap"
    DROPPED_VALUE = "dropped-value"
    ORPHAN = "orphan"
    DUPLICATE = "duplicate"


HEADINGS = {
    Kind.HELD: "Changes that the guard holds",
    Kind.BROKEN_LINK: "Broken links",
    Kind.FAILING: "Pages that fail, and are kept for now",
    Kind.ROBOTS_MISTAKE: "Mistakes in robots.txt",
    Kind.CONFLICTING_RULE: "Rules that conflict",
    Kind.UNUSED_RULE: "Rules that match nothing",
    Kind.BAD_SOURCE: "Faults in sitemaps and feeds",
    Kind.BAD_SITEMAP_ENTRY: "Sitemap entries that are blocked or dead",
    Kind.IGNORED_CANONICAL: "Canonical links that were ignored",
    Kind.TRAP: "Traps",
    Kind.DROPPED_VALUE: "Values that were dropped",
    Kind.ORPHAN: "Orphans",
    Kind.DUPLICATE: "Duplicates",
}
_DEAD = (Reason.GONE, Reason.FETCH_FAILED)
_BLOCKED = (Reason.FORBIDDEN, Reason.ROBOTS_TXT, Reason.PATH_RULE, Reason.NOINDEX)


class Finding(Struct, frozen=True):
    kind: Kind
    url: str
    detail: str
    sources: Sequence[str] = ()  # the pages or the sitemap that lead to it


def findings(connection: sa.Connection, site: StoredSite, items: Sequence[Item]) -> list[Finding]:
    """The most pressing kinds first. `items` are all of the site's pages."""
    found = [
        *(
            Finding(Kind.HELD, held.url, held.evidence)
            for held in proposals.held(connection, site.id)
        ),
        *_in_sources(connection, site),
        *_in_rules(connection, site, [item.page.url for item in items]),
        *(finding for item in _past_redirects(items) for finding in _in_page(item)),
    ]
    if "links" in site.settings.sources and sites.revisions(connection, site.id).surveyed:
        found += _orphans(site, items)
    order = list(Kind)
    return sorted(found, key=lambda finding: order.index(finding.kind))


def _past_redirects(items: Sequence[Item]) -> Iterable[Item]:
    """A link to a redirect that ends at a dead page is a link to that page."""
    by_url = {item.page.url: item for item in items}
    for item in items:
        end, passed = item, set()
        while end.page.reason is Reason.REDIRECT and end.page.url not in passed:
            passed.add(end.page.url)
            end = by_url.get(end.page.target, end)
        if passed and end.page.reason in _DEAD:
            referrers = tuple(dict.fromkeys(end.referrers + item.referrers))
            by_url[end.page.url] = replace(end, referrers=referrers)
    return by_url.values()


def _in_page(item: Item) -> Iterator[Finding]:
    page = item.page
    if page.reason in _DEAD and item.referrers:
        yield Finding(Kind.BROKEN_LINK, page.url, page.evidence, item.referrers)
    if page.reason in _DEAD + _BLOCKED and item.sitemap:
        yield Finding(Kind.BAD_SITEMAP_ENTRY, page.url, page.evidence, [item.sitemap])
    if page.eligible and page.failure:
        yield Finding(Kind.FAILING, page.url, page.failure)
    if page.canonical_fault:
        yield Finding(Kind.IGNORED_CANONICAL, page.url, f"{page.canonical} {page.canonical_fault}.")
    if page.reason is Reason.TRAP:
        yield Finding(Kind.TRAP, page.url, page.evidence, item.referrers)
    if page.reason is Reason.DUPLICATE:
        yield Finding(Kind.DUPLICATE, page.url, page.evidence)
    for problem in page.problems.splitlines():
        yield Finding(Kind.DROPPED_VALUE, page.url, problem)


def _in_sources(connection: sa.Connection, site: StoredSite) -> Iterator[Finding]:
    for source in listings.sources_of(connection, site.id):
        if source.problem:
            yield Finding(Kind.BAD_SOURCE, source.url, source.problem)
        # A site that is one folder of its host shares the host's sitemap, and that is no fault.
        if source.off_site and (site.scope.folder == "/" or source.off_site == source.entries):
            detail = f"{source.off_site} of its {source.entries} entries are outside the site."
            yield Finding(Kind.BAD_SOURCE, source.url, detail)


def _in_rules(connection: sa.Connection, site: StoredSite, urls: list[str]) -> Iterator[Finding]:
    scope, rules = site.scope, PathRules(site.settings)
    for mistake in mistakes.robots_mistakes(Robots(sites.robots(connection, site.id)), urls):
        yield Finding(Kind.ROBOTS_MISTAKE, f"{scope.origin}/robots.txt", mistake)
    for conflict in mistakes.conflicting_rules(rules, urls):
        yield Finding(Kind.CONFLICTING_RULE, scope.root, conflict)
    for unused in mistakes.unused_rules(rules, urls) if urls else ():
        yield Finding(Kind.UNUSED_RULE, scope.root, unused)


def _orphans(site: StoredSite, items: Sequence[Item]) -> Iterator[Finding]:
    """A page is linked also when a link or the start URL leads to it by a redirect or a fold."""
    leads_to = {item.page.url: item.page.target for item in items}
    linked: set[str] = set()
    for url in (*site.scope.starts, *(item.page.url for item in items if item.referrers)):
        while url and url not in linked:
            linked.add(url)
            url = leads_to.get(url, "")
    for item in items:
        page = item.page
        if page.reason is Reason.INDEXED and not page.imported and page.url not in linked:
            sources = [item.sitemap] if item.sitemap else []
            yield Finding(Kind.ORPHAN, page.url, "It is indexed, but no page links to it.", sources)
