"""Dates as they are written in each language, and which of a page's dates are its own."""

import contextlib
import json
from datetime import date, datetime, timedelta, timezone

import pytest
from babel.dates import format_date
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.extract.dates import find_days, parse_date
from sitesearch.extract.html import read_html
from sitesearch.extract.imports import read_rows
from sitesearch.model.site import Site
from tests.extract.reading import URL, read
from tests.support.pages import document, prose

LANGUAGES = (
    "ar ca cs da de el es fi fr he hi hu id it ja ko lt lv nb nl pl pt ro ru sv th tr uk vi zh"
)


@pytest.mark.parametrize("language", LANGUAGES.split())
def test_every_month_is_read_in_a_languages_usual_formats(language):
    for day in (date(2024, month, 2 * month + 1) for month in range(1, 13)):
        for width in ("medium", "long", "full"):
            text = format_date(day, width, language)
            assert parse_date(text, language) == f"{day}T00:00:00Z", text
        text = f"Ann | {format_date(day, 'long', language)} | 3"
        assert [found[:10] for _, found in find_days(text, language)] == [str(day)], text


@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("de", "Di., 5. MÄRZ 2024 um 14.30 Uhr", "2024-03-05T14:30"),
        ("de", "5. Jänner 2024", "2024-01-05"),
        ("de", "May 5, 2024", "2024-05-05"),
        ("fr", "le 1er fevrier 2024 à 14h30", "2024-02-01T14:30"),
        ("fr", "01/02/2024", "2024-02-01"),
        ("es", "mar., 2 de abril de 2024", "2024-04-02"),
        ("ru", "5 марта 2024 года", "2024-03-05"),
        ("pl", "5 listopada 2024", "2024-11-05"),
        ("hr", "5. listopada 2024.", "2024-10-05"),
        ("ar", "٥ آذار ٢٠٢٤", "2024-03-05"),
        ("th", "5 มี.ค. 2567", "2024-03-05"),
        ("ja", "令和６年３月５日", "2024-03-05"),
        ("zh", "2024年3月5日 下午2:30", "2024-03-05T14:30"),
        ("xx", "5 March 2024", "2024-03-05"),
    ],
)
def test_dates_are_read_as_people_write_them(language, text, expected):
    assert parse_date(text, language).startswith(expected)


@given(
    st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)),
    st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters))),
)
def test_a_date_keeps_its_day_and_its_moment(local, zone):
    moment = local.replace(microsecond=0, tzinfo=zone)
    parsed = parse_date(moment.isoformat())
    assert parsed[:10] == str(local.date()) and datetime.fromisoformat(parsed) == moment


@given(st.datetimes(datetime(1000, 1, 1)), st.sampled_from("T "), st.sampled_from(["", "Z"]))
def test_a_time_without_an_offset_is_in_utc(moment, separator, zone):
    expected = moment.isoformat(timespec="seconds") + "Z"
    assert parse_date(moment.isoformat(separator) + zone) == expected


@given(
    st.lists(st.sampled_from([*"019-:./ h年²٣", "2024", "mars", "mar", "令和", "元"]), max_size=12),
    st.sampled_from(["", "fr", "ja", "th", "root", "../x"]),
)
def test_any_text_gives_dates_that_read_back_or_a_value_error(pieces, language):
    text = "".join(pieces)
    found = [day for _, day in find_days(text, language)]
    with contextlib.suppress(ValueError):
        found.append(parse_date(text, language))
    assert [parse_date(day) for day in found] == found


def time(day, text="then", **attributes):
    more = "".join(f' {name.rstrip("_")}="{value}"' for name, value in attributes.items())
    return f'<time datetime="{day}"{more}>{text}</time>'


OWN, OTHER = time("2024-03-05"), time("2021-01-01")
MARCH = ("2024-03-05", "")
ABOUT_OTHER_THINGS = [
    f'<div id="comments"><p>{time("2021-01-01", itemprop="datePublished")}</p></div>',
    '<div itemprop="review"><meta itemprop="datePublished" content="2021-01-01"></div>',
    f'<section class="relatedPosts">{OTHER}</section>',
    f'<div><h3><a href="/other">Another post</a></h3>{OTHER}</div>',
    f'<ul><li><a href="/other">Another post</a> {OTHER}</li></ul>',
    f"<p>The library was closed on {OTHER} for the day.</p>",
    '<p>Closing date: <span class="date">1 January 2021</span></p>',
    "<p>Public hearing on 1 January 2021</p>",
    "<p>The Republic was founded on 29 October 1923.</p>",
    "<p>The park was created on 1 March 1972.</p>",
    f"<p>The timetable changed on {OTHER}.</p>",
    f"<dl><dt>Opened</dt> <dd>{OTHER}</dd></dl>",
    *(f"<p>{label} {OTHER}</p>" for label in ("Born", "Valid until", "When:", "Exam date:")),
    '<p class="due-date">1 January 2021</p>',
    f'<div class="card"><div class="card-body">{OTHER}</div></div>',
    f'<p class="event-date">{OTHER}</p>',
    f"<p>{time('2999-01-01')}</p>".replace("<p>", '<p class="start">'),
    f"<p data-pagefind-ignore>{time('2021-01-01', '1 January 2021')}</p>",
]


