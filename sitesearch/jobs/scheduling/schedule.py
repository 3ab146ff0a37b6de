"""What is due, and when. Nothing here reads a clock or the catalog."""

from collections.abc import Mapping

from msgspec import Struct

from sitesearch.catalog.scheduling.jobs import Job, JobKind
from sitesearch.catalog.scheduling.runs import SILENCE
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.window import read_window
from sitesearch.model.run import Problem, Run, RunStatus

MINUTE, HOUR, DAY = 60.0, 3600.0, 86400.0
SCHEDULED = (JobKind.CRAWL, JobKind.SITEMAP, JobKind.FEED, JobKind.SWEEP)

# A long crawl pauses after this and queues again, so that slow sites cannot take every place.
TURN = 6 * HOUR
SWEEP_INTERVAL = 12 * HOUR
PROMPT_RESUMES = 3  # a job that dies more often than this in a row may be what kills its node
PINGS_TURN = 5 * MINUTE
_UNFINISHED = (RunStatus.RUNNING, RunStatus.PAUSED, RunStatus.INTERRUPTED)


class ScheduleState(Struct, frozen=True):
    """All that the schedule of one site depends on."""

    site: StoredSite
    runs: Mapping[str, Run] = {}  # the latest of each spider, whoever started it
    jobs: Mapping[JobKind, Job] = {}
    listings: frozenset[str] = frozenset()  # "sitemap" and "feed", where it has any

    def job(self, kind: JobKind) -> Job:
        return self.jobs.get(kind) or Job(site_id=self.site.id, kind=kind)


class Attempt(Struct, frozen=True):
    status: RunStatus
    ended_at: float
    failures: int = 0
    problems: tuple[Problem, ...] = ()


def due(facts: ScheduleState, now: float) -> list[JobKind]:
    return [kind for kind in SCHEDULED if next_due(facts, kind, now) == now]


def next_due(facts: ScheduleState, kind: JobKind, now: float) -> float | None:
    """When a job of this kind should next start: `now` at the earliest, and None for never."""
    last, site = last_attempt(facts, kind, now), facts.site
    # Only its owner can name pages of a site that is off the schedule.
    if not (site.scheduled or kind is JobKind.PINGS) or (last and last.status is RunStatus.RUNNING):
        return None
    if (at := _RULES[kind](facts, kind, last, now)) is None:
        return None
    at = max(at, site.not_before, now)
    if _keeps_hours(facts, kind) and (window := read_window(site.settings.crawl_window)):
        return max(at, window.span(at)[0])
    return at


def deadline(facts: ScheduleState, kind: JobKind, now: float) -> float:
    """When a job that starts now is to pause."""
    if kind is JobKind.PINGS:
        return now + PINGS_TURN
    window = None if facts.job(kind).requested else read_window(facts.site.settings.crawl_window)
    opens, closes = window.span(now) if window else (now, now + TURN)
    if _keeps_hours(facts, kind):
        return min(closes, now + TURN)
    # Outside the window, a sitemap on which every date has changed must not start a crawl.
    return min(max(closes if opens <= now else now, now + MINUTE), now + TURN)


def stale_before(site: StoredSite, now: float) -> float:
    """A sweep takes the pages last checked before this. The rest of the week is for waiting."""
    return now - max(site.settings.recrawl, 3 * DAY) - 2 * DAY


def last_attempt(facts: ScheduleState, kind: JobKind, now: float) -> Attempt | None:
    """The last job, or the last run if that is later, as one from the command line may be."""
    job, run = facts.job(kind), facts.runs.get(kind.value)
    if run and not (job.id and run.job == job.id) and run.heartbeat_at > job.ended_at:
        silent = run.status is RunStatus.RUNNING and now - run.heartbeat_at > SILENCE
        status = RunStatus.INTERRUPTED if silent else run.status
        problems = run.problems if status is RunStatus.FAILED else ()
        return Attempt(status, run.heartbeat_at, 1, problems)
    return Attempt(job.outcome, job.ended_at, job.failures, job.problems) if job.outcome else None


