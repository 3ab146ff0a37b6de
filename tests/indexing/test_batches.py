"""A flush that takes several batches."""

import pytest

from sitesearch.catalog.urls import pending
from sitesearch.catalog.urls.page_writer import PageWriter
from sitesearch.indexing import flusher
from sitesearch.indexing.consistency import repair
from sitesearch.indexing.flushing import flush
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import Action, Reason, Verdict
from tests.support.stored_pages import indexed, store

URLS = [f"https://example.com/{number}" for number in range(12)]


@pytest.mark.parametrize("characters", [1, 3000])
def test_batches_that_end_by_size_lose_no_change(catalog, monkeypatch, characters):
    store(catalog, "https://example.com/", URLS[6:], "old")
    flush(catalog, "default")
    site = store(catalog, "https://example.com/", URLS[:6], "new")
    gone = Verdict(Action.REMOVE, Reason.GONE, "")
    removals = [FetchResult(url=url, verdict=gone, at=2) for url in URLS[6:]]
    PageWriter(catalog, site).record(removals, guarded=False)
    monkeypatch.setattr(flusher, "BATCH_CHARACTERS", characters)
    monkeypatch.setattr(flusher, "BULK_DOCUMENTS", 4)
    monkeypatch.setattr(flusher, "_READ_DOCUMENTS", 5)

    assert flush(catalog, "default", bulk=True).written == len(URLS)

    assert indexed(catalog) == dict.fromkeys(URLS[:6], "new")
    with catalog.read() as connection:
        assert pending.count(connection, "default") == 0
    assert repair(catalog, "default").repaired == 0
