"""Backup, restore, and the move from SQLite to PostgreSQL."""

import datetime
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
import sqlalchemy as sa

from sitesearch.catalog.access import installation
from sitesearch.catalog.db import backups, migrations, schema, transfer
from sitesearch.catalog.db.database import Problems
from sitesearch.catalog.db.schema import all_tables, open_catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import collections, registry
from sitesearch.config.environment import Environment
from sitesearch.model.errors import CatalogError, ConfigError, ErrorCode
from sitesearch.model.run import Problem
from tests.support.pages import Reply, page

SAMPLES = {
    str: "naïve 東京 'text'",
    bytes: b"\x00\xff",
    int: 1,
    float: 1234567890.123456,
    bool: True,
    datetime.date: datetime.date(2024, 2, 29),
}


def fill(catalog):
    """Insert one row into every table, whatever tables there are."""

    def sample(column):
        kind = next(iter(column.foreign_keys)).column.type if column.foreign_keys else column.type
        if isinstance(kind, sa.Enum):
            return kind.enums[0]
        if isinstance(kind, Problems):
            return (Problem(ErrorCode.CHANGES_HELD, SAMPLES[str]),)
        if isinstance(kind, sa.JSON):
            return {"b": [1], "a": "é"}
        return SAMPLES[getattr(kind, "impl_instance", kind).python_type]

    with catalog.write() as connection:
        for table in all_tables().sorted_tables:
            given = (c for c in table.columns if c is not table.autoincrement_column)
            connection.execute(table.insert(), {column.name: sample(column) for column in given})


def rows_of(catalog, *but):
    with catalog.read() as connection:
        tables = (table for table in all_tables().sorted_tables if table.name not in but)
        return {table.name: connection.execute(table.select()).all() for table in tables}


def add_site(catalog, url):
    return registry.save(catalog, registry.resolve(catalog, url))


@pytest.fixture
def old(tmp_path):
    with closing(open_catalog(Environment(data_dir=tmp_path / "old"))) as opened:
        yield opened


@pytest.fixture
def file(old, tmp_path):
    """A backup with one site in it."""
    add_site(old, "https://saved.example/")
    backups.back_up(old.environment, tmp_path / "backup")
    return tmp_path / "backup"


def test_every_table_is_copied_to_postgresql(old, database_url):
    fill(old)
    moved = replace(old.environment, database_url=database_url)
    assert backups.copy_to_postgres(moved) == len(all_tables().tables)
    with closing(open_catalog(moved)) as new:
        assert rows_of(new, "installation") == rows_of(old, "installation")
        assert installation.get(new, SAMPLES[str]) == SAMPLES[str]
    with pytest.raises(ConfigError, match="not empty"):
        backups.copy_to_postgres(moved)


def test_the_id_of_a_removed_site_is_not_given_again_after_a_copy(old, database_url):
    add_site(old, "https://kept.example/")
    registry.remove(old, add_site(old, "https://removed.example/"))
    moved = replace(old.environment, database_url=database_url)
    backups.copy_to_postgres(moved)
    with closing(open_catalog(moved)) as new:
        assert add_site(new, "https://new.example/").id == 3


def test_a_copy_that_reads_back_differently_is_undone(old, database_url):
    add_site(old, "https://kept.example/")
    moved = replace(old.environment, database_url=database_url)
    with closing(open_catalog(moved)) as new:
        with new.write() as connection:
            connection.exec_driver_sql("ALTER TABLE sites ALTER not_before TYPE real")
        with old.write() as connection:
            connection.exec_driver_sql("UPDATE sites SET not_before = 1234567890.5")
        with pytest.raises(CatalogError, match="sites differs"):
            backups.copy_to_postgres(moved)
        with new.read() as connection:
            assert transfer.is_empty(connection)


