"""An index belongs to one installation, and equals its catalog."""

import json
import shutil
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import httpx
import pytest

from sitesearch.catalog.access import installation
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.sites import collections
from sitesearch.catalog.urls import passages
from sitesearch.config.environment import Environment
from sitesearch.config.secret import metrics_key
from sitesearch.extract.imports import read_sent_rows
from sitesearch.index import generations, open_index
from sitesearch.index.elasticsearch.engine import ElasticsearchIndex
from sitesearch.index.tantivy.engine import TantivyIndex
from sitesearch.indexing import consistency
from sitesearch.indexing.consistency import ensure_searchable, repair
from sitesearch.indexing.flusher import FlushResult, index_lock
from sitesearch.indexing.flushing import flush, rebuild
from sitesearch.indexing.importing import Importer
from sitesearch.model.document import page_id
from sitesearch.model.errors import EngineRefused, WrongIndex
from tests.support.engines import ENGINES, SITE, doc, drop_server_indices, engine_environment
from tests.support.pages import page
from tests.support.postgres import CUT_LOCK_CONNECTIONS, execute
from tests.support.product import Product
from tests.support.site import wait_until
from tests.support.stored_pages import indexed, store

URLS = [f"{SITE}/{n}" for n in range(20)]
ALL = dict.fromkeys(URLS, "text")
on_the_server = pytest.mark.parametrize("filled", ["server"], indirect=True)


@pytest.fixture(params=ENGINES)
def filled(request, tmp_path):
    """A catalog with pages, and its index on each engine in turn."""
    with (
        engine_environment(request, tmp_path / "data", request.param) as environment,
        closing(open_catalog(environment)) as catalog,
    ):
        store(catalog, SITE, URLS)
        flush(catalog, "default")
        yield catalog


def tamper(catalog, documents, deletions):
    with closing(open_index(catalog.environment, "default")) as index:
        index.write(documents, [page_id(url) for url in deletions])
        index.refresh()


def import_prices(catalog, prices):
    rows = [{"url": f"{SITE}/{path}", "title": "Hat", "price": p} for path, p in prices.items()]
    Importer(catalog, "default", print).load(read_sent_rows(json.dumps(rows).encode(), 10))


def delete_index(environment):
    if environment.uses_elasticsearch:
        drop_server_indices(environment)
    else:
        shutil.rmtree(environment.data_dir / "index")


def make_index_as_the_first_release_did(catalog, monkeypatch):
    with monkeypatch.context() as patch, closing(open_index(catalog.environment, "default")) as old:
        patch.setattr(generations, "FORMAT", 1)
        collections.set_index_identity(catalog, "default", old.replace([doc("/stale")])[0])


def commands_for(catalog):
    environment = catalog.environment
    product = Product(environment.data_dir.parent, environment.elasticsearch_url)
    product.env["SITESEARCH_INDEX_PREFIX"] = environment.index_prefix
    return product


@pytest.mark.parametrize("documents_per_part", [100, 5])
def test_missing_outdated_and_stray_documents_are_repaired_and_counted(
    filled, monkeypatch, documents_per_part
):
    monkeypatch.setattr(consistency, "DOCUMENTS_PER_PART", documents_per_part)
    recorded = {}
    monkeypatch.setattr(
        passages, "record_texts", lambda _, __, texts, **___: recorded.update(texts)
    )
    tamper(filled, [doc("/0", body="older"), doc("/stray")], [URLS[1]])
    assert repair(filled, "default").repaired == 3 and indexed(filled) == ALL
    assert recorded.keys() == {page_id(url) for url in (*URLS[:2], f"{SITE}/stray")}
    assert repair(filled, "default").repaired == 0
    assert collections.index_state(filled, "default").repaired == 3


@on_the_server
def test_a_field_whose_first_pages_held_text_becomes_a_number_with_no_command(filled):
    def identity_after(prices):
        import_prices(filled, prices)
        assert repair(filled, "default") == FlushResult()
        return collections.index_state(filled, "default").index_identity

    first = identity_after({"a": "Call us"})
    assert identity_after({"b": 9, "c": 100}) == first
    retyped = identity_after({"d": 20})
    assert first != retyped == identity_after({"e": "Call us"})
    url = f"{filled.environment.elasticsearch_url}/{retyped}/_count"
    above = httpx.post(url, json={"query": {"range": {"fields.price": {"gt": 50}}}})
    assert above.json()["count"] == 1


@on_the_server
def test_a_failed_rebuild_for_a_type_stops_no_repair_and_puts_the_next_try_off(filled, monkeypatch):
    failed_at = []

    def refuse(*_):
        failed_at.append(time.time())
        raise EngineRefused("The disk is full.")

    import_prices(filled, {"a": "Call us"})
    import_prices(filled, {"a": 9})
    tamper(filled, [doc("/stray")], [])
    monkeypatch.setattr(ElasticsearchIndex, "replace", refuse)
    result = repair(filled, "default")
    assert result.repaired == 1 and "custom field failed. The disk is full." in result.problem
    state = collections.index_state(filled, "default")
    assert state.compared_at <= failed_at[0] <= state.compared_at + state.comparison_seconds


