"""The contract of the `Index` interface, tested on every engine."""

import multiprocessing
import os
import shutil
import signal
import threading
from contextlib import closing

import pytest

from sitesearch.index import open_index
from sitesearch.model.document import Section, page_id
from sitesearch.model.errors import EngineUnavailable
from tests.support.engines import (
    ENGINES,
    Corpus,
    doc,
    drop_server_indices,
    engine_environment,
    paths,
    server_indices,
    use_shards,
)

WITH_ALL_FIELDS = doc(
    "/a/b/c",
    "Tïtle",
    "Heading\nBody 東京 😀",
    description="About",
    keywords=("one", "two words"),
    headings=("Heading",),
    sections=(Section("Heading", "h", 0),),
    terms=("Body",),
    link_texts=("here",),
    language="en",
    dir1="a",
    dir2="b",
    image="https://example.com/i.png",
    published_at="2024-01-02T03:04:05Z",
    crawled_at="2025-01-01T00:00:00Z",
    fields={"price": 9.5, "stock": 0, "tags": ["x", "y"], "at": {"lat": 1.5, "lon": 2.0}},
)


@pytest.fixture(params=[*ENGINES, "server-3-shards"])
def environment(request, tmp_path, monkeypatch):
    if request.param.endswith("shards"):
        use_shards(monkeypatch, 3)
    with engine_environment(request, tmp_path, request.param.partition("-")[0]) as made:
        yield made


# For the tests that would show nothing more on one shard than they do on three.
once_on_each_engine = pytest.mark.parametrize(
    "environment", ["embedded", "server-3-shards"], indirect=True
)


@pytest.fixture
def index(environment):
    with closing(open_index(environment, "default")) as opened:
        yield opened


def stored(index):
    index.refresh()
    return sorted(index.documents(), key=lambda document: document.url)


def generations(environment):
    if environment.uses_elasticsearch:
        return server_indices(environment)
    return list((environment.data_dir / "index/default").glob("v*"))


@once_on_each_engine
def test_a_missing_index_is_empty_and_reading_does_not_make_it(index, environment):
    corpus = Corpus(index)
    assert stored(index) == [] and index.count() == 0
    assert corpus.search("walrus tusks", facets=["dir1"], sort="price").facets == {"dir1": {}}
    assert corpus.suggest("wal").hits == corpus.cloud() == []
    assert generations(environment) == []


def test_documents_are_stored_replaced_and_deleted(index):
    assert index.prepare() == index.prepare()
    assert index.write([WITH_ALL_FIELDS, doc("/old", "Old"), doc("/same", "First")], []) == []
    gone = [page_id(doc("/old").url), page_id("https://example.com/never")]
    assert index.write([doc("/same", "Second")], gone) == []
    assert stored(index) == [WITH_ALL_FIELDS, doc("/same", "Second")]
    assert index.count() == 2


def test_a_word_of_a_deleted_page_is_neither_found_nor_suggested(index):
    index.prepare()
    index.write([doc("/a", body="walrux confidential"), doc("/b", body="walnux")], [])
    index.write([], [page_id(doc("/a").url)])
    index.refresh()
    assert Corpus(index).search("confidental").corrected is None
    assert Corpus(index).search("walrux").corrected == "walnux"


@once_on_each_engine
def test_a_long_passage_copied_from_a_page_finds_it_whichever_shard_has_it(index):
    bodies = {f"/{n}": " ".join(f"{c}{letter}walked" for c in "bcdfghjklmnpqr") for n, letter in
              enumerate("aeiouy")}  # fmt: skip
    index.replace(doc(path, body=body) for path, body in bodies.items())
    for path, body in bodies.items():
        answer = Corpus(index).search(body)
        assert (paths(answer), answer.corrected, answer.partial) == ([path], None, False)


def test_nothing_that_a_page_holds_gets_it_rejected(index):
    odd = [
        doc("/1", "t" * 50_000, "x" * 100_000 + " \0\x01|", keywords=("k" * 50_000, "", "\0")),
        doc("/2", fields={"price": "free", "a.b": 1, "a": 2, "": 3, "_id": 4, "\0": "\0"}),
        doc("/3", fields={"price": [1, "two", {"lat": 999, "lon": 0}], "big": 10**30}),
        doc("/4", fields={f"f{n}": n for n in range(1500)} | {"many": list(range(12_000))}),
        doc("/5", published_at="0001-01-01T00:00:00Z", fields={"day": "2024-13-45"}),
        doc("/6" + "/x" * 3000, modified_at="soon", language="zz-" * 50, dir1="😀" * 20_000),
    ]
    index.prepare()
    assert index.write(odd, []) == []
    assert stored(index) == odd


