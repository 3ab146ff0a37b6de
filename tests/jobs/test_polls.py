"""Polls from the scheduler's own process. Where only the decision is tested, no run is started."""

import gzip
import json
import subprocess
import threading
import time
from contextlib import closing
from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest

from sitesearch.alerts.review import Reviewer
from sitesearch.catalog.monitoring import alerts
from sitesearch.catalog.monitoring.statistics import read_statistics
from sitesearch.catalog.scheduling import jobs, runs
from sitesearch.catalog.scheduling.jobs import JobKind, JobState
from sitesearch.catalog.sites import seeds, sites
from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.crawl.http.connections import Connections
from sitesearch.crawl.polling import handler
from sitesearch.extract.seed_digest import seed_file_digest, stampless_digest
from sitesearch.jobs.scheduling import agenda
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.jobs.scheduling.cron import run_due
from sitesearch.jobs.scheduling.schedule import HOUR, MINUTE
from sitesearch.model.run import RunStatus, message_of
from sitesearch.model.site import ScrapyProject
from sitesearch.web.monitoring.metrics import _poll_metrics
from tests.support.freshness import Scheduler, add_site, job_of, runs_of
from tests.support.pages import Reply, page, redirect, rss, sitemap, sitemap_index, text, xml

MAP = sitemap("/a")


def as_crawled(catalog, url, **settings):
    """Store a site as a crawl leaves it, with MAP as its sitemap."""
    stored = add_site(catalog, url, **{"retries": 0, "recrawl": 0, **settings})
    address = f"{url}/sitemap.xml"
    file = SeedFile(
        address, "sitemap", 0, entries=1, digest=seed_file_digest(MAP.encode(), address)
    )
    with catalog.write() as connection:
        seeds.save_files(connection, stored.id, [file])
        runs.add(connection, stored.id, "site", "", time.time())
        connection.execute(runs.runs.update().values(status="succeeded"))
    return stored


def without_runs(scheduler):
    """Give the scheduler no place for runs, so that a job that needs one stays queued."""
    scheduler.dispatcher._runner.nodes = list
    return scheduler


def poll(scheduler, catalog, stored, after=16 * MINUTE):
    """Let time pass. Returns "run" if the sitemaps need one, or else how their poll ended."""
    scheduler.ahead += after
    dispatcher = scheduler.dispatcher
    while dispatcher.tick() is None or dispatcher.under_way:  # every job has its own time limit
        time.sleep(0.01)
    job = job_of(catalog, stored, JobKind.SITEMAP)
    if job.state is not JobState.QUEUED:
        return job.outcome
    with catalog.write() as connection:
        jobs.save(connection, job, state=JobState.IDLE)
    return "run"


def poll_gauges(catalog):
    with catalog.read() as connection:
        metrics = _poll_metrics(read_statistics(connection, time.time()))
    return {sample.name: sample.value for metric in metrics for sample in metric.samples}


@pytest.fixture
def installed(install, product, site, monkeypatch):
    site.routes = {"/sitemap.xml": xml(MAP)}
    catalog, scheduler = install(product)
    monkeypatch.setattr(subprocess, "Popen", None)  # no process may be started
    return catalog, without_runs(scheduler)


def test_only_a_change_starts_a_run_and_none_is_forgotten(install, product, site):
    def lists(*paths):
        return Reply(sitemap(*paths), "application/xml", etag=True)

    feed = '<link rel="alternate" type="application/rss+xml" href="/rss">'
    site.routes = {
        "/": page("home", head=feed),
        "/rss": rss(f"<link>{site.url}/</link>"),
        "/robots.txt": text("Sitemap: /index.xml"),
        "/index.xml": Reply(sitemap_index(f"{site.url}/moved.xml"), "application/xml", etag=True),
        "/moved.xml": redirect("/pages.xml"),
        "/pages.xml": lists(f"{site.url}/"),
    }
    product.crawl(site.url, retries=0)
    catalog, scheduler = install(product)
    (stored,) = sites.list_all(catalog)
    site.hits.clear()
    assert poll(scheduler, catalog, stored) == "succeeded"
    assert [(hit.path, hit.status) for hit in site.hits] == [
        *[("/robots.txt", 200), ("/index.xml", 304), ("/moved.xml", 301), ("/pages.xml", 304)],
        ("/rss", 200),
    ]
    assert scheduler.dispatcher._local._fork_server is None
    assert crawl_states(catalog)[stored.id].last_poll > time.time() + 15 * MINUTE

    site.routes |= {"/pages.xml": lists(f"{site.url}/new"), "/new": Reply(status=500)}
    poll(scheduler, catalog, stored)
    site.routes["/new"] = page("walrus")
    for _ in range(2):
        assert poll(scheduler, catalog, stored, HOUR) == "succeeded"
    assert runs_of(catalog, stored, "sitemap")[-1].counts.reasons == {"indexed": 2}
    assert [run.counts.added for run in runs_of(catalog, stored, "sitemap")] == [0, 1]
    assert runs_of(catalog, stored, "feed") == []


