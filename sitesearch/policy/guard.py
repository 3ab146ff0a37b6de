"""The guard, which keeps an outage of a site from emptying the index.

It reviews a run's staged changes. If they look like an outage, it holds them until the owner
confirms them or a later crawl supersedes them.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct

from sitesearch.model.verdict import Reason
from sitesearch.policy.decider import Risk

# The guard holds the removals if they exceed both this number and this share of a site's pages.
MAX_REMOVED_PAGES, MAX_REMOVED_SHARE = 10, 0.25


class StagedChange(Struct, frozen=True, gc=False):
    """A risky change to one page, which is not applied until the guard has reviewed it."""

    url: str
    risk: Risk
    reason: Reason
    evidence: str
    target: str  # where the page redirects to, if it does
    soft_error_hash: str  # the hash of the page as it is now
    old_soft_error_hash: str  # the hash of the page as it was stored
    was_indexed: bool


class SiteHealth(Struct, frozen=True, kw_only=True):
    """What the rest of the run shows about whether the site is working."""

    indexed: int  # the number of the site's pages in the index
    intact_pages: int  # the number of eligible pages that the run fetched again and found intact
    start_failed: bool
    start_chain: Collection[str]  # the start page and its redirects; empty if it was not fetched
    whole_site: bool  # the run is a full crawl


class Hold(Struct, frozen=True):
    """The guard's decision not to apply the staged changes of some URLs."""

    cause: str  # a clause for the message to the owner
    urls: frozenset[str]


def review(changes: Sequence[StagedChange], health: SiteHealth) -> Hold | None:
    """Return which changes to hold and why, or None if all of them may be applied."""
    removed = [change for change in changes if change.risk is Risk.REMOVAL]
    replaced = _replaced_by_one_page(changes)
    lost = {change.url for change in (*removed, *replaced)}
    everything = frozenset(change.url for change in changes)
    if lost and health.start_failed:
        return Hold("the start page failed", everything)
    replacements = sum(change.risk is Risk.REPLACEMENT for change in changes)
    intact = health.intact_pages + replacements - len(replaced)
    start_lost = not lost.isdisjoint(health.start_chain)
    if replaced and (start_lost or len(replaced) > max(intact, 2)):
        return Hold(f"{len(replaced)} different pages now show one and the same text", everything)
    # Pages that have moved each redirect to a new URL of their own, and not all to one login page.
    moved = len({change.target.partition("?")[0] for change in removed} - {""})
    no_sign_of_health = health.whole_site and not health.start_chain and not intact
    if (start_lost or no_sign_of_health) and len(lost) > max(intact, 1, 2 * moved - 1):
        return Hold("all or most of the pages that were checked would go", everything)
    # While the site is working, the owner's own components may drop any share of its pages.
    lost_from_index = sum(
        c.was_indexed and c.reason is not Reason.DROPPED for c in (*removed, *replaced)
    )
    if lost_from_index > max(MAX_REMOVED_PAGES, MAX_REMOVED_SHARE * health.indexed):
        new_pages = {change.url for change in changes if change.risk is Risk.ARRIVAL}
        cause = f"{lost_from_index} of the site's {health.indexed} pages would go"
        return Hold(cause, frozenset(lost | new_pages))
    return None


def _replaced_by_one_page(changes: Sequence[StagedChange]) -> list[StagedChange]:
    """Return the replacements where pages that used to differ now show one and the same text."""
    by_hash: defaultdict[str, list[StagedChange]] = defaultdict(list)
    for change in changes:
        if change.risk is Risk.REPLACEMENT:
            by_hash[change.soft_error_hash].append(change)
    return [
        change
        for group in by_hash.values()
        if len({member.old_soft_error_hash for member in group}) > 1
        for change in group
    ]
