"""Parse the filters, field names and sort order of the command line and the API."""

import calendar
import math
import re
from collections.abc import Iterable

from sitesearch.index.doc_values import as_number
from sitesearch.model.query import (
    DATE_FIELDS,
    KEYWORD_FIELDS,
    BadRequest,
    Filter,
    Range,
    SearchRequest,
    Sort,
)
from sitesearch.policy.versions import version_in_path

_FIELD_NAME = re.compile(r"[^\x00-\x1f\ud800-\udfff]{1,200}")
_COMPARISON = re.compile(r"([<>]=?)\s*(.+)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_YEAR_OR_MONTH = re.compile(r"([12]\d{3})(?:-(0[1-9]|1[0-2]))?")
_LAST_MILLISECOND = 86_399.999


def parse_request(
    q: str = "",
    *,
    limit: int = 10,
    page: int = 1,
    filters: Iterable[str] = (),
    facets: Iterable[str] = (),
    sort: str = "",
    with_body: bool = False,
    language: str = "",
    version: str = "",
    scope: Iterable[str] = (),
    stats: Iterable[str] = (),
    path: str = "",
    prefix: bool = False,
) -> SearchRequest:
    """Build a search request from parameters as they were typed, or raise BadRequest.

    `scope` holds filters that `filters` can narrow but not widen. `path` is that of the page on
    which the reader is, and gives their version if `version` does not.
    """
    return SearchRequest(
        q,
        limit,
        page,
        filters=parse_filters(scope) + parse_filters(filters),
        facets=parse_field_names(facets),
        sort=parse_sort(sort),
        with_body=with_body,
        language=language,
        version=version or version_in_path(path),
        stats=parse_field_names(stats),
        prefix=prefix,
    )


def parse_filters(texts: Iterable[str]) -> tuple[Filter | Range, ...]:
    """Parse filters such as `dir1:blog`, `-dir1:blog`, `price:10..20` and `price:>=10`.

    Ranges may also be of dates, as in `published_at:>=2024-01-31`. Several values for one field
    become one filter that matches any of them.
    """
    values: dict[tuple[str, bool], list[str]] = {}
    ranges = []
    for text in filter(None, map(str.strip, texts)):
        name, colon, value = map(str.strip, text.removeprefix("-").partition(":"))
        if not colon:
            raise BadRequest(
                f"The filter {text[:80]!r} has no colon. Write it as dir1:blog or price:10..20."
            )
        field, negated = _checked_field(name), text.startswith("-")
        if field not in KEYWORD_FIELDS and (found := _range_in(field, value, negated)):
            ranges.append(found)
        else:
            quoted = len(value) > 1 and value[0] == value[-1] == '"'
            values.setdefault((field, negated), []).append(value[1:-1] if quoted else value)
    return (*(Filter(field, tuple(v), negated) for (field, negated), v in values.items()), *ranges)


def parse_field_names(texts: Iterable[str]) -> tuple[str, ...]:
    """Parse field names, given one at a time or separated by commas."""
    names = (name.strip() for text in texts for name in text.split(","))
    return tuple(dict.fromkeys(_checked_field(name) for name in names if name))


def parse_sort(text: str) -> Sort | None:
    """Parse `price`, `price:asc`, `price:desc` or `-price`. Return None to sort by relevance."""
    name, _, direction = map(str.strip, text.partition(":"))
    if name in ("", "relevance", "_score"):
        return None
    if direction.lower() not in ("", "asc", "desc"):
        raise BadRequest(f"The sort {text[:80]!r} has an unknown direction. Use asc or desc.")
    return Sort(
        _checked_field(name.removeprefix("-")), name[0] == "-" or direction.lower() == "desc"
    )


def parse_range(field: str, low: str = "", high: str = "", negated: bool = False) -> Range:
    """Parse the range between two numbers or ISO 8601 dates. An empty bound sets no limit."""
    return Range(
        field,
        _bound(field, low) if low else None,
        _bound(field, high, end_of_day=True) if high else None,
        negated,
        _are_days(field, low, high),
    )


def _range_in(field: str, value: str, negated: bool) -> Range | None:
    """Return the range that a filter's value expresses, or None if it is an ordinary value."""
    if comparison := _COMPARISON.fullmatch(value):
        sign, bound = comparison.groups()
        edge = _bound(field, bound, end_of_day=sign in (">", "<="))
        if "=" not in sign:
            edge = math.nextafter(edge, math.inf if sign == ">" else -math.inf)
        start, end = (edge, None) if sign[0] == ">" else (None, edge)
        return Range(field, start, end, negated, _are_days(field, bound))
    low, dots, high = map(str.strip, value.partition(".."))
    # Dots also occur in ordinary values, such as "Wait...".
    if dots and (field in DATE_FIELDS or as_number(low) is not None or as_number(high) is not None):
        return parse_range(field, low, high, negated)
    is_period = _is_day(_day(field, value, last=False))
    return parse_range(field, value, value, negated) if is_period else None


def _day(field: str, text: str, last: bool) -> str:
    """Expand a year or a month in a date field to its first or last day. Keep any other text."""
    if field not in DATE_FIELDS or not (period := _YEAR_OR_MONTH.fullmatch(text)):
        return text
    year, month = int(period[1]), int(period[2] or (12 if last else 1))
    return f"{year}-{month:02}-{calendar.monthrange(year, month)[1] if last else 1:02}"


def _is_day(text: str) -> bool:
    return bool(_DAY.fullmatch(text)) and as_number(text) is not None


def _are_days(field: str, *bounds: str) -> bool:
    """Whether a range's bounds are days, months or years, as opposed to moments or numbers."""
    return any(bounds) and all(_is_day(_day(field, text, last=False)) for text in bounds if text)


def _bound(field: str, text: str, end_of_day: bool = False) -> float:
    text = _day(field, text, last=end_of_day)
    if (number := as_number(text)) is None:
        raise BadRequest(
            f"The range on {field} has the bound {text[:80]!r}. Use a number, or a date such as "
            "2024-01-31. To match that text itself, put the value in double quotes."
        )
    return number + _LAST_MILLISECOND if end_of_day and _is_day(text) else number


def _checked_field(name: str) -> str:
    if not _FIELD_NAME.fullmatch(name):
        raise BadRequest(f"{name[:80]!r} cannot name a field. Use a name such as dir1 or price.")
    return name
