"""The order in which a run fetches the pages that a sitemap or a feed lists.

Dates only move pages forward. A full crawl also fetches a page whose date hides its change.
"""

from collections.abc import Sequence
from enum import Enum, IntEnum, auto

from sitesearch.model.seed import SeedEntry

_CLOCK_TOLERANCE = 86400.0  # a date that names no time zone can seem this many seconds ahead


class Due(Enum):
    """Why a listed page needs a fetch."""

    NEW = auto()  # it has never been fetched
    REDATED = auto()  # its date has changed since its last fetch
    FAILED = auto()  # its last fetch failed


class Priority(IntEnum):
    """The frontier hands out the lowest first."""

    NEW = 0
    CHANGED = 1
    PERHAPS_CHANGED = 2
    NORMAL = 3


def priorities(
    entries: Sequence[SeedEntry], due: dict[str, Due], now: float
) -> dict[str, Priority]:
    """Return, by URL, the priority of those of a batch of one file's entries that go first.

    Many generators give every page the time at which they ran. So a date is doubted if it lies in
    the future, or if most of the batch's dates have changed along with it.
    """
    reasons = list(due.values())
    is_stamp = reasons.count(Due.REDATED) > max(1, (len(entries) - reasons.count(Due.NEW)) / 2)
    found = {}
    for entry in entries:
        if (reason := due.get(entry.url)) is Due.NEW:
            found[entry.url] = Priority.NEW
        elif reason is Due.REDATED:
            is_doubted = is_stamp or (entry.modified or 0) > now + _CLOCK_TOLERANCE
            found[entry.url] = Priority.PERHAPS_CHANGED if is_doubted else Priority.CHANGED
    return found