def test_a_pending_change_is_no_difference(filled):
    store(filled, SITE, [URLS[0], f"{SITE}/new"], "newer")
    assert repair(filled, "default").repaired == 0


def test_a_lost_index_is_refilled_before_it_is_searched(filled):
    delete_index(filled.environment)
    ensure_searchable(filled, "default")
    assert indexed(filled) == ALL and collections.index_state(filled, "default").repaired == 20


@on_the_server
def test_another_installations_index_is_neither_read_nor_written_until_it_is_taken_over(
    filled, tmp_path
):
    with closing(open_catalog(replace(filled.environment, data_dir=tmp_path / "two"))) as second:
        store(second, SITE, [f"{SITE}/theirs"])
        assert flush(second, "default").wrong_index and repair(second, "default").wrong_index
        for step in (ensure_searchable, rebuild):
            with pytest.raises(WrongIndex, match=r"SITESEARCH_INDEX_PREFIX.*--take-over"):
                step(second, "default")
        assert indexed(filled) == ALL

        commands = commands_for(second)
        commands.env["SITESEARCH_DATA_DIR"] = str(tmp_path / "two")
        commands.output("rebuild", "--take-over")
        assert flush(filled, "default").wrong_index and list(indexed(filled)) == [f"{SITE}/theirs"]


@on_the_server
@pytest.mark.parametrize(
    ("change", "remedy"),
    [({"elasticsearch_url": ""}, "ELASTICSEARCH_URL"), ({"index_prefix": "test-x"}, "PREFIX")],
)
def test_a_shell_that_names_another_index_makes_none(filled, change, remedy):
    with closing(open_catalog(replace(filled.environment, **change))) as shell:
        assert remedy in flush(shell, "default").problem
        with closing(open_index(shell.environment, "default")) as index:
            assert not index.identity()


def test_a_search_does_not_move_the_catalog_to_a_server(tmp_path, search_server):
    with closing(open_catalog(Environment(data_dir=tmp_path))) as catalog:
        store(catalog, SITE, URLS)
        flush(catalog, "default")
        server = {"elasticsearch_url": search_server, "index_prefix": "test-never-made"}
        catalog.environment = replace(catalog.environment, **server)
        with pytest.raises(WrongIndex, match="sitesearch rebuild"):
            ensure_searchable(catalog, "default")


def test_an_index_of_an_earlier_release_is_adopted_by_the_first_command(filled, monkeypatch):
    make_index_as_the_first_release_did(filled, monkeypatch)
    assert len(commands_for(filled).documents()) == 20 and indexed(filled) == ALL
    state = collections.index_state(filled, "default")
    assert generations.owner_of(state.index_identity) == installation.identifier(filled)
    assert state.repaired == 0


@pytest.mark.parametrize("method", ["replace", "write"])
def test_a_writer_that_loses_its_lock_undoes_no_later_change(
    tmp_path, database_url, monkeypatch, method
):
    environment = Environment(data_dir=tmp_path, database_url=database_url)
    with closing(open_catalog(environment)) as first, closing(open_catalog(environment)) as second:
        store(first, SITE, URLS[:1])
        flush(first, "default")
        store(first, SITE, URLS)
        original = getattr(TantivyIndex, method)

        def overtaken(index, documents, *more):
            documents = list(documents)
            monkeypatch.undo()
            execute(database_url, CUT_LOCK_CONNECTIONS)
            store(second, SITE, [URLS[1], f"{SITE}/new"], "redacted")
            flush(second, "default")
            return original(index, documents, *more)

        monkeypatch.setattr(TantivyIndex, method, overtaken)
        (rebuild if method == "replace" else flush)(first, "default")
        assert indexed(first) == ALL | {URLS[1]: "redacted", f"{SITE}/new": "redacted"}


def test_the_commands_and_the_service_tell_of_a_damaged_index_and_repair_it(product, site, install):
    site.routes = {"/": page("home", "/a"), "/a": page("apple")}
    product.output("crawl", site.url)
    catalog, _ = install(product)
    tamper(catalog, [], [f"{site.url}/a"])
    diagnosis = product.diagnose(f"{site.url}/a")
    assert not diagnosis["indexed"] and "has lost it" in diagnosis["evidence"]
    assert "Repaired 1" in product.try_crawl(site.url).stderr
    assert "1  repairs of the collection's index" in product.output("report")

    with product.serve() as service:
        with index_lock(catalog, "default"):  # which keeps the service from refilling it yet
            delete_index(catalog.environment)
            assert service.call("/healthz")[0] == 503
            assert service.call("/api/v1/search", key=service.keys["search"], q="apple")[0] == 503
        login = {"Authorization": f"Bearer {metrics_key(catalog.environment)}"}
        metrics = partial(httpx.get, f"{service.url}/metrics", headers=login, trust_env=False)
        assert wait_until(lambda: 'repairs_total{collection="default"} 3' in metrics().text, 30)
        assert service.paths("apple") == ["/a"] and service.call("/healthz")[0] == 200
