"""Parse dates as programs and people write them, in English or in a page's language."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

from sitesearch.extract.calendars import MONTHS, WORD, Calendar, calendar_of, plain

# What programs write most often: a day, or a time with no offset from UTC.
ISO_IN_UTC = re.compile(
    r"([1-9]\d{3}-\d\d-\d\d)(?:[T ]((?!24)\d\d:\d\d:\d\d)(?:\.\d+)?(?:Z|\+00:00)?)?", re.ASCII
)
_ZONES = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "jst": 9}
_ZONES |= {"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}
_TIME_OF_DAY = re.compile(
    r"(?:\bat |(?<![^\W\d])t)?(?<![\d:+])(\d\d?)(?::(\d\d)|(?= ?[ap]\.?m\b))"
    r"(?::(\d\d)(?:[.,]\d+)?)? ?(?:([ap])\.? ?m\b\.?)? ?"
    rf"(?:({'|'.join(_ZONES)})\b)? ?(?:([+-])(\d\d):?(\d\d)?)?"
    r"(?: \(.*\)|\[.*\]|(?<=\d) [a-z]{3,4}$|z$)?"  # the zone once more, as Go and Java write it
)
# 14h30 and 14時30分, or 14.30 after a year that ends the day.
_OTHER_CLOCK = re.compile(r"(\d\d?) ?[h時时시] ?(\d\d)|(\d\D+\d{4}\D+\d\d?)\.(\d\d)(?=\D*$)")
_ENGLISH_FILLER = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|[年月日년월일]")
_MAX_PARTICLE = 4  # letters in the likes of "le", "um" and "года", which CLDR does not list
_MONTH_NUMBERS = {
    month[:length]: number
    for number, month in enumerate(MONTHS, 1)
    for length in range(3, len(month) + 1)
}
_JAPANESE_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925}  # each with the year before its first
_JAPANESE_YEAR = re.compile(rf"({'|'.join(_JAPANESE_ERAS)}) ?(\d\d?|元)(?= ?年)")
_BUDDHIST_ERA = 543  # Thai years are this much ahead

# Four digits or 年. A pattern that starts with a set of characters is quicker to search for.
_MAY_HOLD_YEAR = re.compile(r"[\d年](?:(?<=年)|\d{3})")
_MONTH = rf"\b(?:{'|'.join(_MONTH_NUMBERS)})\b"
_GAP = r"[ .,/-]{0,3}(?:[^\s\d]{1,4}[ .,]{1,3}){0,2}?"
_DAY_IN_TEXT = re.compile(
    rf"(?<![\d.])(?:\d\d?{_GAP}{_MONTH}{_GAP}\d{{4}}"
    rf"|\d{{4}}{_GAP}(?:{_MONTH}{_GAP}\d\d?|\d\d?\. {_MONTH})"
    r"|\d{4} ?[-/.年년] ?\d\d? ?[-/.月월] ?\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d{4})(?!\d)"
    rf"|{_MONTH}\.? ?\d\d?(?:st|nd|rd|th)?[ ,]+\d{{4}}(?!\d)"
)


class _AmbiguousDate(ValueError):
    """A date such as 01/02/2024, in which either the day or the month could come first."""


def parse_date(text: str, language: str = "") -> str:
    """Return a date or time as ISO 8601 that starts with the day as it is written.

    It is in UTC unless the day is another one there, and then it keeps its own offset. A time
    without a zone is taken as UTC. Raises ValueError with a phrase that follows "The value".
    """
    text = " ".join(text.split())
    try:
        if (iso := ISO_IN_UTC.fullmatch(text)) and datetime.fromisoformat(text):
            return f"{iso[1]}T{iso[2] or '00:00:00'}Z"
        moment = _parse_datetime(text, language) if len(text) < 100 else None
        # Year 1 is how several platforms write "no date".
        if moment and moment.year >= 1000:
            return _iso(moment)
    except _AmbiguousDate:
        raise
    except (ValueError, OverflowError):
        pass
    raise ValueError("is not a date. Write it as 2024-03-05 or 2024-03-05T10:00:00Z")


def find_days(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Yield each whole day in a text, as the `plain` text that leads to it and its ISO form."""
    if not _MAY_HOLD_YEAR.search(text):
        return
    calendar, end = calendar_of(language), 0
    text = _translated(text, calendar)
    for found in _DAY_IN_TEXT.finditer(text):
        with suppress(ValueError):
            if (day := _parse_day(found[0], calendar, language)) and day.year >= 1000:
                yield text[end : found.start()], _iso(day)
        end = found.end()


