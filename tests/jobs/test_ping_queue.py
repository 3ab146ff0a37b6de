"""The ping queue: which pings are accepted, and when their pages are fetched."""

import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from sitesearch.catalog.scheduling import arrivals, pings
from sitesearch.catalog.scheduling.pings import PingedPage
from sitesearch.catalog.urls import pages
from sitesearch.jobs.pings import ping_queue
from sitesearch.jobs.pings.ping_queue import BUSY, PingQueue, QueueFull, request_pages
from sitesearch.jobs.pings.refetch import Ping, fetch_at, next_backoff_level
from sitesearch.jobs.scheduling import page_batches
from sitesearch.model.document import page_id
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Reason
from tests.support.freshness import add_site, pinged

URL, NOW, DAY = "https://example.com", 1_800_000_000.0, 86400


def indexed_page(path, **fields):
    url = URL + path
    return PageRecord(id=page_id(url), url=url, reason=Reason.INDEXED, eligible=True, **fields)


def fetches(views):
    """Return when an indexed page is fetched, given the time and signature of each view."""
    row, times = PingedPage(site_id=1, url=URL, signature="same", fetched_at=NOW), []
    for seconds, signature in views:
        now = NOW + seconds
        if row.due_at is not None and row.due_at <= now:
            times.append(row.due_at - NOW)
            backoff_level = next_backoff_level(row, row.due_at)
            row = replace(
                row, fetched_at=row.due_at, due_at=None, views=0, backoff_level=backoff_level
            )
        row = replace(row, views=row.views + 1)
        due_at = row.due_at or fetch_at(
            row, indexed_page("/"), Ping(url=URL, signature=signature), now
        )
        row = replace(row, due_at=due_at, signature=signature)
    return times


def test_a_changed_signature_brings_a_fetch_at_once():
    assert fetches([(60, "same"), (120, "new"), (121, "new"), (500, "new")]) == [120]


def test_a_ping_without_a_signature_is_put_off_and_never_dropped():
    assert fetches([(1, ""), (2, ""), (3, ""), (500, "")]) == [8]
    being_fetched, ping = (
        PingedPage(site_id=1, url=URL, fetched_at=NOW, job="job", views=1),
        Ping(url=URL),
    )
    assert fetch_at(being_fetched, indexed_page("/", checked_at=NOW - DAY), ping, NOW + 1) is None
    assert fetch_at(being_fetched, indexed_page("/", checked_at=NOW + 1), ping, NOW + 2) == NOW + 9
    assert len(fetches((at, "") for at in range(1, 7200))) <= 25


def test_a_popular_page_is_checked_more_often_than_a_quiet_one():
    def checks(every):
        return len(fetches((at, "same") for at in range(every, DAY, every)))

    assert checks(every=6 * 3600) <= 2 < checks(every=600) < checks(every=5) <= 96


@given(st.integers(2, 400))
def test_a_page_that_differs_for_every_visitor_costs_a_bounded_number_of_fetches(every):
    assert len(fetches((at, str(at)) for at in range(every, 7200, every))) <= 25


def record(catalog, site, *given, may_add=True):
    batch = [Ping(url=URL + one) if isinstance(one, str) else one for one in given]
    return PingQueue(catalog, site).record(batch, lambda _: may_add, NOW)


def test_a_query_is_kept_only_if_the_url_has_a_record_or_the_parameter_is_listed(catalog):
    site = add_site(catalog, URL, ping_parameters="p")
    with catalog.write() as connection:
        pages.save(
            connection, site.id, [indexed_page("/list?page=2"), indexed_page("/list?page=3")]
        )
    by_hash = Ping(url=f"{URL}/list", trimmed=True, full_id=page_id(f"{URL}/list?page=3"))
    insecure = Ping(url="http://example.com/plain")
    record(
        catalog, site, "/reset?token=abc", "/?p=7&preview=abc", "/list?page=2", by_hash, insecure
    )
    assert set(pinged(catalog, site)) == {
        "/reset",
        "/?p=7",
        "/list?page=2",
        "/list?page=3",
        "/plain",
    }


def test_refused_pings_say_why_and_are_not_queued(catalog):
    site = add_site(catalog, URL, deny="/admin/")
    unwanted = Ping(url=f"{URL}/reset/abc", noindex=True)
    refusals = record(catalog, site, "/admin/x", "/a/b/a/b/a/b/a/b", "/logo.png", unwanted)
    reasons = ["path-rule", "trap", "unsupported-type", "noindex"]
    assert [refusal.reason for refusal in refusals] == reasons
    assert sorted(row.status for row in pinged(catalog, site).values()) == reasons[:3]


def test_the_queue_is_bounded_and_keeps_room_for_new_pages(catalog, monkeypatch):
    monkeypatch.setattr(ping_queue, "MAX_PINGED", 10)
    site = add_site(catalog, URL)
    old = [f"/old{number}" for number in range(20)]
    with catalog.write() as connection:
        pages.save(connection, site.id, map(indexed_page, old))
    assert record(catalog, site, *old) == [None] * 20
    assert record(catalog, site, "/unwelcome", may_add=False) == [BUSY]
    assert record(catalog, site, *(f"/new{n}" for n in range(7))) == [None] * 5 + [BUSY] * 2
    request_pages(catalog, site, [f"{URL}/told"], pings.INDEXNOW)
    with catalog.write() as connection:
        urls, pause = page_batches.take_pinged(connection, site, "job", max(NOW, time.time()))
    assert [url.split("/")[3][:3] for url in urls] == ["new"] * 5 + ["old"] * 3 + ["tol"]
    assert pause == 2


def test_the_history_keeps_only_the_latest_pages(catalog, monkeypatch):
    monkeypatch.setattr(pings, "MAX_HISTORY", 3)
    site = add_site(catalog, URL, deny="/")
    for number in range(6):
        PingQueue(catalog, site).record([Ping(url=f"{URL}/{number}")], lambda _: True, NOW + number)
    assert list(pinged(catalog, site)) == ["/5", "/4", "/3"]
    with catalog.read() as connection:
        assert arrivals.of_collection(connection, "default")[0].accepted_at == NOW + 5


def test_pages_go_back_to_the_queue_when_their_job_is_lost(catalog, monkeypatch):
    monkeypatch.setattr(ping_queue, "MAX_REQUESTED", 2)
    site = add_site(catalog, URL)
    request_pages(catalog, site, [f"{URL}/a?kept=1", f"{URL}/b"])
    with pytest.raises(QueueFull):
        request_pages(catalog, site, [f"{URL}/c"])
    with catalog.write() as connection:
        # The older a ping is, the longer its page waits for another try.
        for now, pause in [(time.time(), 0), (time.time() + DAY, 3600)]:
            page_batches.take_pinged(connection, site, "job", now)
            assert not page_batches.finish_pinged(connection, site.id, "job", None, now)
            assert pings.sites_with_due_pages(connection, now + pause - 1) == []
            assert pings.sites_with_due_pages(connection, now + pause) == [site.id]
    assert {path: row.status for path, row in pinged(catalog, site).items()} == {
        "/a?kept=1": "queued",
        "/b": "queued",
    }
