"""Whether a site's crawls, login or polls are failing, judged from its runs and jobs."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from msgspec import Struct

from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.monitoring.alerts import AlertKind
from sitesearch.catalog.scheduling import run_evidence, runs
from sitesearch.catalog.scheduling.jobs import Job, JobKind, JobState
from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Problem, Run, RunStatus

CRAWL = JobKind.CRAWL.spider
POLLS = (JobKind.SITEMAP.spider, JobKind.FEED.spider)
# The scheduler soon repeats a poll that failed or a job that died, so one such end is no trouble.
IN_A_ROW = 3
MAX_START_WAIT = 3600.0
FLAP_WINDOW = 86400.0

_KILLED = Problem(
    ErrorCode.JOB_LOST,
    "Its process was killed or froze. Look for a lack of memory, a time limit or a restart of its "
    "machine. The next crawl goes on from where it was.",
)
_KEEPS_DYING = Problem(
    ErrorCode.JOB_LOST,
    "Its job keeps dying or failing to start. Look for a lack of memory, a frozen node or "
    "restarts, in the logs of the service and of Scrapyd. It is sent again after a pause.",
)
_NOT_STARTED = Problem(
    ErrorCode.JOB_LOST,
    "Its job has waited on Scrapyd for over an hour. Check the node, and its max_proc setting.",
)


class Failure(Struct, frozen=True):
    """The end of a run or a job that the owner should hear of."""

    at: float
    problems: tuple[Problem, ...]
    spider: str = CRAWL

    def has(self, code: ErrorCode) -> bool:
        return any(problem.code is code for problem in self.problems)

    @property
    def kind(self) -> AlertKind:
        if self.has(ErrorCode.LOGIN_REFUSED):
            return AlertKind.LOGIN
        if self.spider != CRAWL:
            return AlertKind.POLL
        return AlertKind.LOGIN if self.has(ErrorCode.LOGIN_FAILED) else AlertKind.CRAWL


def crawl_failures(latest: Mapping[str, Run], job: Job | None, now: float) -> Iterator[Failure]:
    """Yield the failures of the last full crawl, and the refused logins of any run.

    `latest` is the site's latest run of each spider, and `job` is that of its full crawl.
    """
    for run in latest.values():
        failure = _failure_of(run)
        if failure and (run.spider == CRAWL or failure.kind is AlertKind.LOGIN):
            yield failure
    crawl = latest.get(CRAWL)
    is_jobs_run = bool(crawl and job and job.id and crawl.job == job.id)
    if crawl and _is_dead(crawl, now):
        is_resumed = is_jobs_run or (crawl.job and job and job.state is not JobState.IDLE)
        if not is_resumed:
            yield Failure(crawl.heartbeat_at, (_KILLED,))
    if job is None:
        return
    if job.outcome is RunStatus.INTERRUPTED and job.failures >= IN_A_ROW:
        yield Failure(job.ended_at, (_KEEPS_DYING,))
    elif job.state is JobState.SENT and not is_jobs_run and now - job.sent_at > MAX_START_WAIT:
        yield Failure(job.sent_at, (_NOT_STARTED,))
    elif job.state is JobState.IDLE and job.outcome is RunStatus.FAILED and not is_jobs_run:
        yield Failure(job.ended_at, job.problems)


def poll_failure(connection: Connection, latest: Mapping[str, Run]) -> Failure | None:
    """Return the failure of a poll that has failed several times in a row, dated by the first."""
    for run in (latest[spider] for spider in POLLS if spider in latest):
        if last := _failure_of(run):
            history = runs.history(connection, run.site_id, run.spider, IN_A_ROW)
            if len(history) == IN_A_ROW and all(map(_failure_of, history)):
                return Failure(history[-1].heartbeat_at, last.problems, run.spider)
    return None


def is_flapping(connection: Connection, site_id: int, spider: str, now: float) -> bool:
    """Whether the spider's runs have failed, worked and failed again within the last day."""
    outcomes = run_evidence.outcomes(connection, site_id, spider, now - FLAP_WINDOW)
    streaks = (len(list(streak)) for succeeded, streak in groupby(outcomes) if not succeeded)
    return sum(length >= (1 if spider == CRAWL else IN_A_ROW) for length in streaks) > 1


def scheduler_failure(
    connection: Connection, all_jobs: Sequence[Job], waiting_since: float
) -> Failure | None:
    """Return why no job can start, if some have waited since this time and none has run."""
    for job in all_jobs:
        if job.state is JobState.QUEUED and job.queued_at < waiting_since:
            failure = Failure(waiting_since, job.problems)
            if failure.has(ErrorCode.NO_NODE):
                return None if run_evidence.any_job_ran(connection, waiting_since) else failure
    return None


def _failure_of(run: Run) -> Failure | None:
    """A run that fails only because the guard holds its changes has the hold's alert instead."""
    problems = tuple(each for each in run.problems if each.code is not ErrorCode.CHANGES_HELD)
    if run.status is RunStatus.FAILED and problems:
        return Failure(run.heartbeat_at, problems, run.spider)
    return None


def _is_dead(run: Run, now: float) -> bool:
    is_silent = run.status is RunStatus.RUNNING and now - run.heartbeat_at > runs.HEARTBEAT_TIMEOUT
    return is_silent or run.status is RunStatus.INTERRUPTED