@once_on_each_engine
def test_a_document_that_cannot_be_encoded_does_not_fail_its_batch(index):
    index.prepare()
    (refusal,) = index.write([doc("/bad", "\ud800"), doc("/good")], [])
    assert (refusal.id, refusal.temporary) == (page_id(doc("/bad").url), False)
    assert stored(index) == [doc("/good")]


@once_on_each_engine
def test_a_large_index_is_read_back_whole(index):
    index.replace(doc(f"/{n}") for n in range(450))
    assert len({document.url for document in stored(index)}) == 450


@once_on_each_engine
def test_collections_whose_names_overlap_stay_apart(index, environment):
    with closing(open_index(environment, "default-v1")) as neighbour:
        neighbour.replace([doc("/theirs")])
        index.replace([doc("/ours")])
        assert (stored(index), stored(neighbour)) == ([doc("/ours")], [doc("/theirs")])


def test_a_long_lived_searcher_sees_writes_swaps_and_new_languages(index, environment):
    corpus = Corpus(index)
    assert corpus.paths("bil") == []
    with closing(open_index(environment, "default")) as writer:
        first = writer.prepare()
        writer.write([doc("/sv", body="bilarna", language="sv")], [])
        writer.refresh()
        assert corpus.paths("bil") == ["/sv"]
        second, _ = writer.replace([doc("/en", body="walruses")])
        assert first != second == writer.prepare()
    assert (corpus.paths("bil"), corpus.paths("walrus")) == ([], ["/en"])


@once_on_each_engine
def test_searches_go_on_during_swaps(index, environment):
    pages = [doc(f"/{n}", body="walrus") for n in range(20)]
    index.replace(pages)
    totals, done, corpus = [], threading.Event(), Corpus(index)

    def search():
        while not done.is_set():
            try:
                totals.append(corpus.search("walrus").total)
            except Exception as error:
                totals.append(error)

    threads = [threading.Thread(target=search) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        with closing(open_index(environment, "default")) as writer:
            for _ in range(4):
                writer.replace(pages)
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert set(totals) == {20}


@once_on_each_engine
def test_a_failed_swap_leaves_the_old_index(index, environment):
    def failing():
        yield doc("/new")
        raise KeyError

    identity, _ = index.replace([doc("/old")])
    with pytest.raises(KeyError):
        index.replace(failing())
    assert (index.prepare(), stored(index)) == (identity, [doc("/old")])
    assert len(generations(environment)) == 1


class KillingDocuments(list):
    """Documents that kill the process while it is indexing them."""

    def __iter__(self):
        yield doc("/new")
        os.kill(os.getpid(), signal.SIGKILL)


def write_until_killed(environment, during):
    index = open_index(environment, "default")
    index.replace(KillingDocuments()) if during == "replace" else index.write(
        KillingDocuments(), []
    )


@once_on_each_engine
def test_a_kill_leaves_no_lock_and_the_next_swap_cleans_up(index, environment):
    index.replace([doc("/old")])
    for during in ("write", "replace"):
        spawn = multiprocessing.get_context("spawn")
        process = spawn.Process(target=write_until_killed, args=(environment, during))
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL
    assert index.write([doc("/next")], []) == []
    assert stored(index) == [doc("/next"), doc("/old")]
    assert len(generations(environment)) == 2
    index.replace([])
    assert len(generations(environment)) == 1


@once_on_each_engine
def test_a_deleted_index_takes_no_write_and_comes_back_with_a_new_identity(index, environment):
    identity = index.prepare()
    if environment.uses_elasticsearch:
        drop_server_indices(environment)
    else:
        shutil.rmtree(environment.data_dir / "index")
    with pytest.raises(EngineUnavailable, match="sitesearch rebuild"):
        index.write([doc("/a")], [])
    assert index.prepare() != identity
