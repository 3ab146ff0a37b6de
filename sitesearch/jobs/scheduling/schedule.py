"""The schedule: which jobs are due, and when. Nothing here reads a clock or the catalog."""

from collections.abc import Mapping

from msgspec import Struct

from sitesearch.catalog.scheduling.jobs import Job, JobKind, JobState
from sitesearch.catalog.scheduling.runs import HEARTBEAT_TIMEOUT
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.window import read_window
from sitesearch.model.run import Problem, Run, RunStatus

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
POLLS = (JobKind.SITEMAP, JobKind.FEED)
SCHEDULED = (JobKind.CRAWL, *POLLS)

# A long crawl pauses after this and queues again, so that slow sites cannot take every slot.
MAX_RUN_TIME = 6 * HOUR
# A job that dies more often than this in a row backs off, since it may be what kills its node.
IMMEDIATE_RESUMES = 3
MAX_PINGS_RUN_TIME = 5 * MINUTE
MAX_POLL_TIME = 10 * MINUTE  # a poll in the scheduler's process that takes longer starts a run
_UNFINISHED = (RunStatus.RUNNING, RunStatus.PAUSED, RunStatus.INTERRUPTED)


class ScheduleState(Struct, frozen=True):
    """Everything that the schedule of one site depends on."""

    site: StoredSite
    runs: Mapping[str, Run] = {}  # the latest run of each spider, whoever started it
    jobs: Mapping[JobKind, Job] = {}
    seed_kinds: frozenset[str] = frozenset()  # "sitemap" and "feed", if the site has such files

    def job(self, kind: JobKind) -> Job:
        return self.jobs.get(kind) or Job(site_id=self.site.id, kind=kind)


class Attempt(Struct, frozen=True):
    """The outcome of the last job or run of one kind."""

    status: RunStatus
    ended_at: float
    failures: int = 0
    problems: tuple[Problem, ...] = ()


def due(state: ScheduleState, now: float) -> list[JobKind]:
    """List the kinds of job that are due now, apart from pings, which their queue triggers."""
    return [kind for kind in SCHEDULED if next_due(state, kind, now) == now]


def is_free(job: Job, now: float) -> bool:
    """Whether a job may begin: it is idle, or the scheduler that was polling for it has died."""
    is_lost = job.state is JobState.POLLING and now - job.sent_at > MAX_POLL_TIME + MINUTE
    return job.state is JobState.IDLE or is_lost


def next_due(state: ScheduleState, kind: JobKind, now: float) -> float | None:
    """Return when a job of this kind should next start: `now` at the earliest, None for never."""
    last, site = last_attempt(state, kind, now), state.site
    # An unscheduled site gets only jobs for pings, since only its owner can queue its pages.
    if not (site.scheduled or kind is JobKind.PINGS) or (last and last.status is RunStatus.RUNNING):
        return None
    if (at := _DUE_RULES[kind](state, kind, last, now)) is None:
        return None
    at = max(at, site.not_before, now)
    if _obeys_window(state, kind) and (window := read_window(site.settings.crawl_window)):
        return max(at, window.span(at)[0])
    return at


def deadline(state: ScheduleState, kind: JobKind, now: float) -> float:
    """Return the time at which a job that starts now must pause."""
    if kind is JobKind.PINGS:
        return now + MAX_PINGS_RUN_TIME
    window = None if state.job(kind).requested else read_window(state.site.settings.crawl_window)
    opens, closes = window.span(now) if window else (now, now + MAX_RUN_TIME)
    if _obeys_window(state, kind):
        return min(closes, now + MAX_RUN_TIME)
    # Outside the window a poll gets one minute. Otherwise a sitemap on which every date has changed
    # would amount to a full crawl.
    return min(max(closes if opens <= now else now, now + MINUTE), now + MAX_RUN_TIME)


