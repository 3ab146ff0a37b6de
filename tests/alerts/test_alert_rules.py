"""When an alert begins and ends, given the runs and jobs in the catalog."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from sitesearch.alerts.review import Reviewer
from sitesearch.catalog.access import installation
from sitesearch.catalog.db.backups import back_up, restore
from sitesearch.catalog.scheduling import jobs
from sitesearch.catalog.scheduling.jobs import JobKind, JobState
from sitesearch.catalog.sites import registry
from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Problem, RunStatus
from tests.support.freshness import add_site

ROOT = "https://example.com/"
FAILED, WORKS = f"The crawl of {ROOT} failed", f"The crawl of {ROOT} works again"
LOGIN, LOGIN_WORKS = f"The login to {ROOT} has stopped working", f"The login to {ROOT} works again"
DOWN = RunStatus.FAILED, ErrorCode.ROBOTS_TXT_FAILED
REFUSED = RunStatus.FAILED, ErrorCode.LOGIN_REFUSED
GOOD = RunStatus.SUCCEEDED, None
POLLS = f"The polls of {ROOT} keep failing"

# Each step is a run's spider, status and problem, and then the messages that it must bring.
STORIES = {
    "only a full crawl that succeeds ends a failure": [
        ("site", *GOOD, []),
        ("site", *DOWN, [FAILED]),
        ("site", RunStatus.FAILED, ErrorCode.PAGES_FAILED, []),
        *[("sitemap", *DOWN, [])] * 3,
        ("pages", *GOOD, []),
        ("feed", *GOOD, []),
        ("site", RunStatus.STOPPED, None, []),
        ("site", RunStatus.PAUSED, None, []),
        ("site", *GOOD, [WORKS]),
        ("site", *GOOD, []),
        ("site", *DOWN, [FAILED]),
    ],
    "a refused login is one trouble, whichever run meets it": [
        ("feed", *REFUSED, [LOGIN]),
        ("pages", *REFUSED, []),
        ("site", *REFUSED, []),
        ("site", *DOWN, []),
        ("site", *GOOD, [LOGIN_WORKS]),
        ("site", RunStatus.RUNNING, None, []),
    ],
    "a refused login after an outage is news": [
        ("site", *DOWN, [FAILED]),
        ("site", RunStatus.FAILED, ErrorCode.LOGIN_FAILED, []),
        ("site", *REFUSED, [LOGIN]),
        ("site", *GOOD, [LOGIN_WORKS]),
    ],
    "polls must fail three times in a row, and pings never count": [
        *[("pages", *DOWN, [])] * 3,
        *[("feed", *DOWN, []), ("feed", *DOWN, []), ("feed", *GOOD, [])],
        *[("feed", *DOWN, []), ("feed", *DOWN, []), ("feed", *DOWN, [POLLS]), ("feed", *DOWN, [])],
        ("sitemap", *GOOD, []),
        ("feed", *GOOD, [f"The polls of {ROOT} work again"]),
    ],
    "an outage that the polls have reported is not reported again by the crawl": [
        *[("feed", *DOWN, []), ("feed", *DOWN, []), ("feed", *DOWN, [POLLS])],
        ("site", *DOWN, []),
        ("feed", *GOOD, []),
        ("site", *GOOD, [WORKS]),
    ],
}


def tell(reader, story):
    site = add_site(reader.catalog, ROOT)
    for number, (spider, status, code, expected) in enumerate(story):
        reader.store_run(site, spider, status, code)
        assert reader.news() == expected, f"step {number}"
    return site


def save_job(reader, site, **changes):
    with reader.catalog.write() as connection:
        jobs.save(connection, jobs.get(connection, site.id, JobKind.CRAWL), **changes)


@pytest.mark.parametrize("name", STORIES)
def test_runs_open_and_end_alerts(reader, name):
    tell(reader, STORIES[name])


@pytest.mark.parametrize(
    ("spider", "in_a_row", "failed", "works"),
    [("site", 1, FAILED, WORKS), ("feed", 3, POLLS, f"The polls of {ROOT} work again")],
)
def test_a_flapping_site_keeps_its_second_alert_open(reader, spider, in_a_row, failed, works):
    def flap(failure_news, success_news):
        early = [(spider, *DOWN, [])] * (in_a_row - 1)
        return [*early, (spider, *DOWN, failure_news), (spider, *GOOD, success_news)]

    tell(reader, flap([failed], [works]) + flap([failed], []) + flap([], []) + flap([], []))
    assert ["stays open" in body for body in reader.bodies] == [False, False, True]
    reader.ahead += 86400
    assert reader.news() == [works]


def test_an_old_failure_is_dated_and_polls_that_were_turned_off_end_their_alert(reader):
    site = tell(reader, [("feed", *DOWN, []), ("feed", *DOWN, [])])
    reader.store_run(site, "feed", *DOWN)
    reader.ahead += 7200
    assert reader.news() == [POLLS] and "This happened at" in reader.body
    for seconds, expected in ((0, []), (86400, [f"The polls of {ROOT} have stopped"]), (0, [])):
        reader.ahead += seconds
        reader.store_run(site, "site", *GOOD)
        assert reader.news() == expected


def test_a_restore_keeps_open_alerts_and_takes_no_running_crawl_for_a_dead_one(
    each_reader, tmp_path
):
    reader, environment = each_reader, each_reader.catalog.environment
    installation.identifier(reader.catalog)
    reader.ahead = -1000
    site, other = tell(reader, [("site", *GOOD, [])]), add_site(reader.catalog, "https://b.example")
    reader.store_run(other, "site", RunStatus.RUNNING)
    back_up(environment, tmp_path / "backup")
    reader.store_run(other, "site", *GOOD)
    reader.store_run(site, "site", *DOWN)
    assert reader.news() == [FAILED]
    restore(environment, tmp_path / "backup", overwrite=True)
    reader.ahead = 0
    assert reader.news() == []
    reader.store_run(site, "site", *GOOD)
    assert reader.news() == [WORKS]


def test_removing_a_site_ends_its_alert_in_either_database(each_reader):
    site = tell(each_reader, STORIES["only a full crawl that succeeds ends a failure"])
    registry.remove(each_reader.catalog, site)
    assert (each_reader.news(), each_reader.news()) == ([f"{ROOT} was removed"], [])


def test_services_that_review_at_once_open_one_alert(each_reader):
    root = "https://example.com/@team/"
    each_reader.store_run(add_site(each_reader.catalog, root), "site", *DOWN)
    with ThreadPoolExecutor(4) as services:
        list(services.map(lambda _: Reviewer(each_reader.catalog).review(), range(4)))
    assert each_reader.news() == [f"The crawl of {root} failed"]
    assert each_reader.body.count("It went wrong.") == 1


def test_a_crawl_that_falls_silent_has_failed_unless_the_scheduler_resumes_it(reader):
    site = add_site(reader.catalog, ROOT)
    reader.store_run(site, "site", RunStatus.RUNNING, job="first")
    reader.ahead += 100
    for failures, expected in ((1, []), (2, []), (3, [FAILED]), (4, [])):
        lost = {"outcome": RunStatus.INTERRUPTED, "failures": failures, "ended_at": reader.now}
        save_job(reader, site, id="first", **lost)
        assert reader.news() == expected
    assert "keeps dying" in reader.body
    reader.store_run(site, "site", *GOOD)
    assert reader.news() == [WORKS]

    reader.store_run(site, "site", RunStatus.RUNNING)
    assert reader.news() == []
    reader.ahead += 100
    assert reader.news() == [FAILED] and "killed or froze" in reader.body


@pytest.mark.parametrize(
    ("job", "said"),
    [
        ({"state": JobState.SENT}, "waited on Scrapyd"),
        ({"problems": (Problem(ErrorCode.JOB_FAILED, "PASSWORD is not set."),)}, "PASSWORD is not"),
        ({"problems": (Problem(ErrorCode.JOB_FAILED, "Traceback: hunter2"),)}, "with an exception"),
    ],
)
def test_a_job_that_never_begins_a_run_is_a_failed_crawl(reader, job, said):
    site = add_site(reader.catalog, ROOT)
    times = {"sent_at": reader.now - 4000, "ended_at": reader.now}
    save_job(reader, site, id="job", outcome=RunStatus.FAILED, **times, **job)
    assert (reader.news(), reader.news()) == ([FAILED], [])
    assert said in reader.body and "hunter2" not in reader.body


def test_no_node_is_one_alert_for_all_sites(each_reader):
    reader = each_reader
    sites = [add_site(reader.catalog, f"https://{name}.example/") for name in "abc"]
    problems = (Problem(ErrorCode.NO_NODE, "Scrapyd does not answer."),)
    for site in sites:
        save_job(reader, site, state=JobState.QUEUED, queued_at=reader.now, problems=problems)
    assert reader.news() == []
    reader.ahead += 200
    assert (reader.news(), reader.news()) == (["No crawl can start"], [])
    reader.store_run(sites[0], "site", RunStatus.RUNNING, job="job")
    assert (reader.news(), reader.news()) == (["Crawls start again"], [])
