"""Queues what is due, sends it to run, and takes in what has ended.

It keeps nothing of a job in memory, so any number of dispatchers can share a catalog and take
over from each other.
"""

import json
import logging
import math
import time
import uuid
from collections import Counter
from collections.abc import Callable, Iterator

from sitesearch.catalog.db.database import Catalog, Connection
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.scheduling import jobs, pings, runs
from sitesearch.catalog.scheduling.jobs import UNDER_WAY, Job, JobKind, JobState
from sitesearch.catalog.sites import sites
from sitesearch.jobs.runners.base import Exit, NoNode, Runner
from sitesearch.jobs.runners.local import Subprocesses
from sitesearch.jobs.runners.scrapyd import Scrapyd
from sitesearch.jobs.scheduling import page_batches, schedule
from sitesearch.jobs.scheduling.config_watch import FileWatch
from sitesearch.jobs.scheduling.outcomes import conclude
from sitesearch.jobs.scheduling.schedule import ScheduleState
from sitesearch.jobs.scheduling.state import read_states
from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Problem, RunStatus

logger = logging.getLogger(__name__)

# Each lane has its own places on each node, so that crawls never keep pings or polls waiting.
LANES: dict[tuple[JobKind, ...], int] = {
    (JobKind.PINGS,): 8,
    (JobKind.SITEMAP, JobKind.FEED): 4,
    (JobKind.CRAWL, JobKind.SWEEP): 4,
}
PLAN_INTERVAL = 5.0


