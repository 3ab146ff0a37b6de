"""Whether a site has withdrawn many pages, which the guard lets go without asking the owner."""

from collections import Counter
from collections.abc import Sequence

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.monitoring.alerts import Alert, AlertKind
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import applied_changes, pages
from sitesearch.model.verdict import Reason
from sitesearch.policy.guard import StagedChange

# The withdrawn pages are many if they exceed both this number and this share of the site's pages,
_LIMITS = (
    (10, 0.1),
    (4, 0.5),  # or both of these, on a small site.
)
_SAMPLE_SIZE = 100
_SHARE_BACK = 0.9
_HOW = {
    Reason.FORBIDDEN: "refused with 401 or 403",
    Reason.NOINDEX: "marked noindex",
    Reason.ROBOTS_TXT: "disallowed in robots.txt",
}


def withdrawal_alert(connection: Connection, site: StoredSite, now: float) -> Alert | None:
    """Return the alert for the pages that were withdrawn in the last day, if they are many."""
    recent = applied_changes.recent(connection, site.id, now)
    withdrawn = [change for change in recent if change.is_withdrawal and change.was_indexed]
    if not (count := len(withdrawn)):
        return None
    size = count + pages.count_crawled(connection, site.id)
    if not any(count > max(number, share * size) for number, share in _LIMITS):
        return None
    urls = sorted(change.url for change in withdrawn)
    return Alert(
        site_id=site.id,
        root=site.scope.root,
        kind=AlertKind.WITHDRAWAL,
        occurred_at=now,
        text=_describe(withdrawn, size),
        subjects=tuple(urls[:: 1 + (count - 1) // _SAMPLE_SIZE]),
    )


def are_back(connection: Connection, alert: Alert) -> bool:
    """Whether nearly all of the alert's pages may be indexed again."""
    found = pages.find(connection, alert.site_id, alert.subjects).values()
    return sum(page.eligible for page in found) >= _SHARE_BACK * len(alert.subjects)


def _describe(withdrawn: Sequence[StagedChange], size: int) -> str:
    reasons = Counter(change.reason for change in withdrawn).most_common()
    how = ", ".join(f"{count:,} {_HOW[reason]}" for reason, count in reasons)
    return (
        f"{len(withdrawn):,} of the site's {size:,} pages have left the index within a day: {how}."
        "\nIf that was meant, do nothing. Otherwise mend the site, and crawl again."
    )
