"""Polling sitemaps and feeds in the scheduler's own process, so that only a change starts a run."""

import asyncio
import logging
import math
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import jobs
from sitesearch.catalog.scheduling.jobs import Job, JobState
from sitesearch.jobs.scheduling import schedule
from sitesearch.jobs.scheduling.background_loop import BackgroundLoop
from sitesearch.jobs.scheduling.poll_outcomes import record_poll
from sitesearch.jobs.scheduling.schedule import HOUR, MAX_POLL_TIME, POLLS, ScheduleState
from sitesearch.jobs.scheduling.state import read_states
from sitesearch.model.errors import ConfigError
from sitesearch.model.run import RunStatus

if TYPE_CHECKING:
    from sitesearch.crawl.polling.poll import PollResult

logger = logging.getLogger(__name__)

MAX_UNDER_WAY = 200  # each has a connection open, and a site that hangs only waits on its own
# Polls take CPU time from searches, so those that fall due together are spread over the ticks.
MAX_STARTS_PER_TICK = 4
LEFT_TO_NODES_FOR = 6 * HOUR


@dataclass(frozen=True)
class _Poll:
    state: ScheduleState
    jobs: list[Job]  # the site's sitemap job, its feed job or both, as they were claimed
    result: "Future[PollResult | None]"  # None if the poll could not tell


class Poller:
    """Makes the polls that are due. A job's state POLLING keeps other schedulers from its poll."""

    def __init__(self, catalog: Catalog, clock: Callable[[], float]) -> None:
        self._catalog, self._clock = catalog, clock
        self._has_nodes = bool(catalog.environment.scrapyd_urls)
        self._loop = BackgroundLoop("polls", MAX_UNDER_WAY)
        self._waiting: deque[int] = deque()  # site ids
        self._under_way: dict[int, _Poll] = {}  # by site id
        # By site id: until when its polls are runs on Scrapyd, because one failed from here.
        self._left_to_nodes: dict[int, float] = {}

    def __len__(self) -> int:
        """The number of sites that this process is polling, or is about to."""
        return len(self._waiting) + len(self._under_way)

    def can_poll(self, state: ScheduleState) -> bool:
        """Whether a request from this process is the same as one from a run of the site."""
        site = state.site
        # A login form is read in a worker process or a browser. A user's code may change requests.
        if site.settings.login or site.project.settings_module or site.project.spider:
            return False
        if not state.runs:  # there is nothing to compare with
            return False
        if self._has_nodes:
            return self._left_to_nodes.get(site.id, -math.inf) < self._clock()
        return not self._has_user_settings

    def plan(self, due: Iterable[Job]) -> None:
        """Replace the waiting polls with these. The site that was polled longest ago goes first."""
        ordered = sorted(due, key=lambda job: job.ended_at)
        self._waiting = deque(dict.fromkeys(job.site_id for job in ordered))

    def collect_ended(self) -> list[Job]:
        """Record the polls that have ended. Returns the jobs that need no run."""
        ended = []
        for site_id, poll in list(self._under_way.items()):
            if poll.result.done():
                ended += self._record(poll)
                del self._under_way[site_id]
        return ended

    def start_some(self) -> None:
        room = min(MAX_STARTS_PER_TICK, MAX_UNDER_WAY - len(self._under_way))
        for _ in range(min(room, len(self._waiting))):
            if (site_id := self._waiting.popleft()) not in self._under_way:
                for state in read_states(self._catalog, site_id):
                    self._start(state)

    def close(self) -> None:
        """Break off the polls under way, and leave them due."""
        self._loop.close()
        for poll in self._under_way.values():
            with self._catalog.write() as connection:
                for job in poll.jobs:
                    if jobs.lock_if_unchanged(connection, job):
                        jobs.save(connection, job, state=JobState.IDLE)
        self._under_way.clear()

    @cached_property
    def _has_user_settings(self) -> bool:
        """Whether jobs begin with a user's settings module, which a site may not remember yet."""
        from sitesearch.crawl.project.settings_module import has_user_settings

        return has_user_settings()

    def _start(self, state: ScheduleState) -> None:
        now = self._clock()
        due = [state.job(kind) for kind in schedule.due(state, now) if kind in POLLS]
        if not (due and self.can_poll(state)):
            return
        with self._catalog.write() as connection:
            claimed = [
                jobs.save(connection, job, state=JobState.POLLING, sent_at=now)
                for job in due
                if schedule.is_free(job, now) and jobs.lock_if_unchanged(connection, job)
            ]
        if claimed:
            result = self._loop.submit(self._poll(state, claimed))
            self._under_way[state.site.id] = _Poll(state, claimed, result)

    async def _poll(self, state: ScheduleState, claimed: list[Job]) -> "PollResult | None":
        from sitesearch.crawl.polling.poll import poll_site

        kinds = [job.kind.value for job in claimed]
        failing = [job.kind.value for job in claimed if job.outcome is RunStatus.FAILED]
        try:
            async with asyncio.timeout(MAX_POLL_TIME):
                return await poll_site(self._catalog, state.site, kinds, failing)
        except (ConfigError, TimeoutError):
            return None  # the run reports a missing credential, unless its node has it
        except Exception:
            logger.exception("The poll of %s broke off, so a run makes it.", state.site.scope.root)
            return None

    def _record(self, poll: _Poll) -> list[Job]:
        found, site, now = poll.result.result(), poll.state.site, self._clock()
        is_told_to_wait = found and found.not_before > site.not_before
        is_in_doubt = found is None or found.failures or found.has_unanswered
        if self._has_nodes and is_in_doubt and not is_told_to_wait:
            # Perhaps only the nodes can reach the site, or hold its credentials.
            self._left_to_nodes[site.id], found = now + LEFT_TO_NODES_FOR, None
        return record_poll(self._catalog, poll.state, poll.jobs, found, now)