def test_content_decides_where_validators_do_not(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    site.routes["/sitemap.xml"] = Reply(f"{MAP}<!-- made at 12:00 -->", "text/xml", etag=True)
    assert [poll(scheduler, catalog, stored) for _ in range(2)] == ["succeeded"] * 2
    assert [hit.status for hit in site.hits if hit.path != "/robots.txt"] == [200, 304]
    site.routes["/sitemap.xml"] = Reply(sitemap("/b"), "text/xml", etag=True)
    assert [poll(scheduler, catalog, stored) for _ in range(2)] == ["run", "run"]
    first, later = (gzip.compress(MAP.encode(), mtime=at) for at in (1, 2))
    assert seed_file_digest(first, site.url) == seed_file_digest(later, site.url)


def test_the_time_of_the_request_is_no_change_and_an_older_date_is(install, product, site):
    def lists(date):
        return xml(MAP.replace("</loc>", f"</loc><lastmod>{date.isoformat()}</lastmod>"))

    site.routes = {
        "/sitemap.xml": lambda _: lists(datetime.now(UTC)),
        "/": page("home"),
        "/a": page("alpha"),
    }
    product.crawl(site.url)
    catalog, scheduler = install(product)
    (stored,), scheduler = sites.list_all(catalog), without_runs(scheduler)
    assert poll(scheduler, catalog, stored) == "succeeded"
    site.routes["/sitemap.xml"] = lists(datetime.now(UTC) - timedelta(minutes=1))
    assert poll(scheduler, catalog, stored) == "run"


@pytest.mark.parametrize(
    ("tag", "spell"),
    [
        ("lastmod", datetime.isoformat),
        ("updated", datetime.isoformat),
        ("pubDate", format_datetime),
    ],
)
def test_the_time_of_the_request_is_known_in_any_zone(tag, spell):
    def digest_at(at, age=0):
        date = datetime.fromtimestamp(at - age, timezone(timedelta(hours=-11)))
        wrong = f"<{tag}>{date:%F}T25:61:00 or so</{tag}>"
        return stampless_digest(f"<{tag}>{spell(date)}</{tag}>{wrong}".encode(), "/map", at, at)

    assert digest_at(1e9) == digest_at(1e9 + 900) != ""
    assert digest_at(1e9, age=10) == ""


def test_a_sitemap_that_has_left_its_index_starts_no_more_runs(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    with catalog.write() as connection:
        settings = json.dumps({"url": f"{site.url}/sitemap.xml"})
        sites.update(connection, stored.id, settings=settings, whole_host=True)
        seeds.save_files(connection, stored.id, [SeedFile(f"{site.url}/old.xml", "sitemap", 0)])
    assert poll(scheduler, catalog, stored) == "succeeded"
    site.fallback = page("Not found")
    assert poll(scheduler, catalog, stored) == "succeeded"


def test_a_guessed_index_names_its_sitemaps_whatever_robots_txt_says(installed, site):
    catalog, scheduler = installed
    stored, index, child = as_crawled(catalog, site.url), "/sitemap.xml", "/sitemap.xml?part=1"
    files = [
        SeedFile(site.url + index, "sitemap", 0, '"1"', children=[site.url + child]),
        SeedFile(site.url + child, "sitemap", 0),
    ]
    with catalog.write() as connection:
        seeds.save_files(connection, stored.id, files)
    rules = text("User-agent: *\nDisallow: /*?")
    site.routes = {"/robots.txt": rules, index: Reply("", status=304), child: xml(MAP)}
    assert poll(scheduler, catalog, stored) == "run"


@pytest.mark.parametrize("answer", [Reply(status=404), page("Not found")], ids=["404", "page"])
def test_a_run_looks_for_a_guessed_sitemap_that_has_gone(installed, site, answer):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    site.routes["/sitemap.xml"] = answer
    assert poll(scheduler, catalog, stored) == "run"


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


def test_a_poll_obeys_the_robots_txt_of_the_moment(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    site.routes["/robots.txt"] = text("User-agent: *\nDisallow: /sitemap")
    assert poll(scheduler, catalog, stored) == "failed" and site.requested == {"/robots.txt"}
    site.hits.clear()
    site.routes["/robots.txt"] = text(rules := "User-agent: *\nCrawl-delay: 0.2")
    began = time.monotonic()
    assert poll(scheduler, catalog, stored, HOUR) == "succeeded"
    assert site.hits[1].at - began >= 0.2
    with catalog.read() as connection:
        assert sites.robots(connection, stored.id) == rules
    site.routes |= {"/robots.txt": text("Sitemap: /other.xml"), "/other.xml": xml(MAP)}
    assert poll(scheduler, catalog, stored) == "run"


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


def test_a_sitemap_that_has_gone_starts_a_run_and_one_that_fails_does_not(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url, sitemaps=[f"{site.url}/sitemap.xml"])
    site.routes["/sitemap.xml"] = Reply(status=500)
    assert poll(scheduler, catalog, stored) == "failed"
    problems = job_of(catalog, stored, JobKind.SITEMAP).problems
    assert "/sitemap.xml: The server answered 500" in message_of(problems)
    del site.routes["/sitemap.xml"]
    assert poll(scheduler, catalog, stored, HOUR) == "run"


def test_a_long_retry_after_keeps_every_job_away(installed, site):
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url, sitemaps=[f"{site.url}/map?key=walrus"])
    site.routes["/map?key=walrus"] = Reply(status=429, headers={"Retry-After": "20000"})
    assert poll(scheduler, catalog, stored) == "failed"
    assert "walrus" not in message_of(job_of(catalog, stored, JobKind.SITEMAP).problems)
    site.hits.clear()
    poll(scheduler, catalog, stored, 2 * HOUR)
    assert site.hits == [] and sites.get(catalog, stored.id).not_before > time.time() + 5 * HOUR


def test_credentials_go_to_the_site_alone(installed, site, other, monkeypatch, caplog):
    catalog, scheduler = installed
    monkeypatch.setenv("KEY", "a-secret-key-0123456789")
    monkeypatch.setenv("LOGIN", "crawler:a-secret-password")
    settings = {"auth": "LOGIN", "headers": {"X-Key": "KEY"}}
    stored = as_crawled(catalog, site.url, signature_agent="https://bot.example", **settings)
    site.routes["/sitemap.xml"], other.routes["/map"] = redirect(f"{other.url}/map"), xml(MAP)
    with caplog.at_level("DEBUG"):
        poll(scheduler, catalog, stored)
    secret_names = {"Authorization", "X-Key", "Signature"}
    for hit in site.hits:
        assert secret_names <= set(hit.headers) and "UID/" in hit.headers["User-Agent"]
    (elsewhere,) = other.hits
    assert not secret_names & set(elsewhere.headers) and "UID/" not in str(elsewhere.headers)
    assert len(site.hits) == 2 and "a-secret" not in caplog.text


def test_a_public_site_cannot_lead_a_poll_to_a_private_address(installed, site, other, monkeypatch):
    async def is_intranet(_):
        return False

    monkeypatch.setattr(Connections, "_is_intranet", is_intranet)
    catalog, scheduler = installed
    stored = as_crawled(catalog, site.url)
    site.routes["/sitemap.xml"], other.routes["/map"] = redirect(f"{other.url}/map"), xml(MAP)
    assert poll(scheduler, catalog, stored) == "failed" and other.hits == []
    assert "private network" in message_of(job_of(catalog, stored, JobKind.SITEMAP).problems)


def test_polls_do_not_keep_trying_a_refused_password(installed, site, monkeypatch):
    catalog, scheduler = installed
    monkeypatch.setenv("LOGIN", "crawler:old")
    stored = as_crawled(catalog, site.url, auth="LOGIN")
    site.routes, site.fallback = {}, Reply(status=401)
    assert [poll(scheduler, catalog, stored, HOUR) for _ in range(2)] == ["failed"] * 2
    assert len(site.hits) == 2


def test_a_poll_gets_an_oauth_token_and_stops_when_its_client_is_refused(
    installed, site, other, monkeypatch
):
    catalog, scheduler = installed
    monkeypatch.setenv("CLIENT", "crawler")
    client = {"token_url": f"{other.url}/token", "client_id": "CLIENT", "client_secret": "CLIENT"}
    stored = as_crawled(catalog, site.url, oauth=client)
    other.routes["/token"] = Reply(json.dumps({"access_token": "t0k3n"}), "application/json")
    assert poll(scheduler, catalog, stored) == "succeeded"
    assert {hit.headers["Authorization"] for hit in site.hits} == {"Bearer t0k3n"}
    other.routes["/token"] = Reply('{"error": "invalid_client"}', "application/json", 401)
    other.hits.clear()
    assert [poll(scheduler, catalog, stored, HOUR) for _ in range(2)] == ["failed"] * 2
    assert len(other.hits) == 2  # one attempt, in each of the two ways to send a secret


def test_a_poll_goes_through_the_proxy_and_keeps_the_size_limit(
    installed, site, other, monkeypatch
):
    catalog, scheduler = installed
    monkeypatch.setenv("http_proxy", other.url)
    monkeypatch.setenv("no_proxy", "")
    stored = as_crawled(catalog, site.url, max_file_size=2000)
    other.routes[f"{site.url}/sitemap.xml"] = xml(MAP)
    assert poll(scheduler, catalog, stored) == "succeeded" and site.hits == []
    other.routes[f"{site.url}/sitemap.xml"] = xml(f"{MAP}<!-- {'x' * 2000} -->")
    assert poll(scheduler, catalog, stored) == "failed"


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
