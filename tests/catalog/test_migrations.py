"""What any release stored opens whole.

releases/N.sql is the dump of a SQLite catalog that a crawl filled at schema version N, and N.jsonl
is what `sitesearch export` printed then. Once released, they are never edited.
"""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from sitesearch.catalog.db import migrations
from sitesearch.catalog.db.database import SQLITE_FILE
from sitesearch.catalog.db.schema import all_tables, open_catalog, stored_version
from sitesearch.catalog.scheduling import jobs
from sitesearch.catalog.sites import registry
from sitesearch.catalog.urls import staged_changes
from sitesearch.config.environment import Environment
from sitesearch.model.errors import CatalogError

RELEASES = Path(__file__).with_name("releases")
VERSIONS = range(1, migrations.newest_version() + 1)


def released(version, folder):
    (folder / "data").mkdir()
    with closing(sqlite3.connect(folder / "data" / SQLITE_FILE)) as connection:
        connection.executescript((RELEASES / f"{version}.sql").read_text())
    return Environment(data_dir=folder / "data")


def row_counts(catalog):
    with catalog.read() as connection:
        count = sa.select(sa.func.count())
        return {t.name: connection.scalar(count.select_from(t)) for t in all_tables().sorted_tables}


@pytest.mark.parametrize("version", VERSIONS)
def test_each_release_migrates_to_exactly_the_present_tables(version, tmp_path):
    with (
        closing(open_catalog(released(version, tmp_path))) as catalog,
        catalog.read() as connection,
    ):
        differences = compare_metadata(MigrationContext.configure(connection), all_tables())
        assert [(change, table.name) for change, table in differences] == [
            ("remove_table", "schema_version")
        ]
        (site,) = registry.all_sites(catalog)
        held = [change.url for change in staged_changes.held(connection, site.id)]
        assert site.settings.deny == ("/admin/",)
        assert len(staged_changes.fetch_results(connection, site.id, held)) == len(held) > 0


@pytest.mark.parametrize("version", VERSIONS)
def test_each_releases_documents_are_rebuilt_whole(version, product):
    released(version, product.folder)
    product.output("rebuild")
    found = {row["url"]: row for row in product.documents().values()}
    expected = [
        json.loads(line) for line in (RELEASES / f"{version}.jsonl").read_text().splitlines()
    ]
    assert len(found) == len(expected) > 0
    for row in expected:  # a later release may add fields, also to a section
        now = found[row["url"]]
        for section, section_now in zip(row.pop("sections"), now["sections"], strict=True):
            assert section.items() <= section_now.items()
        assert row.items() <= now.items()
    assert "Broken links" in product.output("report")


def add_note(operations):
    with operations.batch_alter_table("sites", recreate="auto") as sites:
        sites.add_column(sa.Column("note", sa.Text))
        sites.alter_column("robots", nullable=True)  # which has SQLite copy the table


@pytest.mark.parametrize("version", [2, 3])  # tests/upgrade has version 1
def test_a_site_with_credentials_is_crawled_after_the_migration(version, tmp_path):
    environment = released(version, tmp_path)
    with closing(sqlite3.connect(tmp_path / "data" / SQLITE_FILE)) as connection, connection:
        connection.execute("UPDATE sites SET settings = json_set(settings, '$.auth', 'LOGIN')")
    with closing(open_catalog(environment)) as catalog, catalog.read() as connection:
        assert [job.kind for job in jobs.list_all(connection) if job.requested] == ["site"]


def test_a_step_that_copies_a_table_loses_no_row_that_refers_to_it(tmp_path, monkeypatch):
    environment = released(VERSIONS[-1], tmp_path)
    with closing(open_catalog(environment)) as catalog:
        before = row_counts(catalog)
    monkeypatch.setattr(migrations, "STEPS", [*migrations.STEPS, add_note])
    with closing(open_catalog(environment)) as catalog:
        assert stored_version(catalog) == VERSIONS[-1] + 1
        assert row_counts(catalog) == before and before["contents"] > 0


def test_a_failed_migration_changes_nothing_and_a_later_catalog_is_refused(catalog, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(migrations, "STEPS", [*migrations.STEPS, add_note, lambda operations: 1 / 0])
        with pytest.raises(ZeroDivisionError):
            open_catalog(catalog.environment)
        assert stored_version(catalog) == VERSIONS[-1]
        migrations.STEPS.pop()
        open_catalog(catalog.environment).close()  # it would fail if the column had stayed
    with pytest.raises(CatalogError, match="later release"):
        open_catalog(catalog.environment)
