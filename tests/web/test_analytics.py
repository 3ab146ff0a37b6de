from datetime import date, timedelta

import pytest

from sitesearch.catalog.monitoring import analytics
from sitesearch.catalog.monitoring.analytics import DayCount, PageCount, QueryCount
from sitesearch.catalog.sites import collections
from sitesearch.model.errors import CatalogError
from sitesearch.web.api import analytics as recording

FIRST = date(1970, 1, 1)
DAY = 86400


class Visit:
    """A recorder, with a clock that the test moves."""

    def __init__(self, catalog):
        self.catalog, self.now = catalog, 0.0
        self.recorder = recording.AnalyticsRecorder(catalog, lambda: self.now)
        collections.ensure(catalog, "default")

    def ask(self, *queries, found=True, submitted=True, visitor=1, after=0.2):
        for q in queries:
            self.now += after
            self.recorder.record_search("default", visitor, q, found=found, submitted=submitted)

    def type(self, text, **how):
        self.ask(*(text[: n + 1] for n in range(len(text))), **how)

    def erase(self, text, **how):
        self.ask(*(text[:n] for n in reversed(range(len(text)))), **how)

    def read(self, query, *arguments):
        self.now += recording.BUFFER_SECONDS + 1
        self.recorder.flush()
        with self.catalog.read() as connection:
            return query(connection, "default", FIRST, *arguments)

    def counted(self):
        return {row.query: row.searches for row in self.read(analytics.top_queries)}


@pytest.fixture
def visit(catalog):
    return Visit(catalog)


def test_keystrokes_are_not_counted_whichever_route_they_take(visit):
    visit.type("night walk", submitted=False)
    visit.ask("Night  Walk")
    visit.type("telew", visitor=2)
    visit.ask("tele", "teles", visitor=2)
    visit.ask("telescope", visitor=2, after=5)
    visit.type("soups", visitor=3)
    visit.ask("soup", visitor=3)
    visit.type("mistake", visitor=4)
    visit.erase("mistake", visitor=4)
    visit.type("comet", submitted=False, visitor=5)
    assert visit.counted() == {"night walk": 1, "telescope": 1, "soup": 1}


def test_a_query_that_found_nothing_and_was_given_up_is_counted(visit):
    visit.type("refund", submitted=False, found=False)
    visit.now += 3
    visit.erase("refund", submitted=False, found=False)
    visit.ask("soup")
    assert visit.read(analytics.queries_without_results) == [QueryCount("refund", 1, 1, 0)]


def test_a_clicked_suggestion_counts_its_query_once_however_late_the_click(visit):
    visit.type("tele", submitted=False)
    for _ in range(2):
        visit.recorder.record_click("default", 1, "tele", "https://a.example/", suggested=True)
    visit.type("com", submitted=False)
    visit.ask("soup")
    visit.counted()
    visit.recorder.record_click("default", 1, "com", "https://b.example/", suggested=True)
    visit.recorder.record_click("default", 1, "soup", "https://a.example/", suggested=False)
    assert visit.read(analytics.top_queries) == [
        QueryCount("com", 1, 0, 1),
        QueryCount("soup", 1, 0, 1),
        QueryCount("tele", 1, 0, 2),
    ]
    assert visit.read(analytics.top_clicks, 1) == [PageCount("https://a.example/", 3)]


def test_a_search_that_is_opened_again_counts_only_for_another_visitor_or_much_later(visit):
    visit.ask("soup")
    visit.counted()
    for visitor in (1, 2):
        visit.recorder.record_search(
            "default", visitor, "Soup", found=True, submitted=True, once=True
        )
    visit.recorder.record_click("default", 1, "soup", "https://a.example/", suggested=True)
    assert visit.counted() == {"soup": 2}
    visit.now += recording.REPEAT_SECONDS
    visit.recorder.record_search("default", 1, "soup", found=True, submitted=True, once=True)
    assert visit.counted() == {"soup": 3}


def test_refined_searches_and_people_in_one_office_each_count(visit):
    visit.ask("boat", "boat hire", "boat", after=4)
    visit.ask("boat", visitor=2)
    visit.ask("te", "so", "tea", "sou", "soup", visitor=3)
    assert visit.counted() == {"boat": 2, "boat hire": 1, "soup": 1, "tea": 1}


def test_days_are_counted_apart_and_expire(visit):
    visit.ask("soup", "nul\0 \ud800")
    visit.ask("soup", found=False, visitor=2, after=2 * DAY)
    assert visit.read(analytics.by_day, FIRST + timedelta(2)) == [
        DayCount(FIRST, 2, 0, 0),
        DayCount(FIRST + timedelta(1), 0, 0, 0),
        DayCount(FIRST + timedelta(2), 1, 1, 0),
    ]
    visit.now = analytics.KEPT_DAYS * DAY
    assert visit.counted() == {"soup": 1}


def test_a_flood_takes_bounded_room_and_the_totals_stay_true(visit, monkeypatch):
    monkeypatch.setattr(analytics, "MAX_ROWS_PER_DAY", 10)
    monkeypatch.setattr(recording, "MAX_VISITORS", 5)
    monkeypatch.setattr(recording, "MAX_EVENTS", 50)
    visit.ask("soup")
    visit.counted()
    for number in range(200):
        visit.ask(f"junk {number}", visitor=number)
    visit.counted()
    visit.ask("soup")
    counted = visit.counted()
    assert len(counted) <= 10 and counted["soup"] == 2
    assert visit.read(analytics.by_day, FIRST) == [DayCount(FIRST, 202, 0, 0)]


def test_counts_outlast_an_outage_of_the_catalog(visit, monkeypatch):
    def away():
        raise CatalogError("It is away.")

    visit.ask("soup")
    with monkeypatch.context() as patch:
        patch.setattr(visit.catalog, "write", away)
        assert visit.counted() == {}
    assert visit.counted() == {"soup": 1}