def _iso(moment: datetime) -> str:
    offset = moment.utcoffset() or timedelta()
    in_utc = moment.replace(tzinfo=None) - offset
    # Elasticsearch refuses an offset that no place has.
    is_real = abs(offset) <= timedelta(hours=14) and not offset % timedelta(minutes=1)
    if in_utc.date() != moment.date() and is_real:
        return moment.isoformat(timespec="seconds")
    if in_utc.year < 1000:
        raise OverflowError
    return in_utc.isoformat(timespec="seconds") + "Z"


def _parse_datetime(text: str, language: str) -> datetime | None:
    if re.fullmatch(r"\d{9,10}(\d{3})?", text):  # seconds or milliseconds since 1970
        return datetime.fromtimestamp(int(text) // (1000 if len(text) > 10 else 1), UTC)
    if re.fullmatch(r"\d{4}(-\d\d)?", text):
        return datetime.fromisoformat((text + "-01-01")[:10])
    if day := re.fullmatch(r"(\d{4}-\d\d-\d\d)(?:Z|[+-]\d\d:\d\d)", text):  # XML's day with a zone
        return datetime.fromisoformat(day[1])
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return _parse_written(text, language)


def _translated(text: str, calendar: Calendar | None) -> str:
    """Return a text in `plain` form, with English months and no Japanese eras."""
    text = _JAPANESE_YEAR.sub(
        lambda year: str(_JAPANESE_ERAS[year[1]] + int(year[2].replace("元", "1"))), plain(text)
    )
    return " ".join((calendar.with_english_months(text) if calendar else text).split())


def _parse_written(text: str, language: str) -> datetime | None:
    calendar = calendar_of(language)
    text = _translated(text, calendar)
    if calendar:
        text = _OTHER_CLOCK.sub(lambda clock: ":".join(filter(None, clock.groups())), text)
    day = _parse_day(_TIME_OF_DAY.sub(" ", text, count=1), calendar, language)
    if day is None or (clock := _TIME_OF_DAY.search(text)) is None:
        return day
    hour, minute, second, half, zone, sign, hours, minutes = clock.groups("")
    if calendar and calendar.afternoon in text.replace(clock[0].strip(), " ").split():
        half = "p"
    offset = timedelta(hours=int(hours or 0), minutes=int(minutes or 0))
    return day.replace(
        hour=int(hour) % 12 + 12 * (half == "p") if half else int(hour),
        minute=int(minute or 0),
        second=int(second or 0),
        tzinfo=timezone(
            timedelta(hours=_ZONES.get(zone, 0)) + (-offset if sign == "-" else offset)
        ),
    )


def _parse_day(text: str, calendar: Calendar | None, language: str) -> datetime | None:
    words = WORD.findall(text)
    months = [_MONTH_NUMBERS[word] for word in words if word in _MONTH_NUMBERS]
    if calendar and len(months) == 2 and text.startswith(words[0]):
        del months[0]  # a weekday that looks like a month, as "mar" does in Spanish
    numbers = [int(number) for number in re.findall(r"\d+", text)]
    years = [number for number in numbers if number >= 1000]
    rest = [number for number in numbers if number < 1000]
    if len(years) != 1 or not all(_belongs_in_date(word, calendar) for word in words):
        return None
    year = years[0] - (_BUDDHIST_ERA if language == "th" and years[0] > 2400 else 0)
    if len(months) == 1 and len(rest) < 2:
        return datetime(year, months[0], rest[0] if rest else 1)
    if months or len(rest) != 2:
        return None
    first, second = rest
    if numbers[0] == years[0] or second > 12:
        return datetime(year, first, second)
    # Only countries that put the day first write dates with dots.
    if first > 12 or first == second or "." in text or (calendar and calendar.day_first):
        return datetime(year, second, first)
    raise _AmbiguousDate("could have the day or the month first. Write it as year-month-day")


def _belongs_in_date(word: str, calendar: Calendar | None) -> bool:
    if word in _MONTH_NUMBERS or _ENGLISH_FILLER.fullmatch(word):
        return True
    return calendar is not None and (len(word) <= _MAX_PARTICLE or word in calendar.fillers)
