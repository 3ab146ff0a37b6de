"""What schema version 1 stored opens whole in version 2, in both databases and from a backup.

releases/1-postgresql.sql and releases/1-backup.sql are dumps of one version 1 catalog and of its
backup. They are never edited. The search server was away, so events and changes wait. The second
crawl of site 1 met a maintenance page at five addresses and a 404 at a sixth, and the guard holds
those changes. The job of site 2 failed before it began a run. One IndexNow page is queued.
The sites' server no longer exists, so no test may crawl them.
"""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path

import msgspec
import pytest

from sitesearch.catalog.db import backups, migrations
from sitesearch.catalog.db.database import SQLITE_FILE, Catalog
from sitesearch.catalog.db.schema import open_catalog, stored_version
from sitesearch.catalog.monitoring import analytics, events
from sitesearch.catalog.scheduling import jobs, pings, runs
from sitesearch.catalog.scheduling.jobs import JobKind
from sitesearch.catalog.sites import registry, seeds, sites
from sitesearch.catalog.urls import backlinks, documents, pending, staged_changes
from sitesearch.config.environment import Environment
from sitesearch.indexing import holds
from sitesearch.jobs.scheduling.control import crawl_states, request_crawl
from sitesearch.model.errors import ErrorCode
from sitesearch.model.event import Event, RunEnded
from sitesearch.model.fetch import FetchResult
from tests.support.freshness import add_site
from tests.support.postgres import execute, fresh_database

RELEASES = Path(__file__).with_name("releases")
NAMES_AND_TYPES = """
    SELECT relname::text, relkind::text FROM pg_class WHERE relnamespace = 'public'::regnamespace
    UNION ALL SELECT conname::text, pg_get_constraintdef(oid) FROM pg_constraint
        WHERE connamespace = 'public'::regnamespace AND contype != 'n'
    UNION ALL SELECT table_name || '.' || column_name, data_type || ' ' || is_nullable
        FROM information_schema.columns WHERE table_schema = 'public'
"""


def load_sqlite(file):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript((RELEASES / "1-backup.sql").read_text())


def load_postgresql(url):
    execute(url, (RELEASES / "1-postgresql.sql").read_text())


def opened(environment):
    return closing(open_catalog(environment, check_node=False))


@pytest.fixture(params=["sqlite", "postgresql"])
def empty(request, tmp_path):
    """The environment of each database in turn, with no tables yet."""
    url = request.getfixturevalue("database_url") if request.param == "postgresql" else ""
    return Environment(data_dir=tmp_path / "data", database_url=url, secret="sample")


def load_version1(environment, *statements):
    """Put the sample in the environment's database, then run the statements on it."""
    if environment.database_url:
        load_postgresql(environment.database_url)
    else:
        load_sqlite(environment.folder() / SQLITE_FILE)
    with closing(Catalog(environment)) as unmigrated, unmigrated.write() as connection:
        for statement in statements:
            connection.exec_driver_sql(statement)
    return environment


@pytest.fixture(params=["opened", "restored"])
def migrated(request, empty, tmp_path):
    """The sample in each database: migrated in place, and restored from its backup."""
    if request.param == "restored":
        load_sqlite(tmp_path / "backup")
        assert backups.restore(empty, tmp_path / "backup", overwrite=False).same_secret
    else:
        load_version1(empty)
    with opened(empty) as catalog:
        yield catalog


def titles(catalog):
    return sorted(document.title for document in documents.in_collection(catalog, "default"))


def test_held_replacements_keep_their_content_and_can_be_confirmed(migrated):
    assert titles(migrated) == ["apple", "banana", "cherry", "damson", "elder", "home", "leaving"]
    assert holds.confirm(migrated, sites.get(migrated, 1)) == 6
    assert titles(migrated) == ["Maintenance", "home"]  # the five copies are duplicates


def test_every_key_of_a_packed_record_is_still_read(migrated):
    """msgspec skips a key that it does not know, so a missed renaming would raise no error."""
    with migrated.read() as connection:
        for query, kind in [
            ("SELECT fetch_result FROM staged_changes", FetchResult),
            ("SELECT body FROM events", Event),
        ]:
            records = connection.exec_driver_sql(query).scalars().all()
            assert records
            for packed in records:
                repacked = msgspec.msgpack.encode(msgspec.msgpack.decode(packed, type=kind))
                assert key_paths(packed) <= key_paths(repacked)


def key_paths(packed):
    def walk(value, path):
        for key, inner in value.items() if isinstance(value, dict) else ():
            yield (*path, key)
            yield from walk(inner, (*path, key))

    return set(walk(msgspec.msgpack.decode(packed), ()))


