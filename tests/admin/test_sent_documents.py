"""Sent documents bring the result of a pass over their site, and cost one only if they need it."""

import json
import tempfile
import time
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sitesearch.admin.collections import create_collection
from sitesearch.admin.documents import store_documents
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.urls import documents, pages
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.config.environment import Environment
from sitesearch.extract.imports import read_sent_rows
from sitesearch.extract.packing import pack
from sitesearch.indexing import row_writer
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.jobs.scheduling.flushing import flush_left_behind
from sitesearch.model.errors import Unreadable
from sitesearch.model.fetch import FetchResult, ParseData
from sitesearch.model.page import Block, Page, Template
from sitesearch.model.verdict import INDEXED, Action, Reason, Verdict
from tests.support.stored_pages import indexed, store

ROOT = "https://example.com/"


def crawled(path, text, canonical="", language="en", at=1):
    page = Page(url=ROOT + path, blocks=(Block(text),), language=language)
    return FetchResult(
        url=page.url,
        verdict=INDEXED,
        at=at,
        canonical=canonical and ROOT + canonical,
        parse_data=ParseData(),
        content=pack(page, (), Template(), ""),
    )


def redirected(path, target):
    verdict = Verdict(Action.REMOVE, Reason.REDIRECT, "It redirects.", ROOT + target)
    return FetchResult(url=ROOT + path, verdict=verdict, at=1)


def crawl(catalog, *results):
    site = registry.save(catalog, registry.resolve(catalog, ROOT))
    PageWriter(catalog, site).record(results, guarded=False)
    postprocess(catalog, site, analyse=True)
    return site


def send(catalog, *rows, collection="default"):
    read = read_sent_rows(json.dumps(rows).encode(), 100, base_url=ROOT)
    return store_documents(catalog, collection, read).outcomes


def needs_pass(catalog):
    with catalog.read() as connection:
        return bool(sites.not_deduplicated(connection))


def test_only_a_row_that_other_pages_depend_on_has_its_site_deduplicated(catalog):
    crawl(
        catalog,
        crawled("plain/", "one", canonical="plain"),
        redirected("plain", "plain/"),
        crawled("hat", "two"),
        crawled("hat?colour=red", "red", canonical="hat"),
        crawled("a", "same"),
        crawled("a-copy", "same"),
        crawled("a-third-copy", "same"),
    )
    for row in (
        {"url": "new", "title": "New"},
        {"url": "new", "title": "Newer"},
        {"url": "new", "delete": True},
        {"url": "plain/", "title": "Replaced", "language": "en"},
        {"url": "plain/", "delete": True},
        {"url": "hat", "title": "Hat", "language": "en"},
        {"url": "a-third-copy", "title": "Its own page"},
    ):
        assert send(catalog, row)[0].ok and not needs_pass(catalog), row
    for path in ("a", "hat"):
        send(catalog, {"url": path, "delete": True})
        assert needs_pass(catalog)
        flush_left_behind(catalog, time.time())
    assert set(indexed(catalog)) == {ROOT + p for p in ("a-copy", "a-third-copy", "hat?colour=red")}


PATHS = st.sampled_from("abcde")
LANGUAGES = st.sampled_from(["en", "en", "de"])
ROWS = st.fixed_dictionaries(
    {"url": PATHS, "body": st.sampled_from("xyz"), "language": LANGUAGES, "delete": st.booleans()},
    optional={"groups": st.sampled_from([["staff"], ["public"]])},
)


@settings(max_examples=25)
@given(
    st.dictionaries(PATHS, st.tuples(st.sampled_from("xy"), LANGUAGES) | PATHS, min_size=2),
    st.dictionaries(PATHS, PATHS, max_size=2),
    st.lists(ROWS, min_size=1, max_size=3),
)
def test_a_pass_that_was_left_out_would_have_changed_no_document(site_pages, canonicals, rows):
    def state():
        with catalog.read() as connection:
            return documents.digests(connection, "default")

    with (
        tempfile.TemporaryDirectory() as folder,
        closing(open_catalog(Environment(data_dir=Path(folder)))) as catalog,
    ):
        results = [
            redirected(path, what)
            if isinstance(what, str)
            else crawled(path, what[0], canonicals.get(path, ""), what[1])
            for path, what in site_pages.items()
        ]
        site = crawl(catalog, *results)
        for row in rows:
            send(catalog, row)
            postprocess(catalog, site, analyse=False)
            before = state()
            with catalog.write() as connection:
                sites.increment_revision(connection, site.id)
            postprocess(catalog, site, analyse=False)
            assert state() == before


def test_a_row_counts_although_a_crawl_has_checked_its_page_a_moment_later(catalog):
    site = crawl(catalog, crawled("a", "crawled", at=time.time() + 60))
    send(catalog, {"url": "a", "title": "Sent"})
    with catalog.read() as connection:
        assert pages.find(connection, site.id, [ROOT + "a"])[ROOT + "a"].title == "Sent"


def test_a_later_row_of_one_request_does_not_publish_an_earlier_ones_page(catalog):
    send(catalog, {"url": "a", "title": "One", "groups": ["hr"]}, {"url": "a", "title": "Two"})
    (document,) = documents.in_collection(catalog, "default")
    assert (document.title, list(document.groups)) == ("Two", ["hr"])


def test_a_deletion_reaches_nested_sites_and_makes_no_site(catalog):
    url = ROOT + "docs/a"
    store(catalog, ROOT, [url])
    store(catalog, ROOT + "docs/", [url])
    rows = {"url": url, "delete": True}, {"url": "https://new.example/", "delete": True}
    assert all(outcome.ok for outcome in send(catalog, *rows))
    assert not list(documents.in_collection(catalog, "default"))
    assert len(sites.list_all(catalog)) == 2


