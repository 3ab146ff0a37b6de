"""The schedule's rules, as pure functions of the schedule state and the time."""

from datetime import datetime

import pytest
from msgspec.structs import replace

from sitesearch.catalog.scheduling.jobs import Job, JobKind
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.jobs.scheduling.schedule import DAY, HOUR, ScheduleState, deadline, due, next_due
from sitesearch.model.run import Run, RunCounts, RunStatus
from sitesearch.model.site import Site

NOW = datetime.fromisoformat("2027-03-27T12:00Z").timestamp()  # summer time begins that night
NIGHT = "22:00-06:00 Europe/Stockholm"


def at(text):
    return datetime.fromisoformat(text).timestamp()


def crawl(ended, status=RunStatus.SUCCEEDED, **changes):
    run = Run(
        id=1,
        site_id=1,
        spider="site",
        job="",
        node="",
        status=status,
        started_at=ended - 10,
        since=ended - 10,
        heartbeat_at=ended,
        finished_at=ended,
        resumable=status in (RunStatus.RUNNING, RunStatus.PAUSED, RunStatus.INTERRUPTED),
        problems=(),
        counts=RunCounts(),
    )
    return replace(run, **changes)


def job(kind=JobKind.CRAWL, **fields):
    return Job(site_id=1, kind=kind, **fields)


def state(run=None, *jobs, seed_kinds=(), **settings):
    site = StoredSite(id=1, settings=Site(url="https://example.com/", **settings))
    runs = {"site": run} if run else {}
    return ScheduleState(site, runs, {job.kind: job for job in jobs}, frozenset(seed_kinds))


def test_a_new_site_is_crawled_at_once_and_then_every_three_days():
    assert due(state(sitemaps=("https://example.com/map.xml",)), NOW) == [JobKind.CRAWL]
    assert due(state(crawl(NOW)), NOW + 3 * DAY - 60) == []
    assert due(state(crawl(NOW)), NOW + 3 * DAY) == [JobKind.CRAWL]
    assert due(state(crawl(NOW), recrawl=HOUR), NOW + HOUR) == [JobKind.CRAWL]
    assert due(state(crawl(NOW), recrawl=0), NOW + 300 * DAY) == []


def test_only_the_sitemaps_and_feeds_that_a_site_has_and_uses_are_polled():
    both, later = ("sitemap", "feed"), NOW + 15 * 60
    assert due(state(crawl(NOW), seed_kinds=both), later - 1) == []
    assert due(state(crawl(NOW), seed_kinds=both), later) == [JobKind.SITEMAP, JobKind.FEED]
    assert due(state(crawl(NOW), seed_kinds=["feed"]), later) == [JobKind.FEED]
    assert due(state(crawl(NOW), seed_kinds=both, sources=("links",)), later) == []
    assert due(state(crawl(NOW), seed_kinds=both, poll=0), later) == []


def test_an_unscheduled_site_and_one_that_asked_us_to_wait_are_left_alone():
    new = state()
    assert due(replace(new, site=replace(new.site, scheduled=False)), NOW) == []
    waiting = replace(new, site=replace(new.site, not_before=NOW + HOUR))
    assert [next_due(waiting, kind, NOW) for kind in (JobKind.CRAWL, JobKind.PINGS)] == [
        NOW + HOUR
    ] * 2


def test_a_crawl_keeps_to_its_window_across_the_change_to_summer_time():
    """A crawl that needs 16 hours, with the clock stepped a minute at a time."""
    run, left, now, periods = None, 16 * HOUR, NOW, []
    while now < NOW + 4 * DAY:
        current = state(run, seed_kinds=["sitemap"], crawl_window=NIGHT)
        assert not left or JobKind.SITEMAP not in due(current, now)
        if JobKind.CRAWL in due(current, now):
            end = min(deadline(current, JobKind.CRAWL, now), now + left)
            left -= end - now
            start = periods.pop()[0] if periods and periods[-1][1] == now else now
            periods.append((start, end))
            run, now = crawl(end, RunStatus.PAUSED if left else RunStatus.SUCCEEDED), end
        else:
            now += 60
    assert periods == [
        (at("2027-03-27T22:00+01:00"), at("2027-03-28T06:00+02:00")),  # seven hours
        (at("2027-03-28T22:00+02:00"), at("2027-03-29T06:00+02:00")),
        (at("2027-03-29T22:00+02:00"), at("2027-03-29T23:00+02:00")),
    ]


def test_the_window_holds_back_neither_the_owner_nor_a_short_poll():
    asked = state(crawl(NOW - 60), job(requested=True), crawl_window=NIGHT)
    assert due(asked, NOW) == [JobKind.CRAWL]
    polled = state(crawl(NOW - DAY), seed_kinds=["feed"], crawl_window=NIGHT)
    assert due(polled, NOW) == [JobKind.FEED]
    assert deadline(polled, JobKind.FEED, NOW) == NOW + 60


@pytest.mark.parametrize(("failures", "minutes"), [(1, 5), (2, 10), (5, 80), (5000, 24 * 60)])
def test_failed_crawls_back_off(failures, minutes):
    failed = job(outcome=RunStatus.FAILED, ended_at=NOW, failures=failures)
    assert next_due(state(None, failed), JobKind.CRAWL, NOW) == NOW + minutes * 60


def test_a_crawl_by_hand_ends_the_back_off():
    failed = job(outcome=RunStatus.FAILED, ended_at=NOW - HOUR, failures=1)
    assert due(state(crawl(NOW - 60), failed), NOW) == []


def test_a_crawl_that_died_is_resumed_at_once_unless_it_keeps_dying():
    assert due(state(crawl(NOW - 5, RunStatus.RUNNING)), NOW) == []
    assert due(state(crawl(NOW - 61, RunStatus.RUNNING)), NOW) == [JobKind.CRAWL]
    for failures, wait in ((1, 0), (3, 0), (4, 60), (6, 240)):
        died = job(outcome=RunStatus.INTERRUPTED, ended_at=NOW, failures=failures)
        assert next_due(state(None, died), JobKind.CRAWL, NOW) == NOW + wait


def test_a_crawl_that_was_stopped_stays_stopped_until_it_is_next_due():
    stopped = state(crawl(NOW, RunStatus.STOPPED, resumable=True), seed_kinds=["sitemap"])
    assert due(stopped, NOW + 2 * DAY) == []
    assert due(stopped, NOW + 3 * DAY) == [JobKind.CRAWL]


@pytest.mark.parametrize("outcome", [RunStatus.FAILED, RunStatus.INTERRUPTED])
def test_a_new_ping_waits_a_minute_at_most_however_many_jobs_have_failed(outcome):
    failing = job(JobKind.PINGS, outcome=outcome, ended_at=NOW, failures=30)
    assert next_due(state(None, failing), JobKind.PINGS, NOW) == NOW + 60
