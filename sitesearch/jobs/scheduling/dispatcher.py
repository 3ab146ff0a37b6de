"""The dispatcher, which queues due jobs, sends them to a runner and records how they ended.

The catalog has the state of every job, so any number of dispatchers can share one and take over
from each other.
"""

import json
import logging
import math
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.scheduling import jobs, pings, runs
from sitesearch.catalog.scheduling.jobs import UNDER_WAY, Job, JobKind, JobState
from sitesearch.catalog.sites import sites
from sitesearch.jobs.runners.base import Exit, NoNode, Runner
from sitesearch.jobs.runners.local import Subprocesses
from sitesearch.jobs.runners.scrapyd import Scrapyd
from sitesearch.jobs.scheduling import page_batches, schedule
from sitesearch.jobs.scheduling.agenda import Agenda
from sitesearch.jobs.scheduling.config_watch import ConfigWatch
from sitesearch.jobs.scheduling.outcomes import record_outcome
from sitesearch.jobs.scheduling.poller import Poller
from sitesearch.jobs.scheduling.schedule import MINUTE, POLLS, ScheduleState
from sitesearch.jobs.scheduling.state import read_states
from sitesearch.model.errors import CatalogError, ErrorCode
from sitesearch.model.run import Problem, RunStatus

logger = logging.getLogger(__name__)

# How many jobs of each group of kinds may run at once on one node. Each group has slots of its own,
# so that crawls never keep pings or polls waiting.
SLOTS_PER_NODE: dict[tuple[JobKind, ...], int] = {
    (JobKind.PINGS,): 8,
    POLLS: 4,
    (JobKind.CRAWL,): 4,
}
# A poll's run may take hours, as when a large site has new dates. So that other sites stay fresh,
# one that finds this many slots of its node in use pauses early, and goes on at the next poll.
LONG_POLL_RUNS_PER_NODE, SHORT_RUN_TIME = 2, 5 * MINUTE
PLAN_INTERVAL = 5.0  # seconds between two checks of the configuration file and the schedule