def test_a_row_for_another_collection_is_refused_without_naming_it(catalog):
    store(catalog, ROOT, [ROOT + "a"])
    create_collection(catalog, "shop")
    rows = {"url": "a", "delete": True}, {"url": "b", "title": "B"}
    for outcome in send(catalog, *rows, collection="shop"):
        assert not outcome.ok and "default" not in outcome.error
    assert [each.url for each in documents.in_collection(catalog, "default")] == [ROOT + "a"]


def test_a_collection_changes_its_own_copy_of_a_page_of_another_ones_nested_site(catalog):
    url = ROOT + "docs/a"
    store(catalog, ROOT, [url])
    inner = store(catalog, ROOT + "docs/", [url])
    registry.save(catalog, registry.resolve(catalog, inner.scope.root, {"collection": "docs"}))
    new, deleted = send(catalog, {"url": "docs/b", "title": "B"}, {"url": url, "delete": True})
    assert (new.ok, deleted.ok) == (False, True)
    assert not list(documents.in_collection(catalog, "default"))
    assert [each.url for each in documents.in_collection(catalog, "docs")] == [url]


def test_a_row_that_has_no_effect_says_so(catalog):
    send(catalog, {"url": "a", "title": "A"}, {"url": "b", "title": "B"})
    twin, deleted, replaced, last = send(
        catalog,
        {"url": "http://example.com/a", "delete": True},
        {"url": "b", "delete": True},
        {"url": "faq#one", "title": "One"},
        {"url": "faq#two", "title": "Two"},
    )
    assert "none was deleted" in twin.warnings[0] and "later row" in replaced.warnings[0]
    assert not deleted.warnings and not last.warnings


def test_each_route_of_an_app_is_a_document_of_its_own(catalog):
    send(catalog, *({"url": path, "title": "T"} for path in ("app/", "app/#/a", "app/#/b")))
    send(catalog, {"url": "app/#/a", "delete": True})
    left = {each.url for each in documents.in_collection(catalog, "default")}
    assert left == {ROOT + "app/", ROOT + "app/#/b"}


def test_a_host_that_can_have_no_site_costs_only_its_row(catalog, monkeypatch):
    monkeypatch.setattr(row_writer, "MAX_SITES_BY_ROWS", 2)
    hosts = "a..example", "a" * 3000, "a.example", "b.example", "c.example", "a.example/page"
    outcomes = send(catalog, *({"url": f"https://{host}", "title": "T"} for host in hosts))
    assert [each.ok for each in outcomes] == [False, False, True, True, False, True]


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda parts: st.lists(parts, max_size=2) | st.dictionaries(st.text(max_size=3), parts),
    max_leaves=4,
)
COLUMNS = [
    "url",
    "title",
    "body",
    "html",
    "groups",
    "fields",
    "sections",
    "terms",
    "date",
    "language",
    "delete",
    "image",
    "x",
]


@settings(max_examples=50)
@given(st.lists(JSON | st.dictionaries(st.sampled_from(COLUMNS), JSON), max_size=4))
def test_any_array_gives_one_row_for_each_element(elements):
    elements = [{"url": "a", "title": "A", **e} if isinstance(e, dict) else e for e in elements]
    rows = read_sent_rows(json.dumps(elements).encode(), 100, base_url=ROOT)
    assert [row.line for row in rows] == list(range(1, len(elements) + 1))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_lines_are_read_as_programs_write_them(encoding):
    text = '{"url": "a", "title": "Caf\xe9"}\r\n\r\n{"url": no\r\n{"url": "b", "title": "B"}\r\n'
    first, broken, last = read_sent_rows(text.encode(encoding), 3, base_url=ROOT)
    assert (first.page.title, last.url) == ("Caf\xe9", ROOT + "b")
    assert "not a JSON object" in broken.problem


GOOD_LINE = '{"url": "a", "title": "A"}'
BAD_LINES = ["null", "[]", "Notice: x", GOOD_LINE[:-3], GOOD_LINE + " x", '{"a": [{"url": "b"}]}']


@given(st.lists(st.sampled_from([GOOD_LINE, " " + GOOD_LINE, *BAD_LINES]), max_size=4))
def test_each_line_gives_one_row_whatever_the_others_hold(lines):
    lines = ["Notice: x", *lines, GOOD_LINE]
    rows = read_sent_rows("\n".join(lines).encode(), 100, base_url=ROOT)
    assert [bool(row.page) for row in rows] == [line.strip() == GOOD_LINE for line in lines]


def test_objects_may_be_indented_or_wrapped():
    row = {"url": "a", "title": "A", "at": [{"lat": 1, "lon": 2}]}
    for text, stored in (
        (json.dumps(row, indent=0), [True]),
        (f"{json.dumps(row, indent=2)}\n" * 2, [True, True]),
        (json.dumps({"content": [{"title": "No address"}, row]}), [False, True]),
    ):
        assert [bool(r.page) for r in read_sent_rows(text.encode(), 3, base_url=ROOT)] == stored


@pytest.mark.parametrize("body", [b"", b"url,title", b'[{"url": "a"},', b"[" * 9999, b'["\xe9"]'])
def test_a_body_whose_rows_cannot_be_told_apart_is_refused_whole(body):
    with pytest.raises(Unreadable):
        read_sent_rows(body, 3)
