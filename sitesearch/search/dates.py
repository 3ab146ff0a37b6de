"""Dates in titles and queries, and the signal for an owner who favours new pages."""

import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from sitesearch.extract.calendars import MONTHS, calendar_of, plain
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Clause, ConstantScore, DisMax, Term
from sitesearch.index.tokenizer import fold
from sitesearch.search.analysed_query import AnalysedQuery

RECENCY_WEIGHT = 2.0  # for a page of today

# How many of the latest days, months and years have a score of their own.
_DAYS, _MONTHS, _YEARS = 31, 24, 10
_MIN_SHARE = 0.02
# A quarter counts as its last month.
_MONTH_NUMBERS = {f"q{quarter}": 3 * quarter for quarter in range(1, 5)} | {
    name: number for number, month in enumerate(MONTHS, 1) for name in (month, month[:3])
}
# A year, then its month and day, or the end of a span such as 2025/26.
_NUMERIC_DATE = re.compile(
    r"(?<!\d)((?:19|20)\d\d)(?:(?:[-/.年]|년 ?)(0?[1-9]|1[0-2])"
    r"(?:(?:[-/.月]|월 ?)([0-3]?\d))?|[-/–]\d\d)?(?!\d)"
)
_MONTH_NAME = re.compile(rf"\b({'|'.join(_MONTH_NUMBERS)})\b")
_DAY = re.compile(r"\b([0-3]?\d)(?:st|nd|rd|th)?\b")


class DateParts(NamedTuple):
    """As much of a date as a text gives. A part that it does not give is 0."""

    year: int = 0
    month: int = 0
    day: int = 0


def split_date(text: str, *languages: str) -> tuple[DateParts, str]:
    """Return the date in a title or a query, and the rest of the text, folded.

    Its month may be named in English or in one of `languages`.
    """
    # Without a year, an abbreviation such as "set" or "ago" is more likely an ordinary word.
    has_year = bool(_NUMERIC_DATE.search(text))
    for calendar in filter(None, map(calendar_of, sorted(languages))):
        text = calendar.with_english_months(plain(text), abbreviations=has_year)
    text = fold(text)
    numbers = (DateParts(*(int(n or 0) for n in found)) for found in _NUMERIC_DATE.findall(text))
    parts, text = max(numbers, default=DateParts()), _NUMERIC_DATE.sub(" ", text)
    # Without a year, "may" is nearly always the verb.
    if (month := _MONTH_NAME.search(text)) and (parts.year or month[0] != "may"):
        day = _DAY.search(text)
        parts = DateParts(parts.year, _MONTH_NUMBERS[month[0]], int(day[1]) if day else 0)
        text = _DAY.sub(" ", _MONTH_NAME.sub(" ", text), 1)
    return parts, text


def recency_signals(query: AnalysedQuery) -> tuple[Clause, ...]:
    """Favour new pages if the owner has asked for that, unless the query names a date."""
    half_life = query.tuning.recency_days
    languages = query.vocabulary.main_languages
    if not half_life or any(split_date(query.parsed.plain_text, *languages)[0]):
        return ()
    scale = RECENCY_WEIGHT * (query.weight(query.required_words) or 1)
    ages = _period_ages(datetime.now(UTC).date())
    shares = {period: 0.5 ** (age / half_life) for period, age in ages.items()}
    terms = (
        ConstantScore(Term(Field.PERIODS, period), scale * share)
        for period, share in shares.items()
        if share >= _MIN_SHARE
    )
    return (DisMax(tuple(terms)),)


def _period_ages(today: date) -> dict[str, int]:
    """Return the days since the start of each recent day, month and year.

    A page's day is never older than its month, so the highest of its scores is the most exact.
    """
    days = (today - timedelta(days=back) for back in range(_DAYS))
    months = (divmod(12 * today.year + today.month - 1 - back, 12) for back in range(_MONTHS))
    starts = {day.isoformat(): day for day in days}
    starts |= {f"{year}-{month + 1:02}": date(year, month + 1, 1) for year, month in months}
    starts |= {str(today.year - back): date(today.year - back, 1, 1) for back in range(_YEARS)}
    return {period: (today - start).days for period, start in starts.items()}
