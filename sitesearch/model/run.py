"""One run of one spider on one site."""

from collections.abc import Iterable
from enum import StrEnum

from msgspec import Struct

from sitesearch.model.errors import ErrorCode


class RunStatus(StrEnum):
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    PAUSED = "paused"  # it ran out of time, or the site asked it to wait
    STOPPED = "stopped"  # by a signal, or from the console
    INTERRUPTED = "interrupted"  # its process died


class Problem(Struct, frozen=True):
    """One reason why a run or a job did not succeed."""

    code: ErrorCode
    message: str  # the cause and the remedy, for the site's owner


def message_of(problems: Iterable[Problem]) -> str:
    return "\n".join(problem.message for problem in problems)


class RunCounts(Struct, omit_defaults=True):
    """What a run has done so far."""

    checked: int = 0
    queued: int = 0
    unchanged: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    failed: int = 0
    over_limit: int = 0
    held: int = 0
    written: int = 0  # documents sent to the index, deletions included
    pending: int = 0
    reasons: dict[str, int] = {}  # the site's pages when the run ended


class Run(Struct, frozen=True, kw_only=True):
    id: int
    site_id: int
    spider: str
    job: str  # the id that Scrapyd or the scheduler gave it
    node: str
    status: RunStatus
    started_at: float
    since: float  # when the pass over the site began: earlier than the start if it was resumed
    heartbeat_at: float
    finished_at: float | None
    resumable: bool
    problems: tuple[Problem, ...]
    counts: RunCounts

    @property
    def message(self) -> str:
        return message_of(self.problems)
