"""Whether an indexed page whose live verdict is against it stays in the index."""

from typing import Literal

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.urls import staged_changes
from sitesearch.catalog.urls.documents import timestamp
from sitesearch.model.fetch import FetchResult, PageRecord
from sitesearch.model.verdict import Action, Reason
from sitesearch.policy.decider import FAILURE_GRACE_PERIOD, decide

# What the index holds, together with what the next fetch would do about it.
Outcome = Literal[
    "indexed",
    "not-indexed",
    "unknown",  # the index could not be asked
    "kept",  # the fetch failed, so the indexed copy stays
    "held",  # it would be left out, but that waits for the owner
    "leaving",  # the next crawl leaves it out
]


def outcome_of_indexed(
    connection: Connection, site_id: int, record: PageRecord | None, fetched: FetchResult
) -> tuple[Outcome, str]:
    """Return what the decider and the guard make of such a page, and any note on it."""
    page, verdict = decide(record, fetched).page, fetched.verdict
    if verdict.action in (Action.KEEP, Action.SKIP) and page.eligible:
        kept = "The index keeps the page as it was"
        if page.failing_since is None or verdict.reason is Reason.COMPONENT_ERROR:
            return "kept", f"{kept}."
        day = timestamp(page.failing_since + FAILURE_GRACE_PERIOD)[:10]
        return "kept", f"{kept}, unless it fails at every fetch until {day}."
    if held := staged_changes.held_with_causes(connection, site_id, [fetched.url]):
        return "held", held[0].why_held
    return "leaving", ""
