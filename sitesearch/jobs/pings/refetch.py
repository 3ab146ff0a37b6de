"""When a ping is reason to fetch its page. Nothing here reads a clock or the catalog."""

from msgspec import Struct

from sitesearch.catalog.scheduling.pings import PingedPage
from sitesearch.model.fetch import PageRecord

# The pause between two fetches of a page doubles while they follow closely on each other. So a
# page that looks different to every visitor settles at one fetch in about 11 minutes.
FIRST_PAUSE = 5.0
CALMS_EVERY = 420.0
MAX_BACKOFF_LEVEL = 8
PAUSE_WITHOUT_NEWS = 30.0
PAUSE_UNSIGNED = 8.0
# A page that shows no change is checked after a day divided by its views.
DAY, MOST_OFTEN = 86400.0, 900.0


class Ping(Struct, frozen=True, kw_only=True):
    """One view of a page."""

    url: str
    signature: str = ""  # of its title, metadata and content, as the visitor saw them
    full_id: str = ""  # the id of the address before the snippet dropped its query
    trimmed: bool = False  # a query was dropped, so the visitor may have seen another page
    noindex: bool = False


def fetch_at(row: PingedPage, page: PageRecord | None, hint: Ping, now: float) -> float | None:
    """`row` holds the earlier pings' signature, and counts this view."""
    rested = row.fetched_at + FIRST_PAUSE * (1 << max(row.backoff_level - 1, 0))
    checked_at = page.checked_at if page else 0
    seen_at = max(row.fetched_at, checked_at)
    age = now - seen_at
    if not hint.signature:
        if row.job and checked_at < row.fetched_at:  # the fetch under way will see this version
            return None
        # A script pings once for a change, and no later view would make up for dropping that.
        return max(now, rested, seen_at + PAUSE_UNSIGNED) if row.fetched_at else now
    if not hint.trimmed:
        if not row.fetched_at or hint.signature != row.signature:
            return max(now, rested)
        # A draft looks the same to its author before and after it is published.
        if not (page and page.eligible) and now >= rested and age >= PAUSE_WITHOUT_NEWS:
            return now
    return now if age >= max(DAY / row.views, MOST_OFTEN) else None


def next_backoff_level(row: PingedPage, now: float) -> int:
    calmed = int((now - row.fetched_at) // CALMS_EVERY)
    return min(max(row.backoff_level - calmed, 0) + 1, MAX_BACKOFF_LEVEL)
