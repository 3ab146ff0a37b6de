"""The events that are written to the events index, for monitoring."""

from msgspec import Struct

from sitesearch.model.run import Run
from sitesearch.model.verdict import Reason


class _Event(Struct, frozen=True, kw_only=True, tag=True):
    """The fields that every event has."""

    at: float  # seconds since the epoch
    site: str
    collection: str


class RunEnded(_Event, frozen=True, kw_only=True):
    """A run has ended, with any status."""

    run: Run


class VerdictChanged(_Event, frozen=True, kw_only=True):
    """A URL is new, its reason has changed, or its fetches have begun or ceased to fail."""

    run_id: int  # 0 where no run made the change
    url: str
    reason: Reason
    previous: Reason | None  # None for a new URL
    indexed: bool
    failing: bool  # the page could not be checked, which leaves an indexed page in the index
    evidence: str
    status: int  # the HTTP status, or 0 if there was none


Event = RunEnded | VerdictChanged
