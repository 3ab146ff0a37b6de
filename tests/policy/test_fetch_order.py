"""Which of a sitemap's pages go first, and how the frontier's queue moves them forward."""

from scrapy import Request

from sitesearch.crawl.frontier.entry import FrontierEntry
from sitesearch.crawl.frontier.queue import EntryQueue
from sitesearch.model.seed import SeedEntry
from sitesearch.policy.fetch_order import Due, Priority, priorities

NOW, HOUR = 1_700_000_000, 3600


def test_a_new_page_goes_first_and_then_one_with_a_new_date_that_can_be_true():
    dates = {"new": None, "edited": NOW - HOUR, "east": NOW + 13 * HOUR, "future": NOW + 99 * HOUR}
    due = dict.fromkeys(dates, Due.REDATED) | {"new": Due.NEW, "failing": Due.FAILED}
    entries = [SeedEntry(url, dates.get(url, 0)) for url in (*due, "a", "b", "c")]
    assert priorities(entries, due, NOW) == {
        "new": Priority.NEW,
        "edited": Priority.CHANGED,
        "east": Priority.CHANGED,
        "future": Priority.PERHAPS_CHANGED,
    }


def test_dates_that_change_all_at_once_are_doubted_but_a_single_one_is_not():
    entries = [SeedEntry(f"p{n}", NOW - n) for n in range(5)]
    due = {entry.url: Due.REDATED for entry in entries}
    assert set(priorities(entries, due, NOW).values()) == {Priority.PERHAPS_CHANGED}
    assert priorities(entries[:1], {"p0": Due.REDATED}, NOW) == {"p0": Priority.CHANGED}


def test_the_queue_gives_each_entry_once_and_never_moves_one_back():
    queue = EntryQueue()
    for url in "abcde":
        queue.append(FrontierEntry(url))
    queue.append(FrontierEntry("b", request=Request("http://example.com/b")))
    for url, priority in zip("dccxe", (1, 0, 2, 0, 1), strict=True):
        queue.promote(url, Priority(priority))
    queue.discard("b")
    assert len(queue) == 5 and [entry.url for entry in queue.peek(2)] == ["c", "d"]
    assert [entry.url for entry in iter(queue.pop, None)] == ["c", "d", "e", "a", "b"]
