"""The states of a request to index a page that a browser's test could only wait for."""

import time
from contextlib import closing

import pytest
from msgspec.structs import replace

from sitesearch.admin.pages import index_page, indexing_status
from sitesearch.catalog.scheduling import jobs, pings, runs
from sitesearch.catalog.urls import pages
from sitesearch.index import open_index
from sitesearch.indexing.flushing import flush_or_fail
from sitesearch.jobs.scheduling import page_batches
from sitesearch.model.document import page_id
from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Problem, RunStatus
from tests.support.stored_pages import store

ROOT, URL = "https://example.com/", "https://example.com/a"


@pytest.fixture
def stored(catalog):
    return store(catalog, ROOT, [URL])


def status(catalog, stored, **row):
    with catalog.write() as connection:
        pings.save(connection, [pings.PingedPage(site_id=stored.id, url=URL, **row)] if row else [])
    with closing(open_index(catalog.environment, "default")) as index:
        found = indexing_status(catalog, index, stored, URL)
    return f"{found.state} {found.reason}: {found.detail}"


def test_a_step_that_takes_long_is_delayed_with_its_cause(catalog, stored):
    long_ago, soon = time.time() - 3600, time.time() + 3600
    assert status(catalog, stored, due_at=long_ago).startswith("delayed indexed: No job has")
    assert status(catalog, stored, job="j", fetched_at=soon) == "fetching indexed: "
    assert "The site is slow" in status(catalog, stored, job="j", fetched_at=long_ago)
    problem = Problem(ErrorCode.ROBOTS_TXT_FAILED, "robots.txt answered 503.")
    with catalog.write() as connection:
        jobs.save(
            connection, jobs.get(connection, stored.id, jobs.JobKind.PINGS), problems=(problem,)
        )
    assert status(catalog, stored, due_at=soon) == f"delayed indexed: {problem.message}"


def test_only_a_page_that_the_index_has_is_indexed(catalog, stored):
    fetched = {"reason": "indexed", "fetched_at": time.time() + 3600}
    assert status(catalog, stored, **fetched) == "sending indexed: "
    assert "has not taken it yet" in status(catalog, stored, **fetched | {"fetched_at": 1})
    flush_or_fail(catalog, "default")
    assert status(catalog, stored) == "indexed indexed: "
    with catalog.write() as connection:
        pages.delete(connection, stored.id, [page_id(URL)])
    assert status(catalog, stored) == "left-out None: "


def test_a_page_that_its_job_passed_over_is_not_called_fetched(catalog, stored):
    index_page(catalog, stored, URL)
    now = time.time()
    run = replace(
        runs.begin(catalog, stored.id, "pages", "j", now, full=False), status=RunStatus.SUCCEEDED
    )
    with catalog.write() as connection:
        page_batches.take_pinged(connection, stored, "j", now)
        page_batches.finish_pinged(connection, stored.id, "j", run, now)
    assert status(catalog, stored).startswith("skipped indexed: The crawler passed over it")