def last_attempt(state: ScheduleState, kind: JobKind, now: float) -> Attempt | None:
    """Return the outcome of the last job of this kind, or of the last run if that is later.

    A run can be later because one started from the command line has no job.
    """
    job, run = state.job(kind), state.runs.get(kind.value)
    if run and not (job.id and run.job == job.id) and run.heartbeat_at > job.ended_at:
        silent = run.status is RunStatus.RUNNING and now - run.heartbeat_at > HEARTBEAT_TIMEOUT
        status = RunStatus.INTERRUPTED if silent else run.status
        problems = run.problems if status is RunStatus.FAILED else ()
        return Attempt(status, run.heartbeat_at, 1, problems)
    return Attempt(job.outcome, job.ended_at, job.failures, job.problems) if job.outcome else None


def _obeys_window(state: ScheduleState, kind: JobKind) -> bool:
    return kind is JobKind.CRAWL and not state.job(kind).requested


def _back_off(first: float, failures: int, longest: float) -> float:
    return min(first * (1 << min(max(failures - 1, 0), 20)), longest)


def _resume_at(last: Attempt) -> float:
    extra = last.failures - IMMEDIATE_RESUMES
    return last.ended_at + (_back_off(MINUTE, extra, 6 * HOUR) if extra > 0 else 0)


def _crawl_due(
    state: ScheduleState, kind: JobKind, last: Attempt | None, now: float
) -> float | None:
    every, run = state.site.settings.recrawl, state.runs.get(kind.value)
    if last and last.status is RunStatus.INTERRUPTED:
        return _resume_at(last)
    if state.job(kind).requested or (last and last.status is RunStatus.PAUSED):
        return now
    if not every:
        return None
    if last is None:
        return now
    if last.status is RunStatus.FAILED:
        # A failed crawl that went through the whole site, as when the guard holds its changes, is
        # costly to repeat. So the pause is at least ten times its duration.
        cost = run.heartbeat_at - run.started_at if run and not run.resumable else 0
        pause = max(_back_off(5 * MINUTE, last.failures, DAY), 10 * cost)
        return last.ended_at + min(pause, every)
    if last.status is RunStatus.SUCCEEDED and run:
        return max(run.since + every, last.ended_at + every / 2)
    return last.ended_at + every


def _poll_due(
    state: ScheduleState, kind: JobKind, last: Attempt | None, now: float
) -> float | None:
    settings, crawl = state.site.settings, state.runs.get(JobKind.CRAWL.value)
    named = settings.sitemaps if kind is JobKind.SITEMAP else settings.feeds
    wanted = f"{kind}s" in settings.sources or state.site.whole_host
    if not (settings.poll and wanted and (named or kind.value in state.seed_kinds)):
        return None
    # No poll runs before a full crawl has finished, because it would fetch all the pages that the
    # crawl has left, regardless of the crawl window.
    if (crawl.resumable or crawl.status in _UNFINISHED) if crawl else settings.recrawl:
        return None
    after_crawl = crawl.heartbeat_at + settings.poll if crawl else now
    if last is None:
        return after_crawl
    if last.status is RunStatus.INTERRUPTED:
        return _resume_at(last)
    failures = last.failures if last.status is RunStatus.FAILED else 0
    pause = _back_off(settings.poll, failures + 1, max(settings.poll, 6 * HOUR))
    return max(last.ended_at + pause, after_crawl)


def _pings_due(
    state: ScheduleState, kind: JobKind, last: Attempt | None, now: float
) -> float | None:
    """Return how soon pinged pages may be fetched, if there are any."""
    if last is None:
        return now
    # Each page has its own backoff. The job's is kept to a minute, so that a new page never waits
    # long because of other pages' failures.
    if last.status is RunStatus.FAILED:
        retry_at = last.ended_at + _back_off(10, last.failures, MINUTE)
    else:
        retry_at = _resume_at(last) if last.status is RunStatus.INTERRUPTED else last.ended_at
    return max(min(retry_at, last.ended_at + MINUTE), state.job(kind).not_before)


_DUE_RULES = {
    JobKind.CRAWL: _crawl_due,
    JobKind.SITEMAP: _poll_due,
    JobKind.FEED: _poll_due,
    JobKind.PINGS: _pings_due,
}
