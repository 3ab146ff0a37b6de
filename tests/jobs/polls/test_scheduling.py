"""When polls are made, and which of them are left to a run of their own."""

import threading
import time
from contextlib import closing

import pytest

from sitesearch.alerts.review import Reviewer
from sitesearch.catalog.monitoring import alerts
from sitesearch.catalog.scheduling.jobs import JobKind, JobState
from sitesearch.catalog.sites import seeds, sites
from sitesearch.crawl.polling import handler
from sitesearch.jobs.scheduling import agenda
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.jobs.scheduling.cron import run_due
from sitesearch.jobs.scheduling.schedule import HOUR, MINUTE
from sitesearch.model.run import RunStatus, message_of
from sitesearch.model.site import ScrapyProject
from tests.support.freshness import Scheduler, add_site, job_of, runs_of
from tests.support.pages import Reply, xml
from tests.support.polls import MAP, as_crawled, poll, poll_gauges, without_runs


def test_a_large_file_is_left_to_a_run_when_polls_hold_too_much(installed, site, monkeypatch):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    monkeypatch.setattr(handler, "MAX_BYTES_HELD", 0)
    assert poll(scheduler, catalog, stored) == "succeeded"
    site.routes["/sitemap.xml"] = xml(f"{MAP}<!-- {'x' * handler.SMALL_FILE} -->")
    assert poll(scheduler, catalog, stored) == "run"
    monkeypatch.setattr(handler, "MAX_BYTES_HELD", 2 * handler.SMALL_FILE)
    assert [poll(scheduler, catalog, stored) for _ in range(2)] == ["succeeded"] * 2


def test_long_runs_cannot_take_every_slot(catalog, site):
    for number in range(4):
        stored = as_crawled(catalog, f"{site.url}/{number}/")
        sites.set_project(catalog, stored.id, ScrapyProject("mine"))  # so its polls are runs
    with closing(Scheduler(catalog)) as scheduler:
        scheduler.stopped_at, ends = time.time() + HOUR, []
        scheduler.dispatcher._runner.send = lambda _, given: ends.append(float(given["until"]))
        scheduler.until(lambda: ends)
    assert [round((end - scheduler.stopped_at) / MINUTE) for end in ends] == [360, 360, 5, 5]


