"""How a page's date changes its rank."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.index.priors import page_periods, prior
from sitesearch.model.collection import Tuning
from sitesearch.search.dates import split_date
from tests.support.engines import ENGINES, doc, indexed_corpus
from tests.support.pages import prose

YEARS = range(2011, 2026)


def days_ago(days):
    return (datetime.now(UTC) - timedelta(days=days)).strftime("%Y-%m-%dT%H:%M:%SZ")


PAGES = [
    # The older a report, the shorter and the more cited it is, which would put it first.
    *(
        doc(
            f"/report/{year % 7}{year % 5}",
            f"Annual report {year}",
            f"Our annual report. {prose(year, year - 1970)}",
            link_texts=("Read", "More") if year < 2020 else ("Read",),
        )
        for year in YEARS
    ),
    *(
        doc(f"/sale/{year % 100}", "Winter sale", "Coats for less", published_at=f"{year}-01-05")
        for year in (2021, 2024, 2019)
    ),
    doc("/flood/old", "Flood", "The flood closed the road.", published_at=days_ago(400)),
    doc("/flood/new", "Storm", "The flood is back, and so is the wind.", published_at=days_ago(2)),
    *(
        doc(f"/vigil/{name}", f"Vigil {name}", published_at=at, fields={"opens": at})
        for name, at in (
            ("east", "2024-03-05T00:00:00+01:00"),
            ("west", "2024-03-04T22:00:00-08:00"),
        )
    ),
    doc("/part/1", "Knitting, part 1", "Knitting knitting", published_at="2024-01-01"),
    doc("/part/2", "Knitting, part 2", "Knitting and more", published_at="2024-01-08"),
]


@pytest.fixture(scope="module", params=ENGINES)
def corpus(request, tmp_path_factory):
    with indexed_corpus(request, tmp_path_factory, PAGES) as filled:
        yield filled


def years(answer):
    return [int(hit.title[-4:]) for hit in answer.hits]


def test_the_latest_of_a_series_comes_first_on_every_page_of_results(corpus):
    assert corpus.paths("winter sale") == ["/sale/24", "/sale/21", "/sale/19"]
    paged = [
        y for n in (1, 2, 3, 4) for y in years(corpus.search("annual report", limit=4, page=n))
    ]
    assert paged == list(reversed(YEARS))
    assert years(corpus.suggest("annual rep"))[0] == 2025


def test_a_date_in_the_query_chooses_the_edition(corpus):
    assert years(corpus.search("annual report 2014"))[0] == 2014
    assert corpus.paths("2019 winter sale")[0] == "/sale/19"
    assert corpus.paths("winter sale 2021-01-05")[0] == "/sale/21"


def editions(titles, dates=None):
    """A series from the oldest on, in which the older pages have more backlinks."""
    links = [f"Link {number}" for number in range(8)]
    return [
        doc(f"/{n}", title, "Read it", published_at=dates and dates[n], link_texts=links[3 * n :])
        for n, title in enumerate(titles)
    ]


LATER_UPLOADS = ["2026-03-01", "2026-02-01", "2026-01-01"]


@pytest.mark.parametrize(
    ("pages", "q", "expected"),
    [
        (editions(["News Jan 2026", "News March 2026", "News 2 May 2026"]), "news", "210"),
        (editions(["Results Q4 2025", "Results Q1 2026", "Results Q2 2026"]), "results", "210"),
        (editions(["Fees 2020/21", "Fees 2021/22", "Fees 2022/23"], LATER_UPLOADS), "fees", "210"),
        (editions(["Report FY2023", "Report FY2024", "Report FY2025"]), "report", "210"),
        (editions(["2023年度 予算", "2024年度 予算", "2025年度 予算"]), "予算", "210"),
        (editions(["News March 2025", "News March 2026", "News June 2026"]), "news march", "102"),
        (editions(["Minutes"] * 3, LATER_UPLOADS[::-1]), "minutes february 2026", "120"),
        (
            editions(["Report 2021", "Report 2022"], ["2022-04-01", "2023-04-01"]),
            "2022 report",
            "10",
        ),
    ],
)
def test_editions_are_ordered_however_their_dates_are_written(
    request, tmp_path_factory, pages, q, expected
):
    with indexed_corpus(request, tmp_path_factory, pages, "embedded") as corpus:
        found = "".join(path[1:] for path in corpus.paths(q))
    assert expected.startswith(found) and len(found) >= len(expected) - 1


@pytest.mark.parametrize(
    ("language", "text", "parts"),
    [
        ("de", "Protokoll vom 5. März 2024", (2024, 3, 5)),
        ("ru", "Протокол 5 марта 2024", (2024, 3, 5)),
        ("ko", "2024년 3월 5일 회의록", (2024, 3, 5)),
        ("pt", "Ata de set. 2024", (2024, 9, 0)),
        ("pt", "Set de facas", (0, 0, 0)),
        ("en", "Mars 2024", (2024, 0, 0)),
    ],
)
def test_a_titles_month_is_read_in_the_pages_language(language, text, parts):
    assert split_date(text, language)[0] == parts


def test_a_files_time_does_not_change_its_rank():
    dated = doc("/a", "Setup", modified_at="2015-01-02T00:00:00Z", modified_by_server=True)
    assert prior(dated) == prior(doc("/a", "Setup")) and not page_periods(dated)


def test_a_day_is_the_one_that_a_page_shows_and_a_moment_is_exact(corpus):
    for field in ("published_at", "opens"):
        assert corpus.paths("vigil", filters=[f"{field}:2024-03-05"]) == ["/vigil/east"]
        assert corpus.paths("vigil", filters=[f"{field}:<2024-03-05"]) == ["/vigil/west"]
        assert corpus.paths("vigil", filters=[f"{field}:>2024-03-05T01:00Z"]) == ["/vigil/west"]
        assert corpus.paths("vigil", sort=field) == ["/vigil/east", "/vigil/west"]


def test_numbered_parts_are_not_a_series_of_dates(corpus):
    assert corpus.paths("knitting") == ["/part/1", "/part/2"]


def test_an_owner_can_favour_recent_pages(corpus):
    assert corpus.paths("flood") == ["/flood/old", "/flood/new"]
    assert corpus.paths("flood storm road", Tuning(recency_days=30))[0] == "/flood/new"
    assert corpus.paths("", Tuning(recency_days=30))[0] == "/flood/new"


@pytest.mark.parametrize(
    ("page", "expected"),
    [
        (doc("/a", "Windows 2000", published_at="2024-03-05T10:00:00Z"), "2024 2024-03 2024-03-05"),
        (doc("/2023/07/a", "Car park"), "2023 2023-07"),
        (doc("/2023/07/a", "Report for 2021-2022"), "2022"),
        (doc("/a", "Report 2019", modified_at="2026-01-01T00:00:00Z"), "2019"),
        (doc("/a", "Report", modified_at="2026-01-02T00:00:00Z"), "2026 2026-01 2026-01-02"),
        (doc("/item/120245", "Drill X2000 at 2010.50"), ""),
    ],
)
def test_a_pages_date_comes_from_its_metadata_title_or_path(page, expected):
    assert page_periods(page) == expected.split()


@given(st.dates(), st.dates())
def test_a_later_page_never_has_a_lower_prior(one, other):
    early, late = (prior(doc("/", published_at=d.isoformat())) for d in sorted((one, other)))
    assert 0.9 < early <= late < 1.1
