"""What the events index is told."""

from msgspec import Struct

from sitesearch.model.run import Run
from sitesearch.model.verdict import Reason


class _Event(Struct, frozen=True, kw_only=True, tag=True):
    at: float
    site: str
    collection: str


class RunEnded(_Event, frozen=True, kw_only=True):
    run: Run


class VerdictChanged(_Event, frozen=True, kw_only=True):
    """A URL is new, has another reason, or began or ceased to fail."""

    run_id: int  # 0 where no run made the change
    url: str
    reason: Reason
    previous: Reason | None
    indexed: bool
    failing: bool  # it could not be checked, which leaves an indexed page in the index
    evidence: str
    status: int


Event = RunEnded | VerdictChanged