def test_runs_and_the_waiting_events_about_them_keep_their_counts_and_messages(migrated):
    with migrated.read() as connection:
        second, first = runs.history(connection, 1)
        waiting = list(events.oldest(connection, 100).values())
    assert (first.counts.added, second.counts.held) == (7, 6)
    assert [problem.code for problem in second.problems] == [
        ErrorCode.CHANGES_HELD,
        ErrorCode.OTHER,
    ]
    assert second.message.startswith("The guard holds 6 changes")
    assert second.message.endswith(f"/\n{first.message}")
    assert len(waiting) == 9
    assert [(e.run.counts, e.run.problems) for e in waiting if isinstance(e, RunEnded)] == [
        (run.counts, run.problems) for run in (first, second)
    ]


def test_failed_jobs_still_say_why_and_a_hold_is_not_a_failure(migrated):
    states = crawl_states(migrated)
    hold, outage = states[1].problems[JobKind.CRAWL]
    assert hold.code is ErrorCode.CHANGES_HELD and "HTTP 503" in outage.message
    assert states[1].failures == {JobKind.CRAWL: (outage,)}
    (failure,) = states[2].failures[JobKind.CRAWL]
    assert "UNSET_LOGIN, which is not set" in failure.message


def test_the_output_of_a_job_that_has_just_exited_is_not_taken_for_a_problem(empty):
    load_version1(empty, "UPDATE jobs SET state = 'exited', error = 'Done.' WHERE site_id = 1")
    with opened(empty) as catalog, catalog.read() as connection:
        exited, failed = (jobs.get(connection, site_id, JobKind.CRAWL) for site_id in (1, 2))
    assert (exited.output, exited.problems) == ("Done.", ())
    assert failed.output == "" and failed.problems


def test_the_other_tables_keep_their_rows(migrated):
    root = sites.get(migrated, 1).scope.root
    apple = f"{root}apple"
    with migrated.read() as connection:
        assert backlinks.find(connection, 1, [apple])[apple].referrers == (root,)
        assert seeds.listed_in(connection, 1, apple) == [f"{root}sitemap.xml"]
        assert seeds.kinds_by_site(connection) == {1: {"sitemap"}}
        assert pending.count(connection, "default") == 7
        (ping,) = pings.latest(connection, "default")
        (query,) = analytics.top_queries(connection, "default", date.min)
    assert (ping.status, ping.undiscovered) == ("queued", True)
    assert (query.query, query.searches) == ("apple", 3)


def test_new_rows_get_new_ids_and_a_removed_site_takes_its_rows_along(migrated):
    assert add_site(migrated, "https://new.example/").id == 3
    assert runs.begin(migrated, 3, "site", "", 1, full=True).id == 3
    assert request_crawl(migrated, 3)
    registry.remove(migrated, sites.get(migrated, 1))
    with migrated.read() as connection:
        for table in ("backlinks", "seed_entries", "seed_files", "staged_changes"):
            assert connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar() == 0


def test_more_staged_changes_than_fit_in_one_batch_are_all_converted(empty):
    columns = "run_id, held, url, risk, reason, evidence, target, likeness, old_likeness"
    load_version1(
        empty,
        "WITH RECURSIVE copies(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM copies WHERE n < 75) "
        f"INSERT INTO proposals SELECT 1 + n / 50, id || n, {columns}, was_indexed, observation "
        "FROM proposals, copies",
    )
    with opened(empty) as catalog, catalog.read() as connection:
        records = connection.exec_driver_sql("SELECT fetch_result FROM staged_changes").scalars()
        assert [("parse_data",) in key_paths(packed) for packed in records] == [True] * 456
        assert len(staged_changes.held(connection, 2)) == 156


def test_a_failure_after_the_renamings_leaves_version_1_as_it_was(empty, monkeypatch):
    load_version1(empty)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(migrations, "STEPS", [*migrations.STEPS, lambda operations: 1 / 0])
        opened(empty)
    with closing(Catalog(empty)) as unmigrated:
        assert stored_version(unmigrated) == 1
    with opened(empty) as catalog:
        assert holds.dismiss(catalog, sites.get(catalog, 1)) == 6


def test_postgresql_ends_with_the_names_and_types_of_a_new_catalog(
    database_url, postgres_server, tmp_path
):
    old = load_version1(Environment(data_dir=tmp_path, database_url=database_url))
    with (
        fresh_database(postgres_server) as url,
        opened(replace(old, database_url=url)),
        opened(old),
    ):
        assert set(execute(database_url, NAMES_AND_TYPES)) == set(execute(url, NAMES_AND_TYPES))