def days(article, around="", head="", lang="en"):
    body = f"<main><article><h1>Title</h1>{article}<p>{prose('a')}</p></article></main>{around}"
    html = document("Title", body, head, lang).encode()
    page = read_html(html, URL, "text/html; charset=utf-8", Site(url=URL))
    return page.published_at[:10], page.modified_at[:10]


@pytest.mark.parametrize("other", ABOUT_OTHER_THINGS)
def test_only_a_pages_own_date_counts(other):
    assert days(other) == ("", "")
    assert days(f"<p>{OWN}</p>{other}") == ("2024-03-05", "")


@pytest.mark.parametrize(
    ("article", "lang", "expected"),
    [
        (
            f'<p>By <a href="/ann">Ann</a> on <a href="{URL}">{OWN}</a></p>',
            "en",
            ("2024-03-05", ""),
        ),
        (f"<p>Posted {OTHER}, updated {OWN}</p>", "en", ("2021-01-01", "2024-03-05")),
        (time("2024-03-05", class_="published updated"), "en", ("2024-03-05", "2024-03-05")),
        ('<span class="post-date">5. März 2024</span>', "de", ("2024-03-05", "")),
        ("<p>Mis à jour le 5 mars 2024</p>", "fr", ("", "2024-03-05")),
        (time("2024-03-04T23:00:00Z", "March 5, 2024"), "en", ("2024-03-05", "")),
        (f"<p>{OWN}</p><p>{OTHER}</p>", "en", ("", "")),
        (time("2999-01-01"), "en", ("", "")),
        (f'<div class="card"><p class="card-header">{OWN}</p>{prose("b", 200)}</div>', "en", MARCH),
        (time("2024-03-05", class_="float-end"), "en", MARCH),
        ('<p class="meta">By Ann | March 5, 2024</p>', "en", MARCH),
        (f"<dl><dt>Date</dt><dd>{OWN}</dd></dl>", "en", MARCH),
        (f"<p>This entry was posted on {OWN}.</p>", "en", MARCH),
        (f'<p class="p-description">Start date {time("2024-03-05", class_="u-dt")}', "en", MARCH),
        (time("PT30M"), "en", ("", "")),
        (
            '<span class="git-revision-date-localized-plugin">March 5, 2024</span>'
            '<span class="git-revision-date-localized-plugin">January 1, 2021</span>',
            "en",
            ("2021-01-01", "2024-03-05"),
        ),
    ],
)
def test_a_shown_date_is_read_with_its_meaning(article, lang, expected):
    assert days(article, lang=lang) == expected


def test_the_footer_dates_a_page_only_if_it_speaks_of_that_page():
    assert days("", f"<footer>Last updated {OWN}</footer>") == ("", "")
    assert days("", f"<footer>This page was updated on {OWN}.</footer>") == ("", "2024-03-05")
    wiki = '<footer><li id="footer-info-lastmod">Востаннє: 07:21, 5 березня 2024.</li></footer>'
    assert days("", wiki, lang="uk") == ("", "2024-03-05")


def test_a_meta_tag_in_utc_gives_way_to_the_day_that_is_shown():
    head = '<meta property="article:published_time" content="2024-03-04T23:00:00+00:00">'
    assert days(time("2024-03-05T00:00:00+01:00"), head=head)[0] == "2024-03-05"
    assert days(OTHER, head=head)[0] == "2024-03-04"


def test_the_day_of_an_event_does_not_date_its_page():
    event = {"@type": "Event", "startDate": "2021-01-01T19:00"}
    head = f'<script type="application/ld+json">{json.dumps(event)}</script>'
    assert (days(OTHER, head=head), days(OWN, head=head)) == (("", ""), MARCH)


def test_a_list_of_posts_in_json_ld_does_not_date_its_page():
    posts = [{"@type": "Article", "headline": n, "datePublished": "2024-03-05"} for n in "abc"]
    head = f'<script type="application/ld+json">{json.dumps(posts)}</script>'
    assert read("<p>News</p>", head).published_at == ""


def test_an_import_reads_months_in_the_language_of_each_row():
    rows = "url,title,language,date,due\n/a,A,de,5. März 2024,1. Mai 2024\n/b,B,fr,5 mars 2024,\n"
    pages = [row.page for row in read_rows(rows.encode(), "a.csv", base_url=URL)]
    assert [page.published_at for page in pages] == ["2024-03-05T00:00:00Z"] * 2
    assert pages[0].fields == {"due": "2024-05-01T00:00:00Z"}


def test_an_exported_date_of_the_server_is_imported_as_one():
    row = {"url": URL, "title": "A", "modified_at": "2024-03-05", "modified_by_server": True}
    (imported,) = read_rows(json.dumps(row).encode(), "a.jsonl")
    assert imported.page.modified_by_server and not imported.page.fields