def _keeps_hours(facts: ScheduleState, kind: JobKind) -> bool:
    return kind is JobKind.SWEEP or (kind is JobKind.CRAWL and not facts.job(kind).requested)


def _back_off(first: float, failures: int, longest: float) -> float:
    return min(first * (1 << min(max(failures - 1, 0), 20)), longest)


def _after_death(last: Attempt) -> float:
    extra = last.failures - PROMPT_RESUMES
    return last.ended_at + (_back_off(MINUTE, extra, 6 * HOUR) if extra > 0 else 0)


def _crawl(facts: ScheduleState, kind: JobKind, last: Attempt | None, now: float) -> float | None:
    every, run = facts.site.settings.recrawl, facts.runs.get(kind.value)
    if last and last.status is RunStatus.INTERRUPTED:
        return _after_death(last)
    if facts.job(kind).requested or (last and last.status is RunStatus.PAUSED):
        return now
    if not every:
        return None
    if last is None:
        return now
    if last.status is RunStatus.FAILED:
        # One that went through the whole site, as when the guard holds, is costly to repeat.
        cost = run.heartbeat_at - run.started_at if run and not run.resumable else 0
        pause = max(_back_off(5 * MINUTE, last.failures, DAY), 10 * cost)
        return last.ended_at + min(pause, every)
    if last.status is RunStatus.SUCCEEDED and run:
        return max(run.since + every, last.ended_at + every / 2)
    return last.ended_at + every


def _poll(facts: ScheduleState, kind: JobKind, last: Attempt | None, now: float) -> float | None:
    settings, crawl = facts.site.settings, facts.runs.get(JobKind.CRAWL.value)
    named = settings.sitemaps if kind is JobKind.SITEMAP else settings.feeds
    wanted = f"{kind}s" in settings.sources or facts.site.whole_host
    if not (settings.poll and wanted and (named or kind.value in facts.listings)):
        return None
    # A poll would fetch all that an unfinished crawl has left, window or not.
    if (crawl.resumable or crawl.status in _UNFINISHED) if crawl else settings.recrawl:
        return None
    after_crawl = crawl.heartbeat_at + settings.poll if crawl else now
    if last is None:
        return after_crawl
    if last.status is RunStatus.INTERRUPTED:
        return _after_death(last)
    failures = last.failures if last.status is RunStatus.FAILED else 0
    pause = _back_off(settings.poll, failures + 1, max(settings.poll, 6 * HOUR))
    return max(last.ended_at + pause, after_crawl)


def _sweep(facts: ScheduleState, kind: JobKind, last: Attempt | None, now: float) -> float | None:
    crawl = facts.runs.get(JobKind.CRAWL.value)
    if not (facts.site.settings.recrawl and crawl and crawl.counts.over_limit):
        return None
    if crawl.status is RunStatus.RUNNING:
        return None
    if last is None:
        return now
    if last.status in (RunStatus.SUCCEEDED, RunStatus.STOPPED) and not facts.job(kind).cursor:
        return last.ended_at + SWEEP_INTERVAL
    return _retry(last, 5 * MINUTE, SWEEP_INTERVAL)


def _pings(facts: ScheduleState, kind: JobKind, last: Attempt | None, now: float) -> float | None:
    """How soon pinged pages may be fetched, if there are any."""
    if last is None:
        return now
    # Each page has its own growing pause, so a new one never waits long for others' failures.
    return max(min(_retry(last, 10, MINUTE), last.ended_at + MINUTE), facts.job(kind).not_before)


def _retry(last: Attempt, first: float, longest: float) -> float:
    if last.status is RunStatus.FAILED:
        return last.ended_at + _back_off(first, last.failures, longest)
    return _after_death(last) if last.status is RunStatus.INTERRUPTED else last.ended_at


_RULES = {
    JobKind.CRAWL: _crawl,
    JobKind.SITEMAP: _poll,
    JobKind.FEED: _poll,
    JobKind.SWEEP: _sweep,
    JobKind.PINGS: _pings,
}
