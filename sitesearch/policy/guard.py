"""The guard, which keeps an outage of a site from emptying the index.

It reviews a run's staged changes, and holds those that look like an outage. docs/failures.md gives
its rules.
"""

from collections import defaultdict
from collections.abc import Container, Sequence

from msgspec import Struct

from sitesearch.model.fetch import StartPage
from sitesearch.model.verdict import Reason
from sitesearch.policy.decider import Risk
from sitesearch.policy.responses import LIKE_ANY_ADDRESS
from sitesearch.policy.site_health import SampleCheck, is_another_page

# Removals are held if they exceed both this number and this share of a site's pages,
MAX_REMOVED_PAGES, MAX_REMOVED_SHARE = 10, 0.25
# or both of these, which protects a small site.
MAX_REMOVED_OF_SMALL_SITE, MOST_OF_SITE = 4, 0.75
WINDOW = 86400.0  # the removals of this many seconds count together
_MIN_LINKS_OF_HUB = 5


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
    status: int = 0  # of the response, or 0 if there was none
    awaits_owner: bool = False  # an earlier run has held the page while the start page was well

    @property
    def is_withdrawal(self) -> bool:
        """Whether the site has made the page private, or tells crawlers to leave it out."""
        return self.reason in (Reason.FORBIDDEN, Reason.NOINDEX, Reason.ROBOTS_TXT)


class SiteHealth(Struct, frozen=True, kw_only=True):
    """What the rest of the run shows about whether the site is working."""

    indexed: int  # the number of the site's crawled pages in the index
    intact_pages: int  # the number of eligible pages that the run fetched again and found intact
    start_failed: bool = False
    start: StartPage | None = None  # as it is now; None if it failed, or the site has none
    usual_start: StartPage | None = None
    sample: SampleCheck = SampleCheck()
    whole_site: bool = True  # the run is a full crawl


class Hold(Struct, frozen=True):
    """The guard's decision not to apply the staged changes of some URLs."""

    cause: str  # a clause for the message to the owner
    urls: frozenset[str]
    # The whole site seems to be away. A later run that finds it well judges these pages afresh.
    is_outage: bool = False


def review(
    changes: Sequence[StagedChange],
    health: SiteHealth,
    held: Sequence[StagedChange] = (),
    applied: Sequence[StagedChange] = (),
    requested: Container[str] = (),
) -> Hold | None:
    """Return which of a run's changes to hold and why, or None if all of them may be applied.

    `held` are the site's other changes that await its owner, and `applied` those that were applied
    within WINDOW. They count too, or small runs would empty the index one page at a time.
    `requested` are the URLs that the owner has named, which only an outage holds.
    """
    judged = [change for change in changes if change.url not in requested]
    if cause := _outage(changes, health, by_owner=not judged):
        return Hold(cause, frozenset(change.url for change in changes), is_outage=True)
    size = health.indexed + sum(change.was_indexed for change in _losses(applied))
    losses = _unexplained(_losses([*judged, *held, *applied]), health, size)
    lost_urls = {change.url for change in losses}
    ours = [change for change in judged if change.url in lost_urls]
    # The text that a site gives for any address may be the notice of an outage.
    like_any = sum(change.evidence.startswith(LIKE_ANY_ADDRESS.evidence) for change in ours)
    replaced = len(_replaced_by_one_page(judged)) + like_any
    if replaced > max(_intact(judged, health), 2):
        cause = f"{replaced} different pages now show one and the same text"
    elif ours and _are_too_many(losses, size):
        count = sum(change.was_indexed for change in losses)
        cause = f"{count} of the site's {size} pages would go" + " within a day" * bool(applied)
    else:
        ours = [change for change in ours if change.awaits_owner]
        cause = "these pages were held before, and have not come back"
    arrivals = [change for change in judged if change.risk is Risk.ARRIVAL]
    return Hold(cause, frozenset(change.url for change in ours + arrivals)) if ours else None


def _outage(changes: Sequence[StagedChange], health: SiteHealth, *, by_owner: bool) -> str:
    """Say why the whole site seems to be away, or return "" if it does not."""
    start, usual = health.start, health.usual_start
    if health.start_failed:
        return "the start page failed" if any(c.risk is not Risk.ARRIVAL for c in changes) else ""
    lost, intact = {change.url for change in _losses(changes)}, _intact(changes, health)
    if health.sample.is_away:
        return "the site's other pages now all give one and the same answer"
    if start is None:
        is_away = health.whole_site and not intact and len(lost) > 1
        return "all of the pages that were checked would go" if is_away else ""
    if usual is None:
        return ""
    if is_another_page(start, usual) and not health.sample.is_well:
        was_hub = len(usual.links) >= max(_MIN_LINKS_OF_HUB, 2 * len(start.links))
        if lost or (was_hub and not by_owner):
            title = f', "{start.title}"' if start.title else ""
            return f"the start page now reads as another page{title}"
    others = [change for change in changes if change.url not in (start.url, usual.url)]
    if start.soft_error_hash != usual.soft_error_hash and any(
        change.risk is Risk.REPLACEMENT
        and change.soft_error_hash == start.soft_error_hash
        and change.old_soft_error_hash != usual.soft_error_hash
        for change in others
    ):
        return "the start page and others now show one and the same text"
    # Pages that have moved each redirect to a new URL of their own, and not all to one login page.
    targets = {change.target.partition("?")[0] for change in others}
    is_behind_login = start.url != usual.url and start.url.partition("?")[0] in targets
    is_removed = start.url == usual.url and start.url in lost
    is_withdrawn = is_behind_login or is_removed or (start.noindex and not usual.noindex)
    # The owner may mean that for the start page, if the run found it so and most others intact.
    is_meant = usual.url in lost and len(lost) <= max(intact, 1, 2 * len(targets - {""}))
    return "the start page would go too" if is_withdrawn and lost and not is_meant else ""


def _losses(changes: Sequence[StagedChange]) -> list[StagedChange]:
    """Return the changes that take a page's content out of the index."""
    removals = [change for change in changes if change.risk is Risk.REMOVAL]
    return removals + _replaced_by_one_page(changes)


def _unexplained(losses: list[StagedChange], health: SiteHealth, size: int) -> list[StagedChange]:
    """Leave out the losses that the site's owner, or a user's component, must have meant."""
    is_well = health.start is not None or health.intact_pages > 0 or health.sample.is_well
    # A firewall that turns against the crawler also answers 403, but then to nearly everything.
    refused = sum(change.status == 403 and change.was_indexed for change in losses)
    is_blocked = refused > MOST_OF_SITE * size
    return [
        change
        for change in losses
        if change.reason is not Reason.DROPPED
        and not (is_well and change.is_withdrawal and not (is_blocked and change.status == 403))
    ]


def _are_too_many(losses: Sequence[StagedChange], size: int) -> bool:
    indexed = [change for change in losses if change.was_indexed]
    if len(indexed) > max(MAX_REMOVED_PAGES, MAX_REMOVED_SHARE * size):
        return True
    # A small site may move as a whole, with each page redirecting to an address of its own.
    moved = len({change.target.partition("?")[0] for change in indexed} - {""})
    vanished = len(indexed) - (moved if moved > 1 else 0)
    return vanished > max(MAX_REMOVED_OF_SMALL_SITE, MOST_OF_SITE * size)


def _intact(changes: Sequence[StagedChange], health: SiteHealth) -> int:
    """Count the pages that the run found to be well, with their old text or a new one."""
    replacements = sum(change.risk is Risk.REPLACEMENT for change in changes)
    return health.intact_pages + replacements - len(_replaced_by_one_page(changes))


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
