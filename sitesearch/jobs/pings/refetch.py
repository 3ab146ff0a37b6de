"""Deciding whether and when a ping leads to a fetch. Nothing here reads a clock or the catalog."""

from msgspec import Struct

from sitesearch.catalog.scheduling.pings import PingedPage
from sitesearch.model.fetch import PageRecord

# The pause between two fetches of a page doubles while they follow closely on each other. So a
# page that looks different to every visitor ends up at one fetch in about 11 minutes.
FIRST_PAUSE = 5.0
BACKOFF_DECAY = 420.0  # the backoff level falls by one for each such time without a fetch
MAX_BACKOFF_LEVEL = 8
PAUSE_NOT_INDEXED = 30.0
PAUSE_WITHOUT_SIGNATURE = 8.0
# A page that shows no change is checked after a day divided by its views.
DAY, MIN_RECHECK_INTERVAL = 86400.0, 900.0


class Ping(Struct, frozen=True, kw_only=True):
    """A report that someone has viewed a page."""

    url: str
    signature: str = ""  # a hash of the title, metadata and content that the visitor saw
    full_id: str = ""  # the page id of the URL before the snippet dropped its query
    trimmed: bool = False  # a query was dropped, so the visitor may have seen another page
    noindex: bool = False


def fetch_at(row: PingedPage, page: PageRecord | None, ping: Ping, now: float) -> float | None:
    """Return when to fetch a pinged page, or None if this ping is no reason to fetch it.

    `row` must still hold the signature from earlier pings, and must already count this view.
    """
    backoff_ends = row.fetched_at + FIRST_PAUSE * (1 << max(row.backoff_level - 1, 0))
    checked_at = page.checked_at if page else 0
    last_check = max(row.fetched_at, checked_at)
    age = now - last_check
    if not ping.signature:
        if row.job and checked_at < row.fetched_at:  # the fetch under way will see this version
            return None
        # A script pings only once for a change, and no later view would make up for a dropped ping.
        # So the fetch is put off, and never dropped.
        return (
            max(now, backoff_ends, last_check + PAUSE_WITHOUT_SIGNATURE) if row.fetched_at else now
        )
    if not ping.trimmed:
        if not row.fetched_at or ping.signature != row.signature:
            return max(now, backoff_ends)
        # A draft looks the same to its author before and after it is published, so a page that is
        # not indexed is fetched again even if its signature is unchanged.
        if not (page and page.eligible) and now >= backoff_ends and age >= PAUSE_NOT_INDEXED:
            return now
    return now if age >= max(DAY / row.views, MIN_RECHECK_INTERVAL) else None


def why_skipped(ping: Ping) -> str:
    """Tell the owner why `fetch_at` found no reason to fetch the page."""
    if ping.trimmed:
        return "The view had a query string that is not kept, and the page was checked recently."
    return "The page looked the same as at the view before, and was checked recently."


def next_backoff_level(row: PingedPage, now: float) -> int:
    """Return a page's backoff level after a fetch that starts now."""
    decayed = int((now - row.fetched_at) // BACKOFF_DECAY)
    return min(max(row.backoff_level - decayed, 0) + 1, MAX_BACKOFF_LEVEL)
