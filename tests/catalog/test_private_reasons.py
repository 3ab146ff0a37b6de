"""How the catalog keeps pages private: when results are stored, and when it is upgraded."""

import json
import sqlite3
from contextlib import closing

import pytest

from sitesearch.catalog.access import shown_tokens
from sitesearch.catalog.db.database import SQLITE_FILE
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.urls import pages, pending
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.extract.packing import pack
from sitesearch.model.fetch import NOT_COMPARED, FetchResult, ParseData
from sitesearch.model.page import Block, Page, Template
from sitesearch.model.verdict import INDEXED
from sitesearch.policy import responses
from tests.catalog.test_migrations import released

URL = "https://example.com/a"


def result(title, at, private_reason=None):
    content = pack(Page(url=URL, title=title, blocks=(Block(title),)), [], Template(), "")
    return FetchResult(
        url=URL,
        verdict=INDEXED,
        at=at,
        parse_data=ParseData(),
        content=content,
        private_reason=private_reason,
    )


def store(writer, *results):
    """Returns the page's title and reason, and whether it is now pending in a revised site."""
    catalog, site_id = writer.catalog, writer.site.id
    with catalog.write() as connection:
        pending.clear(connection, "default", pending.stamps_after(connection, "default", "", None))
        revision = sites.revisions(connection, site_id).current
    writer.record(results)
    with catalog.read() as connection:
        record = pages.find(connection, site_id, [URL])[URL]
        is_revised = sites.revisions(connection, site_id).current > revision
        return (
            record.title,
            record.private_reason,
            is_revised and pending.count(connection, "default") > 0,
        )


def writer_for(catalog, **settings):
    return PageWriter(
        catalog, registry.save(catalog, registry.resolve(catalog, "example.com", settings))
    )


def test_a_page_turns_private_at_once_but_public_only_with_its_new_text(catalog):
    writer = writer_for(catalog, auth="LOGIN")
    assert store(writer, result("Old", 1, "")) == ("Old", "", True)
    assert store(writer, result("New", 2, "No.")) == ("Old", "No.", True)
    assert store(writer, result("Teaser", 3, "")) == ("Old", "No.", False)
    failure = FetchResult(url=URL, verdict=responses.failure("Down."), at=4, private_reason="")
    assert store(writer, failure) == ("Old", "No.", False)
    assert store(writer, result("Old", 5, "")) == ("Old", "", True)


def test_text_that_is_read_after_the_token_was_shown_is_private_until_it_is_compared(catalog):
    writer = writer_for(catalog)
    assert store(writer, result("Page", 1)) == ("Page", "", True)
    registry.show_token(catalog, URL)
    assert store(writer, result("Page", 2)) == ("Page", "", False)
    writer.record([result("Salaries", 3)], guarded=False)
    assert store(writer)[1].startswith(NOT_COMPARED)


@pytest.mark.parametrize("credentials", [{}, {"cookies": "COOKIES"}])
def test_an_upgrade_hides_only_what_was_crawled_with_credentials(tmp_path, credentials):
    environment = released(1, tmp_path)
    with closing(sqlite3.connect(tmp_path / "data" / SQLITE_FILE)) as old, old:
        (settings,) = old.execute("SELECT settings FROM sites").fetchone()
        old.execute(
            "UPDATE sites SET settings = ?", [json.dumps(json.loads(settings) | credentials)]
        )
    with closing(open_catalog(environment)) as catalog, catalog.read() as connection:
        (site,) = registry.all_sites(catalog)
        records = pages.find(connection, site.id, pages.with_content(connection, site.id)).values()
        assert {bool(record.private_reason) for record in records} == {bool(credentials)}
        assert shown_tokens.is_in_doubt(connection, site.scope)


def test_an_imported_row_does_not_publish_the_private_page_that_it_replaces(catalog):
    writer, row = writer_for(catalog, auth="LOGIN"), result("Row", 2)
    store(writer, result("Page", 1, "No."))
    row.imported = True
    writer.record([row], guarded=False)
    assert store(writer)[:2] == ("Row", "No.")


def test_a_nested_sites_rules_have_the_outer_sites_pages_indexed_again(catalog):
    writer = writer_for(catalog)
    store(writer, result("Page", 1))
    inner = registry.resolve(catalog, f"{URL}/", {"access": "members"})
    for change in (registry.save, registry.remove):
        store(writer)
        inner = change(catalog, inner)
        with catalog.read() as connection:
            assert pending.count(connection, "default", writer.site.id) == 1
