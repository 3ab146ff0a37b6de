"""Reading a crawl window, and working out when it opens and closes."""

from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.catalog.sites import registry
from sitesearch.config.window import read_window
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site

NIGHT = "22:00-06:00 Europe/Stockholm"


def at(text):
    return datetime.fromisoformat(text).timestamp()


@pytest.mark.parametrize(
    "typed",
    [
        "22-6 Europe/Stockholm",
        " 22:00 – 06:00,  europe/stockholm ",
        "22.00-06.00 (Europe/Stockholm)",
        "10pm-6am Europe/Stockholm",
        "from 10:00 P.M. to 6 a.m. Europe/Stockholm",
        "2200-0600\u00a0Europe/Stockholm",
        "22h-6h Europe/Stockholm",
    ],
)
def test_a_window_is_read_as_people_type_it(typed):
    assert read_window(typed) == read_window(NIGHT)


@pytest.mark.parametrize(
    ("typed", "told"),
    [
        ("22:00-06:00", "names no time zone"),
        ("22:00-06:00 Europe/Stokholm", "Did you mean 'Europe/Stockholm'"),
        ("22:00-06:00 EST", "several zones"),
        ("22:00-25:00 UTC", "not a time of day"),
        ("1-5pm UTC", "am or pm for both"),
        ("3:00-3:00 UTC", "closes as it opens"),
        ("at night", "Write it as"),
    ],
)
def test_a_site_with_an_unclear_window_is_refused_with_the_cause(typed, told):
    with pytest.raises(ConfigError, match=told):
        registry.check(Site(url="https://example.com/", crawl_window=typed))


@pytest.mark.parametrize(
    ("typed", "now", "opens", "closes"),
    [
        (NIGHT, "2027-03-27T12:00Z", "2027-03-27T21:00Z", "2027-03-28T04:00Z"),
        (NIGHT, "2027-03-28T04:00Z", "2027-03-28T20:00Z", "2027-03-29T04:00Z"),
        (NIGHT, "2027-10-31T04:30Z", "2027-10-30T20:00Z", "2027-10-31T05:00Z"),
        ("2:30-4 Europe/Stockholm", "2027-03-28T00:00Z", "2027-03-28T01:00Z", "2027-03-28T02:00Z"),
        ("2-3 Europe/Stockholm", "2027-03-28T00:00Z", "2027-03-29T00:00Z", "2027-03-29T01:00Z"),
        ("20-24 UTC+5:30", "2027-01-01T00:00Z", "2027-01-01T14:30Z", "2027-01-01T18:30Z"),
        (
            "12am-5am America/New York",
            "2027-01-01T00:00Z",
            "2027-01-01T05:00Z",
            "2027-01-01T10:00Z",
        ),
    ],
)
def test_a_window_follows_its_zones_clock(typed, now, opens, closes):
    assert read_window(typed).span(at(now)) == (at(opens), at(closes))


@given(
    st.integers(0, 23),
    st.integers(1, 23),
    st.sampled_from(["Europe/Stockholm", "America/Santiago", "Australia/Lord_Howe"]),
    st.integers(1_800_000_000, 1_840_000_000),
)
def test_every_window_opens_within_two_days_and_holds_its_own_opening(hour, length, zone, now):
    window = read_window(f"{hour}-{(hour + length) % 24} {zone}")
    opens, closes = window.span(now)
    assert max(opens, now) < closes
    assert opens < now + 2 * 86400
    assert window.span(opens) == (opens, closes)
