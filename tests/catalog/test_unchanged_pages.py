"""Storing that a page is unchanged, while other runs write to the same site."""

from msgspec.structs import replace

from sitesearch.catalog.urls import pages
from sitesearch.crawl.pipelines.buffer import BATCH
from sitesearch.model.fetch import FetchResult, Validators
from sitesearch.model.verdict import INDEXED
from sitesearch.policy import responses
from tests.catalog.test_private_reasons import URL, result, writer_for


def stored(writer):
    with writer.catalog.read() as connection:
        return pages.find(connection, writer.site.id, [URL])


def unchanged(at, **more):
    return FetchResult(url=URL, verdict=INDEXED, at=at, status=304, **more)


def test_an_unchanged_page_gets_its_new_time_and_any_new_validators(catalog):
    writer = writer_for(catalog)
    writer.record([result("first", 10)])
    writer.record([unchanged(20)], stored(writer))
    page = stored(writer)[URL]
    assert (page.checked_at, page.eligible_at, page.changed_at) == (20, 20, 10)
    writer.record([unchanged(30, validators=Validators(etag="new"))], stored(writer))
    assert stored(writer)[URL].etag == "new" and writer.intact_pages == 2


def test_it_undoes_nothing_that_another_run_has_stored_since_its_record_was_read(catalog):
    crawl, ping = writer_for(catalog), writer_for(catalog)
    crawl.record([result("first", 10)])
    earlier = stored(crawl)
    ping.record([result("first", 30)])
    crawl.record([unchanged(20)], earlier)
    assert stored(crawl)[URL].checked_at == 30

    earlier = stored(crawl)
    ping.record([FetchResult(url=URL, verdict=responses.status_verdict(404), at=40)], guarded=False)
    crawl.record([unchanged(50)], earlier)
    page = stored(crawl)[URL]
    assert not page.eligible and page.eligible_at == 30


def test_a_whole_batch_is_confirmed_to_the_fraction_of_a_second(catalog):
    writer, began = writer_for(catalog), 1_800_000_000.1
    urls = [f"{URL}{number}" for number in range(BATCH)]
    writer.record([replace(result("text", began + at / 7), url=url) for at, url in enumerate(urls)])
    with catalog.write() as connection:
        records = pages.find(connection, writer.site.id, urls)
        checks = [(page, page.checked_at + 1 / 3) for page in records.values()]
        assert pages.confirm(connection, writer.site.id, checks)
        records = pages.find(connection, writer.site.id, urls)
    assert len(checks) == BATCH
    assert all(records[page.url].checked_at == at for page, at in checks)
