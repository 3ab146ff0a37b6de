"""The guard: whether what a run would take from the index looks like an outage."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct

from sitesearch.model.verdict import Reason
from sitesearch.policy.decider import Risk

MOST_PAGES, MOST_SHARE = 10, 0.25


class StagedChange(Struct, frozen=True, gc=False):
    """A change that waits for the guard."""

    url: str
    risk: Risk
    reason: Reason
    evidence: str
    target: str  # of a redirect
    soft_error_hash: str  # of the page as it now reads
    old_soft_error_hash: str
    was_indexed: bool


class SiteHealth(Struct, frozen=True, kw_only=True):
    """What the rest of the run saw."""

    indexed: int  # the site's pages in the index
    survivors: int  # the pages that were there before, and still read as themselves
    start_failed: bool
    start_chain: Collection[str]  # the start page and its redirects; empty if it was not fetched
    whole_site: bool


class Hold(Struct, frozen=True):
    cause: str
    urls: frozenset[str]


def review(proposals: Sequence[StagedChange], health: SiteHealth) -> Hold | None:
    """What to hold back and why, or None when every proposal may be carried out."""
    removed = [proposal for proposal in proposals if proposal.risk is Risk.REMOVAL]
    replaced = _replaced_by_one_page(proposals)
    lost = {proposal.url for proposal in (*removed, *replaced)}
    everything = frozenset(proposal.url for proposal in proposals)
    if lost and health.start_failed:
        return Hold("the start page failed", everything)
    altered = sum(proposal.risk is Risk.REPLACEMENT for proposal in proposals)
    survivors = health.survivors + altered - len(replaced)
    start_lost = not lost.isdisjoint(health.start_chain)
    if replaced and (start_lost or len(replaced) > max(survivors, 2)):
        return Hold(f"{len(replaced)} different pages now show one and the same text", everything)
    # Pages that have moved lead each to its own new address, and not all to one login page.
    moved = len({proposal.target.partition("?")[0] for proposal in removed} - {""})
    unwitnessed = health.whole_site and not health.start_chain and not survivors
    if (start_lost or unwitnessed) and len(lost) > max(survivors, 1, 2 * moved - 1):
        return Hold("all or most of the pages that were checked would go", everything)
    # While the site is well, the owner's own components may drop any share of its pages.
    visible = sum(p.was_indexed and p.reason is not Reason.DROPPED for p in (*removed, *replaced))
    if visible > max(MOST_PAGES, MOST_SHARE * health.indexed):
        arrivals = {proposal.url for proposal in proposals if proposal.risk is Risk.ARRIVAL}
        cause = f"{visible} of the site's {health.indexed} pages would go"
        return Hold(cause, frozenset(lost | arrivals))
    return None


def _replaced_by_one_page(proposals: Sequence[StagedChange]) -> list[StagedChange]:
    alike: defaultdict[str, list[StagedChange]] = defaultdict(list)
    for proposal in proposals:
        if proposal.risk is Risk.REPLACEMENT:
            alike[proposal.soft_error_hash].append(proposal)
    return [
        proposal
        for group in alike.values()
        if len({member.old_soft_error_hash for member in group}) > 1
        for proposal in group
    ]
