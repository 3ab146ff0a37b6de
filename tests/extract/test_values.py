import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.dates import parse_date
from sitesearch.extract.language import language_of
from sitesearch.extract.values import parse_value, typed_fields


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05T14:30:00Z",
        "2024-03-05 16:30:00.123+02:00",
        "2024-03-05 09:30:00 -0500",
        "2024/03/05 14:30",
        "Tue, 05 Mar 2024 09:30:00 EST",
        "March 5th, 2024 at 2:30 PM",
        "5.3.2024 14:30",
        "2024-03-05 14:30:00 +0000 UTC",
        "2024-03-05T15:30:00+01:00[Europe/Paris]",
        "1709649000",
        "1709649000000",
    ],
)
def test_spellings_of_one_moment_give_one_date(text):
    assert parse_date(text) == "2024-03-05T14:30:00Z"


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("$1,299.50", "float", 1299.5),
        ("1 299,5 kr", "float", 1299.5),
        ("−0,125", "float", -0.125),
        ("1.234", "float", 1.234),
        ("$1,299", "float", 1299),
        ("R$ 19,90", "float", 19.9),
        ("19,- zł", "float", 19),
        ("2024-03-05+01:00", "date", "2024-03-05T00:00:00Z"),
        ("March 5, 2024 2pm", "date", "2024-03-05T14:00:00Z"),
        ("1,234", "integer", 1234),
        ("12.0", "integer", 12),
        ("25/12/2024", "date", "2024-12-25T00:00:00Z"),
        ("(59.3, -18)", "location", {"lat": 59.3, "lon": -18}),
        (" a\n b ", "enum", "a b"),
    ],
)
def test_values_are_read_as_people_write_them(text, kind, value):
    assert parse_value(text, kind) == value


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        ("01/02/2024", "date", "the day or the month first"),
        ("999999999-1", "date", "not a date"),
        ("0001-01-01T00:00:00", "date", "not a date"),
        ("2024-02-30", "date", "not a date"),
        ("1,234", "float", "decimal comma or thousands"),
        ("NaN", "float", "not a number"),
        ("1e999", "float", "too large"),
        ("1.5", "integer", "not a whole number"),
        ("9" * 20, "integer", "too large"),
        ("91,0", "location", "not a location"),
        ("x", "colour", "unknown type"),
    ],
)
def test_a_bad_value_is_dropped_and_reported_with_its_cause(text, kind, cause):
    problems = []
    assert typed_fields([("bad", text, kind), ("good", "1", "integer")], problems) == {"good": 1}
    assert len(problems) == 1 and cause in problems[0]


def test_fields_and_their_values_are_bounded_in_number():
    problems = []
    found = [(f"f{n % 60}", str(n), "integer") for n in range(9000)]
    fields = typed_fields(found, problems)
    assert (len(fields), len(fields["f0"]), len(problems)) == (50, 100, 20)


@given(
    st.lists(st.sampled_from([*"019-+:./,T Ze²٣", "2024", "may", "pm", "31", "99"]), max_size=12),
    st.sampled_from(["date", "float", "integer", "location"]),
)
def test_a_value_that_is_accepted_reads_back_the_same(pieces, kind):
    value = None
    with contextlib.suppress(ValueError):
        value = parse_value("".join(pieces), kind)
    if value is not None:
        written = "{lat},{lon}".format(**value) if kind == "location" else str(value)
        assert parse_value(written, kind) == value


@pytest.mark.parametrize(
    ("declared", "text", "language"),
    [
        (" PT_br", "the text", "pt"),
        ("und", "This is the manual for the pump.", "en"),
        ("{{lang}}", "Alla bilarna står parkerade utanför huset.", "sv"),
        ("", "Het museum is op maandag gesloten en de winkel ook.", "nl"),
        ("", "東京都の図書館は月曜日に休館します。", "ja"),
        ("", "SELECT pg_sleep(1);", ""),
    ],
)
def test_the_declared_language_comes_before_that_of_the_text(declared, text, language):
    assert language_of(declared, text) == language