class Dispatcher:
    """Carries out the schedule, one step at each call of `tick`."""

    def __init__(
        self, catalog: Catalog, clock: Callable[[], float] = time.time, *, once: bool = False
    ) -> None:
        """With `once`, only the first tick queues due jobs. Later ticks just continue that work."""
        self._catalog, self._clock, self._once = catalog, clock, once
        urls = catalog.environment.scrapyd_urls
        self._local, self._scrapyd = Subprocesses(catalog), Scrapyd(urls)
        self._runner: Runner = self._scrapyd if urls else self._local
        self._agenda, self.poller = Agenda(catalog), Poller(catalog, clock)
        self._planned_at: float | None = None
        # By site id: the time before which its pings cannot be due, and so are not checked again.
        self._pings_not_before: dict[int, float] = {}
        self.config_watch, self.node_problem = ConfigWatch(catalog), ""
        self.sent: list[Job] = []  # the jobs that the last tick sent
        self.polled: list[Job] = []  # the polls that it ended with no run
        self.under_way = self.waiting = 0

    def tick(self) -> list[Job] | None:
        """Collect ended jobs, queue due ones and send queued ones.

        Returns the jobs that ended, or None if another dispatcher holds the dispatch lock.
        """
        with lock(self._catalog, "dispatch", wait=False) as held:
            if not held:
                return None
            now, last = self._clock(), self._planned_at
            self.sent, self.polled = [], self.poller.collect_ended()
            ended = self._collect_ended()
            for job in ended:
                self._agenda.reread(job.site_id)
                if job.outcome is RunStatus.INTERRUPTED or job.requested:
                    self._queue_due(read_states(self._catalog, job.site_id))
            if last is None or not (self._once or last <= now < last + PLAN_INTERVAL):
                self._plan()
                self._planned_at = now
            self.poller.start_some()
            self._dispatch()
            return ended + self.polled

    def close(self) -> None:
        with suppress(CatalogError):  # its polls are then taken up once they count as lost
            self.poller.close()
        self._local.close()
        self._scrapyd.close()

    def _plan(self) -> None:
        if self.config_watch.reload():
            self._agenda.reread_all()
            if self.config_watch.problem:
                logger.error("%s", self.config_watch.problem)
        self._pings_not_before.clear()
        self.poller.plan(self._queue_due(self._agenda.due_sites(self._clock())))

    def _queue_due(self, states: list[ScheduleState]) -> list[Job]:
        """Queue the jobs that are due, but for the polls that need no run, which are returned."""
        now, polls = self._clock(), []
        for state in states:
            for job in map(state.job, schedule.due(state, now)):
                if not schedule.is_free(job, now):
                    continue
                if job.kind in POLLS and self.poller.can_poll(state):
                    polls.append(job)
                    continue
                with self._catalog.write() as connection:
                    if jobs.lock_if_unchanged(connection, job):
                        jobs.save(connection, job, state=JobState.QUEUED, queued_at=now)
        return polls

    def _collect_ended(self) -> list[Job]:
        with self._catalog.read() as connection:
            under_way = jobs.in_state(connection, UNDER_WAY)
            watched = [(job, runs.of_job(connection, job.id)) for job in under_way]
        ended = []
        for job, run in watched:
            runner = self._scrapyd if job.node else self._local
            if job_exit := runner.exit_of(job, run, self._clock()):
                ended.append(record_outcome(self._catalog, job, job_exit, self._clock()))
            elif job.stopping and run and run.status is RunStatus.RUNNING:
                # The run may have begun after the owner asked for the stop.
                with self._catalog.write() as connection:
                    runs.request_stop(connection, job.site_id)
        return [job for job in ended if job]

    def _dispatch(self) -> None:
        with self._catalog.read() as connection:
            busy = jobs.in_state(connection, UNDER_WAY)
        self.waiting = 0
        problem = ""
        for kinds in SLOTS_PER_NODE:
            used = Counter(job.node for job in busy if job.kind in kinds)
            try:
                self._fill_slots(kinds, used)
            except NoNode as error:
                problem = str(error)
                self._record_no_node(kinds, problem)
        if problem and problem != self.node_problem:
            logger.error("%s", problem)
        self.node_problem = problem
        self.under_way = len(busy) + len(self.sent) + len(self.poller)

    def _fill_slots(self, kinds: tuple[JobKind, ...], used: Counter[str]) -> None:
        """Send jobs of these kinds while a node has a free slot. `used` counts by node."""
        for state, kind in self._candidates(kinds):
            for node in self._runner.nodes():
                if used[node] < SLOTS_PER_NODE[kinds]:
                    break
            else:
                self.waiting += 1
                return
            is_short = kind in POLLS and used[node] >= LONG_POLL_RUNS_PER_NODE
            if prepared := self._mark_sent(state, kind, node, is_short=is_short):
                try:
                    self._runner.send(*prepared)
                except NoNode:
                    self._requeue(prepared[0])
                    self.waiting += 1
                    self._runner.nodes()  # raises NoNode unless another node can take the job
                    return
                used[node] += 1
                self.sent.append(prepared[0])

    def _candidates(self, kinds: tuple[JobKind, ...]) -> Iterator[tuple[ScheduleState, JobKind]]:
        """Yield the waiting jobs that are still due, since a crawl window may have closed."""
        now = self._clock()
        with self._catalog.read() as connection:
            if JobKind.PINGS in kinds:
                waiting = pings.sites_with_due_pages(connection, now)
                queue = [
                    (s, JobKind.PINGS) for s in waiting if self._pings_not_before.get(s, 0) <= now
                ]
            else:
                queue = [(job.site_id, job.kind) for job in jobs.queued(connection, kinds, 100)]
        for site_id, kind in queue:
            for state in read_states(self._catalog, site_id):
                job, now = state.job(kind), self._clock()
                due_at = schedule.next_due(state, kind, now)
                if job.state not in UNDER_WAY and due_at == now:
                    yield state, kind
                elif kind is JobKind.PINGS:
                    self._pings_not_before[site_id] = due_at or math.inf
                elif job.state is JobState.QUEUED:
                    with self._catalog.write() as connection:
                        if jobs.lock_if_unchanged(connection, job):
                            jobs.save(connection, job, state=JobState.IDLE)

    def _mark_sent(
        self, state: ScheduleState, kind: JobKind, node: str, *, is_short: bool
    ) -> tuple[Job, dict[str, str]] | None:
        """Store a job as sent, and return it with its spider arguments.

        The row is written before the job is sent, so that no job ever runs without one. Returns
        None if the job has changed meanwhile or has no pages to fetch.
        """
        site, job, now, job_id = state.site, state.job(kind), self._clock(), uuid.uuid4().hex
        until = schedule.deadline(state, kind, now)
        if is_short:
            until = min(until, now + SHORT_RUN_TIME)
        arguments = {"domain": site.settings.url, "until": str(until)}
        urls, pause = None, 0.0
        with self._catalog.write() as connection:
            if not jobs.lock_if_unchanged(connection, job):
                return None
            if kind is JobKind.PINGS:
                urls, pause = page_batches.take_pinged(connection, site, job_id, now)
            if urls == []:
                done = {
                    "outcome": RunStatus.SUCCEEDED,
                    "ended_at": now,
                    "problems": (),
                    "failures": 0,
                }
                jobs.save(connection, job, state=JobState.IDLE, **done)
                return None
            sent = {"id": job_id, "node": node, "sent_at": now, "not_before": now + pause}
            job = jobs.save(connection, job, state=JobState.SENT, problems=(), output="", **sent)
        if urls:
            arguments |= {"urls": json.dumps(urls), "_from_queue": "true"}
        return job, arguments

    def _requeue(self, job: Job) -> None:
        """Put back a job that its node refused, without counting that as the site's failure."""
        with self._catalog.write() as connection:
            sites.lock_row(connection, job.site_id)
            current = jobs.get(connection, job.site_id, job.kind)
            if current.id == job.id and not current.stopping:
                page_batches.finish_pinged(connection, job.site_id, job.id, None, self._clock())
                jobs.save(connection, current, state=JobState.QUEUED)
                return
        record_outcome(self._catalog, job, Exit(lost=False), self._clock())

    def _record_no_node(self, kinds: tuple[JobKind, ...], problem: str) -> None:
        problems = (Problem(ErrorCode.NO_NODE, problem),)
        with self._catalog.write() as connection:
            jobs.set_problems_of_queued(connection, kinds, problems)