class Dispatcher:
    def __init__(
        self, catalog: Catalog, clock: Callable[[], float] = time.time, *, once: bool = False
    ) -> None:
        """With `once`, it queues what is due at its first tick, and later only resumes that."""
        self._catalog, self._clock, self._once = catalog, clock, once
        urls = catalog.environment.scrapyd_urls
        self._local, self._scrapyd = Subprocesses(catalog), Scrapyd(urls)
        self._runner: Runner = self._scrapyd if urls else self._local
        self._planned_at: float | None = None
        self._resting: dict[int, float] = {}  # until when a site's pings need no second look
        self.file, self.node_problem = FileWatch(catalog), ""
        self.sent: list[Job] = []  # by the last tick
        self.under_way = self.waiting = 0

    def tick(self) -> list[Job] | None:
        """One round. Returns the jobs that ended, or None if another dispatcher had the turn."""
        with lock(self._catalog, "dispatch", wait=False) as held:
            if not held:
                return None
            now, last = self._clock(), self._planned_at
            self.sent = []
            if last is None or not (self._once or last <= now < last + PLAN_INTERVAL):
                if self.file.follow() and self.file.problem:
                    logger.error("%s", self.file.problem)
                self._resting.clear()
                ended = self._collect()
                self._plan(None)
                self._planned_at = now
            else:
                ended = self._collect()
            for job in ended:
                if job.outcome is RunStatus.INTERRUPTED or job.requested or job.cursor:
                    self._plan(job.site_id)
            self._dispatch()
            return ended

    def close(self) -> None:
        self._local.close()
        self._scrapyd.close()

    def _plan(self, site_id: int | None) -> None:
        now = self._clock()
        due = [
            facts.job(kind)
            for facts in read_states(self._catalog, site_id)
            for kind in schedule.due(facts, now)
            if facts.job(kind).state is JobState.IDLE
        ]
        for job in due:
            with self._catalog.write() as connection:
                if _unchanged(connection, job):
                    jobs.save(connection, job, state=JobState.QUEUED, queued_at=now)

    def _collect(self) -> list[Job]:
        with self._catalog.read() as connection:
            under_way = jobs.in_state(connection, UNDER_WAY)
            watched = [(job, runs.of_job(connection, job.id)) for job in under_way]
        ended = []
        for job, run in watched:
            runner = self._scrapyd if job.node else self._local
            if ending := runner.exit_of(job, run, self._clock()):
                ended.append(conclude(self._catalog, job, ending, self._clock()))
            elif job.stopping and run and run.status is RunStatus.RUNNING:
                with self._catalog.write() as connection:  # its run may have begun since
                    runs.request_stop(connection, job.site_id)
        return [job for job in ended if job]

    def _dispatch(self) -> None:
        with self._catalog.read() as connection:
            busy = jobs.in_state(connection, UNDER_WAY)
        self.waiting = 0
        problem = ""
        for lane in LANES:
            taken = Counter(job.node for job in busy if job.kind in lane)
            try:
                self._fill(lane, taken)
            except NoNode as error:
                problem = str(error)
                self._explain_wait(lane, problem)
        if problem and problem != self.node_problem:
            logger.error("%s", problem)
        self.node_problem, self.under_way = problem, len(busy) + len(self.sent)

    def _fill(self, lane: tuple[JobKind, ...], taken: Counter[str]) -> None:
        for facts, kind in self._candidates(lane):
            for node in self._runner.nodes():
                if taken[node] < LANES[lane]:
                    break
            else:
                self.waiting += 1
                return
            if order := self._claim(facts, kind, node):
                try:
                    self._runner.send(*order)
                except NoNode:
                    self._take_back(order[0])
                    self.waiting += 1
                    self._runner.nodes()  # which raises unless another node can have it next time
                    return
                taken[node] += 1
                self.sent.append(order[0])

    def _candidates(self, lane: tuple[JobKind, ...]) -> Iterator[tuple[ScheduleState, JobKind]]:
        """Those that are still due: a window may have closed while one was waiting."""
        now = self._clock()
        with self._catalog.read() as connection:
            if JobKind.PINGS in lane:
                waiting = pings.sites_waiting(connection, now)
                queue = [(s, JobKind.PINGS) for s in waiting if self._resting.get(s, 0) <= now]
            else:
                queue = [(job.site_id, job.kind) for job in jobs.queued(connection, lane, 100)]
        for site_id, kind in queue:
            for facts in read_states(self._catalog, site_id):
                job, now = facts.job(kind), self._clock()
                due_at = schedule.next_due(facts, kind, now)
                if job.state not in UNDER_WAY and due_at == now:
                    yield facts, kind
                elif kind is JobKind.PINGS:
                    self._resting[site_id] = due_at or math.inf
                elif job.state is JobState.QUEUED:
                    with self._catalog.write() as connection:
                        if _unchanged(connection, job):
                            jobs.save(connection, job, state=JobState.IDLE)

    def _claim(
        self, facts: ScheduleState, kind: JobKind, node: str
    ) -> tuple[Job, dict[str, str]] | None:
        """The row comes first, so that no job ever runs without one."""
        site, job, now, job_id = facts.site, facts.job(kind), self._clock(), uuid.uuid4().hex
        arguments = {"domain": site.settings.url, "until": str(schedule.deadline(facts, kind, now))}
        urls, rest, cursor = None, 0.0, ""
        with self._catalog.write() as connection:
            if not _unchanged(connection, job):
                return None
            if kind is JobKind.PINGS:
                urls, rest = page_batches.take_pinged(connection, site, job_id, now)
            elif kind is JobKind.SWEEP:
                urls, cursor = page_batches.take_stale(connection, site, job.cursor, now)
            if urls == []:
                done = {
                    "outcome": RunStatus.SUCCEEDED,
                    "ended_at": now,
                    "problems": (),
                    "failures": 0,
                }
                jobs.save(connection, job, state=JobState.IDLE, cursor=cursor, **done)
                return None
            sent = {"id": job_id, "node": node, "sent_at": now, "not_before": now + rest}
            job = jobs.save(
                connection, job, state=JobState.SENT, problems=(), output="", cursor=cursor, **sent
            )
        if urls:
            arguments["urls"] = json.dumps(urls)
        return job, arguments

    def _take_back(self, job: Job) -> None:
        """A node's refusal is not the site's failure."""
        with self._catalog.write() as connection:
            sites.lock_row(connection, job.site_id)
            current = jobs.get(connection, job.site_id, job.kind)
            if current.id == job.id and not current.stopping:
                page_batches.conclude_pinged(connection, job.site_id, job.id, None, self._clock())
                jobs.save(connection, current, state=JobState.QUEUED, cursor="")
                return
        conclude(self._catalog, job, Exit(lost=False), self._clock())

    def _explain_wait(self, lane: tuple[JobKind, ...], problem: str) -> None:
        problems = (Problem(ErrorCode.NO_NODE, problem),)
        with self._catalog.write() as connection:
            jobs.set_problems_of_queued(connection, lane, problems)


def _unchanged(connection: Connection, job: Job) -> bool:
    """Claim the job's site. False if the console has stopped, or asked for, the job meanwhile."""
    claimed = sites.lock_row(connection, job.site_id)
    return claimed and jobs.get(connection, job.site_id, job.kind) == job