def test_a_backup_holds_every_table(catalog, old, tmp_path):
    fill(catalog)
    backups.back_up(catalog.environment, tmp_path / "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o600
    assert not backups.restore(old.environment, tmp_path / "backup", overwrite=False).same_secret
    changed = "installation", "collections"
    assert rows_of(old, *changed) == rows_of(catalog, *changed)
    assert [path.name for path in tmp_path.iterdir() if path.is_file()] == ["backup"]


def test_a_backup_shows_one_moment_while_writers_go_on(catalog, old, tmp_path, monkeypatch):
    add_site(catalog, "https://early.example/")
    read = transfer._batches

    def with_a_writer(connection, table):
        if table is runs.runs and connection.engine.url == catalog.engine.url:
            runs.begin(catalog, add_site(catalog, "https://late.example/").id, "", "", 1, full=True)
        return read(connection, table)

    with monkeypatch.context() as patch:
        patch.setattr(transfer, "_batches", with_a_writer)
        backups.back_up(catalog.environment, tmp_path / "backup")
    backups.restore(old.environment, tmp_path / "backup", overwrite=False)
    assert [len(rows_of(catalog)[name]) for name in ("sites", "runs")] == [2, 1]
    assert [len(rows_of(old)[name]) for name in ("sites", "runs")] == [1, 0]


def test_a_restore_spares_a_catalog_that_is_in_use(catalog, file):
    site = add_site(catalog, "https://current.example/")
    with pytest.raises(ConfigError, match="--replace"):
        backups.restore(catalog.environment, file, overwrite=False)
    runs.begin(catalog, site.id, "site", "", datetime.datetime.now().timestamp(), full=True)
    with pytest.raises(ConfigError, match="under way") as refusal:
        backups.restore(catalog.environment, file, overwrite=True)
    assert refusal.value.code is ErrorCode.ALREADY_CRAWLING
    assert registry.all_sites(catalog) == [site]


def test_a_damaged_catalog_is_set_aside_for_the_backup(file, tmp_path):
    environment = Environment(data_dir=tmp_path / "damaged")
    (environment.folder() / "catalog.sqlite3").write_bytes(b"rubbish" * 1000)
    backups.restore(environment, file, overwrite=True)
    with closing(open_catalog(environment)) as catalog:
        assert [site.scope.root for site in registry.all_sites(catalog)] == [
            "https://saved.example/"
        ]
    assert (environment.data_dir / "catalog.sqlite3.damaged").exists()


@pytest.mark.parametrize("kept", [0, 10, 20_000])
def test_a_backup_that_was_cut_short_is_refused(old, file, kept):
    file.write_bytes(file.read_bytes()[:kept])
    with pytest.raises(ConfigError, match="damaged"):
        backups.restore(old.environment, file, overwrite=True)
    assert registry.all_sites(old)


def test_a_backup_from_a_later_release_is_refused(old, file):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("UPDATE schema_version SET version = 9999")
    with pytest.raises((ConfigError, CatalogError), match=r"(?i)upgrade"):
        backups.restore(old.environment, file, overwrite=True)
    assert schema.stored_version(old) == migrations.newest_version()


def test_a_backup_from_an_earlier_release_is_migrated_and_stays_as_it_is(
    catalog, file, monkeypatch
):
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("ALTER TABLE sites RENAME root TO base")
    before = file.read_bytes()

    def rename(operations):
        if operations.get_bind().engine.url != catalog.engine.url:  # which has the new name
            operations.alter_column("sites", "base", new_column_name="root")

    monkeypatch.setattr(migrations, "STEPS", (*migrations.STEPS, rename))
    backups.restore(catalog.environment, file, overwrite=False)
    assert [site.root for site in rows_of(catalog)["sites"]] == ["https://saved.example/"]
    assert file.read_bytes() == before


def test_a_backup_replaces_nothing_but_a_backup(old, file, tmp_path):
    collections.ensure(old, "later")
    backups.back_up(old.environment, file)
    (tmp_path / "notes").write_text("mine")
    for taken in (tmp_path / "notes", tmp_path, old.environment.data_dir / "catalog.sqlite3"):
        with pytest.raises(ConfigError, match="Name a new file"):
            backups.back_up(old.environment, taken)
    with pytest.raises(ConfigError, match="No file can be written"):
        backups.back_up(old.environment, tmp_path / "missing/backup")
    with pytest.raises(ConfigError, match="SITESEARCH_DATA_DIR"):
        backups.back_up(Environment(data_dir=tmp_path / "mistyped"), file)


def test_after_a_restore_the_index_is_as_it_was_at_the_backup(each_product, site, tmp_path):
    site.routes = {"/": page("home", "/a"), "/a": page("apple")}
    saved = each_product.crawl(site.url)
    each_product.output("catalog", "backup", str(tmp_path / "backup"))
    site.routes = {"/": page("home", "/b"), "/a": Reply(status=410), "/b": page("banana")}
    assert set(each_product.crawl(site.url)) == {"/", "/b"}
    said = each_product.output("catalog", "restore", "--replace", str(tmp_path / "backup"))
    assert "another secret" not in said
    assert each_product.documents() == saved


def test_a_crawl_goes_on_in_postgresql_where_sqlite_left_off(product, site, database_url):
    site.routes = {"/": Reply(page("home", "/a"), etag=True), "/a": Reply(page("a"), etag=True)}
    before = product.crawl(site.url)
    agent = site.hits[-1].headers["User-Agent"]
    product.env["SITESEARCH_DATABASE_URL"] = database_url
    assert "SITESEARCH_SECRET" in product.output("catalog", "copy")
    site.hits.clear()
    assert product.crawl(site.url) == before
    assert [(h.status, h.headers["User-Agent"]) for h in site.hits if h.path == "/a"] == [
        (304, agent)
    ]
