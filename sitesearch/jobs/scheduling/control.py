"""Requesting, stopping and inspecting crawls. Any process on the catalog may do so."""

import time
from typing import Literal

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import jobs, runs
from sitesearch.catalog.scheduling.jobs import UNDER_WAY, JobKind, JobState
from sitesearch.catalog.sites import notes, sites
from sitesearch.jobs.scheduling.schedule import POLLS, ScheduleState, last_attempt, next_due
from sitesearch.jobs.scheduling.state import read_states
from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Problem, Run, RunStatus


class CrawlState(Struct, frozen=True, kw_only=True):
    """The state of a site's full crawl, and the problems of all its jobs."""

    state: Literal["idle", "queued", "running", "stopping"]
    run: Run | None  # the latest full crawl, with its live counts while it runs
    has_new_settings: bool  # whether settings have changed since that crawl, and need another
    node: str  # the Scrapyd node that runs it, if one does
    next_crawl: float | None  # None while one runs, and where none is scheduled
    next_poll: float | None
    last_poll: float | None  # when its sitemaps or feeds were last polled, with any outcome
    problems: dict[JobKind, tuple[Problem, ...]]  # for each kind of job whose last try failed, why

    @property
    def is_running(self) -> bool:
        """Whether a crawl has begun and not ended, even if it has been told to stop."""
        return self.state in ("running", "stopping")

    @property
    def failures(self) -> dict[JobKind, tuple[Problem, ...]]:
        """The problems other than a hold, which the owner may have dealt with since the run."""
        others = {
            kind: tuple(each for each in problems if each.code is not ErrorCode.CHANGES_HELD)
            for kind, problems in self.problems.items()
        }
        return {kind: problems for kind, problems in others.items() if problems}


def request_crawl(catalog: Catalog, site_id: int) -> bool:
    """Queue a crawl of the site, whatever its crawl window.

    Returns False if a crawl was already queued or under way, or if the site has been removed.
    """
    with catalog.write() as connection:
        if not sites.lock_row(connection, site_id):
            return False
        sites.update(connection, site_id, scheduled=True)
        job = jobs.get(connection, site_id, JobKind.CRAWL)
        if job.state is JobState.IDLE:
            queued = {"state": JobState.QUEUED, "queued_at": time.time(), "failures": 0}
            jobs.save(connection, job, requested=True, **queued)
        else:
            jobs.save(connection, job, requested=True)
    return job.state is JobState.IDLE or job.stopping


def restart_crawl(catalog: Catalog, site_id: int) -> None:
    """Queue a crawl that reads the site's settings anew, and stop any that has read them."""
    stop_crawl(catalog, site_id)
    request_crawl(catalog, site_id)


def stop_crawl(catalog: Catalog, site_id: int) -> bool:
    """Stop the site's crawl, whether queued, running or paused. Returns False if there was none."""
    with catalog.write() as connection:
        if not sites.lock_row(connection, site_id):
            return False
        job = jobs.get(connection, site_id, JobKind.CRAWL)
        running = runs.request_stop(connection, site_id)
        last = runs.history(connection, site_id, JobKind.CRAWL.spider, limit=1)
        waiting = job.requested or any(
            run.status in (RunStatus.PAUSED, RunStatus.INTERRUPTED) for run in last
        )
        if job.state in UNDER_WAY:
            jobs.save(connection, job, stopping=True, requested=False)
        elif job.state is JobState.QUEUED or waiting:
            ending = {"outcome": RunStatus.STOPPED, "ended_at": time.time(), "problems": ()}
            jobs.save(connection, job, state=JobState.IDLE, requested=False, **ending)
    return bool(running) or waiting or job.state is not JobState.IDLE


def crawl_states(catalog: Catalog, site_id: int | None = None) -> dict[int, CrawlState]:
    """Return the crawl state of every site, or of the given one, by site id."""
    now = time.time()
    with catalog.read() as connection:
        changed_at = notes.by_site(
            connection, notes.Subject.CONTENT_SETTINGS_CHANGED, float, site_id
        )
    return {
        state.site.id: _crawl_state(state, changed_at.get(state.site.id, 0), now)
        for state in read_states(catalog, site_id)
    }


def _crawl_state(state: ScheduleState, settings_changed_at: float, now: float) -> CrawlState:
    job, run = state.job(JobKind.CRAWL), state.runs.get(JobKind.CRAWL.spider)
    attempts = {kind: last_attempt(state, kind, now) for kind in JobKind}
    problems = {kind: last.problems for kind, last in attempts.items() if last and last.problems}
    problems |= {
        j.kind: j.problems for j in state.jobs.values() if j.state is JobState.QUEUED and j.problems
    }
    last = attempts[JobKind.CRAWL]
    running = job.state in UNDER_WAY or (last is not None and last.status is RunStatus.RUNNING)
    waiting: Literal["idle", "queued"] = "queued" if job.state is JobState.QUEUED else "idle"
    polls = (next_due(state, kind, now) for kind in POLLS)
    polled_at = (poll.ended_at for kind in POLLS if (poll := attempts[kind]))
    return CrawlState(
        state="stopping" if job.stopping else "running" if running else waiting,
        run=run,
        has_new_settings=run is not None and run.started_at < settings_changed_at,
        node=job.node if job.state in UNDER_WAY else "",
        next_crawl=None if running else next_due(state, JobKind.CRAWL, now),
        next_poll=min(filter(None, polls), default=None),
        last_poll=max(polled_at, default=None),
        problems=problems,
    )
