"""What an owner can ask of the scheduler, and see of it. Any process on the catalog may ask."""

import time
from typing import Literal

from msgspec import Struct

from sitesearch.catalog import jobs, runs, sites
from sitesearch.catalog.database import Catalog
from sitesearch.catalog.jobs import UNDER_WAY, Kind, State
from sitesearch.jobs.facts import read_facts
from sitesearch.jobs.schedule import Facts, last_attempt, next_due
from sitesearch.model.run import Run, Status


class Standing(Struct, frozen=True, kw_only=True):
    """Where a site's full crawl stands."""

    state: Literal["idle", "queued", "running", "stopping"]
    run: Run | None  # the latest, with its live tally while it runs
    node: str  # the Scrapyd that has it, if one does
    next_crawl: float | None  # None while one runs, and where none is scheduled
    next_poll: float | None
    errors: dict[Kind, str]  # for each kind of job whose last try failed, why


def request_crawl(catalog: Catalog, site_id: int) -> bool:
    """Have the site crawled now, whatever its window. False if a crawl was already under way."""
    with catalog.write() as connection:
        if not sites.claim(connection, site_id):
            return False
        sites.update(connection, site_id, scheduled=True)
        job = jobs.get(connection, site_id, Kind.CRAWL)
        if job.state is State.IDLE:
            queued = {"state": State.QUEUED, "queued_at": time.time(), "failures": 0}
            jobs.save(connection, job, requested=True, **queued)
        else:
            jobs.save(connection, job, requested=True)
    return job.state is State.IDLE or job.stopping


def stop_crawl(catalog: Catalog, site_id: int) -> bool:
    """Stop the site's crawl, be it queued, running or paused. False if there was none."""
    with catalog.write() as connection:
        if not sites.claim(connection, site_id):
            return False
        job = jobs.get(connection, site_id, Kind.CRAWL)
        running = runs.request_stop(connection, site_id)
        last = runs.history(connection, site_id, Kind.CRAWL.spider, limit=1)
        waiting = job.requested or any(
            run.status in (Status.PAUSED, Status.INTERRUPTED) for run in last
        )
        if job.state in UNDER_WAY:
            jobs.save(connection, job, stopping=True, requested=False)
        elif job.state is State.QUEUED or waiting:
            ending = {"outcome": Status.STOPPED, "ended_at": time.time(), "error": ""}
            jobs.save(connection, job, state=State.IDLE, requested=False, **ending)
    return bool(running) or waiting or job.state is not State.IDLE


def standings(catalog: Catalog, site_id: int | None = None) -> dict[int, Standing]:
    """By the site's id: of every site, or of one."""
    now = time.time()
    return {facts.site.id: _standing(facts, now) for facts in read_facts(catalog, site_id)}


def _standing(facts: Facts, now: float) -> Standing:
    job = facts.job(Kind.CRAWL)
    attempts = {kind: last_attempt(facts, kind, now) for kind in Kind}
    errors = {kind: last.error for kind, last in attempts.items() if last and last.error}
    errors |= {j.kind: j.error for j in facts.jobs.values() if j.state is State.QUEUED and j.error}
    last = attempts[Kind.CRAWL]
    running = job.state in UNDER_WAY or (last is not None and last.status is Status.RUNNING)
    waiting: Literal["idle", "queued"] = "queued" if job.state is State.QUEUED else "idle"
    polls = (next_due(facts, kind, now) for kind in (Kind.SITEMAP, Kind.FEED))
    return Standing(
        state="stopping" if job.stopping else "running" if running else waiting,
        run=facts.runs.get(Kind.CRAWL.spider),
        node=job.node if job.state in UNDER_WAY else "",
        next_crawl=None if running else next_due(facts, Kind.CRAWL, now),
        next_poll=min(filter(None, polls), default=None),
        errors=errors,
    )