def test_a_page_that_keeps_failing_is_retried_at_growing_pauses(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    for last_run, expected in ((HOUR / 2, "succeeded"), (2 * HOUR, "run")):
        times = {"checked_at": time.time() - last_run, "unfinished_since": time.time() - 3 * HOUR}
        with catalog.write() as connection:
            connection.execute(seeds.seed_files.update().values(times))
        assert poll(scheduler, catalog, stored) == expected


def test_a_site_that_is_down_needs_no_run_to_be_reported(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)

    def open_alerts():
        Reviewer(catalog).review()
        with catalog.read() as connection:
            return [each.kind for each in alerts.list_all(connection) if not each.ended_at]

    site.routes["/robots.txt"] = Reply(status=500)
    assert [poll(scheduler, catalog, stored, 2 * HOUR) for _ in range(3)] == ["failed"] * 3
    assert site.requested == {"/robots.txt"} and open_alerts() == ["poll"]
    problems = crawl_states(catalog)[stored.id].failures[JobKind.SITEMAP]
    assert "robots.txt could not be read" in message_of(problems)
    assert poll_gauges(catalog)["sitesearch_last_poll_failed"] == 1
    del site.routes["/robots.txt"]
    assert [poll(scheduler, catalog, stored, 3 * HOUR) for _ in range(2)] == ["succeeded"] * 2
    assert open_alerts() == [] and len(runs_of(catalog, stored, "sitemap")) == 4
    assert poll_gauges(catalog) == {
        "sitesearch_last_poll_failed": 0,
        "sitesearch_last_poll_timestamp_seconds": crawl_states(catalog)[stored.id].last_poll,
    }


def test_a_long_retry_after_keeps_every_job_away(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url, sitemaps=[f"{site.url}/map?key=walrus"])
    site.routes["/map?key=walrus"] = Reply(status=429, headers={"Retry-After": "20000"})
    assert poll(scheduler, catalog, stored) == "failed"
    assert "walrus" not in message_of(job_of(catalog, stored, JobKind.SITEMAP).problems)
    site.hits.clear()
    poll(scheduler, catalog, stored, 2 * HOUR)
    assert site.hits == [] and sites.get(catalog, stored.id).not_before > time.time() + 5 * HOUR


@pytest.mark.parametrize("case", ["login", "remembered module", "own module", "missing secret"])
def test_a_poll_that_this_process_cannot_make_is_a_run(installed, site, monkeypatch, case):
    catalog, scheduler = installed
    settings = {
        "login": {"login": {"url": f"{site.url}/login", "fields": {"name": "NAME"}}},
        "missing secret": {"auth": "LOGIN_THAT_IS_NOT_SET"},
    }
    stored = as_crawled(catalog, site.url, **settings.get(case, {}))
    if case == "remembered module":
        sites.set_project(catalog, stored.id, ScrapyProject("mine"))
    if case == "own module":
        monkeypatch.setenv("SCRAPY_SETTINGS_MODULE", "a_module_that_is_not_here")
    assert poll(scheduler, catalog, stored) == "run" and site.hits == []


def test_a_site_that_only_the_nodes_can_reach_is_left_to_them(install, product, site):
    product.env["SCRAPYD_URL"] = site.url  # it is never called
    catalog, scheduler = install(product)
    stored, scheduler = as_crawled(catalog, site.url), without_runs(scheduler)
    site.routes = {"/sitemap.xml": xml(MAP)}
    assert poll(scheduler, catalog, stored) == "succeeded"
    site.routes["/robots.txt"] = Reply(status=502)
    site.hits.clear()
    assert [poll(scheduler, catalog, stored) for _ in range(2)] == ["run", "run"]
    assert len(site.hits) == 1


def test_a_hanging_site_delays_no_other_and_is_polled_by_one_scheduler(catalog, site, other):
    released = threading.Event()
    site.routes = {"/sitemap.xml": lambda _: released.wait(60) and xml(MAP)}
    other.routes = {"/sitemap.xml": xml(MAP)}
    hanging, well = as_crawled(catalog, site.url), as_crawled(catalog, other.url)
    with closing(Scheduler(catalog)) as first, closing(Scheduler(catalog)) as second:
        first.ahead = second.ahead = 16 * MINUTE
        first.until(lambda: job_of(catalog, well, JobKind.SITEMAP).outcome and len(site.hits) == 2)
        second.until_idle()
        assert len(site.hits) == len(other.hits) == 2
        second.ahead += 12 * MINUTE  # the first now seems to have died
        second.until(lambda: len(site.hits) == 4)
    released.set()
    job = job_of(catalog, hanging, JobKind.SITEMAP)
    assert (job.state, job.outcome) == (JobState.IDLE, None)


def test_idle_sites_are_read_again_only_when_due_or_after_a_while(catalog, site, monkeypatch):
    monkeypatch.setattr(agenda, "REREAD_AFTER_PER_SITE", MINUTE)
    polled, now = as_crawled(catalog, site.url, poll=20), time.time()
    planned = agenda.Agenda(catalog)
    assert planned.due_sites(now) == []
    added = add_site(catalog, f"{site.url}/docs/")
    due = [[state.site.id for state in planned.due_sites(now + at)] for at in (10, 30, 61)]
    assert due == [[], [polled.id], [polled.id, added.id]]


def test_cron_waits_for_its_polls(installed, site, other):
    catalog, lines = installed[0], []
    other.routes["/robots.txt"] = Reply(status=500)
    well, _ = as_crawled(catalog, site.url), as_crawled(catalog, other.url)
    assert not run_due(catalog, lines.append, lambda: time.time() + HOUR)
    assert len(lines) == 2 and f"{site.url}/: sitemap poll succeeded." in lines
    assert job_of(catalog, well, JobKind.SITEMAP).outcome is RunStatus.SUCCEEDED
