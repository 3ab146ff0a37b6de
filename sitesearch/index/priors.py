"""What raises or lowers a page's score for every query: its backlinks, date and kind."""

import math
import re
from functools import lru_cache

from sitesearch.model.address import split
from sitesearch.model.document import Document

_LINK_EXPONENT = 0.09
# A listing is short and has other pages' titles as headings, so it would outscore those pages.
_LISTING_FACTORS = {"": 1, "index": 0.3, "archive": 0.2}
_OUTDATED_FACTOR = 0.8
# A page's date changes its score by up to this share, either way. The change is steepest around
# the neutral year, and half of it is reached that many years before or after.
_MAX_DATE_EFFECT, _NEUTRAL_YEAR, _HALF_EFFECT_YEARS = 0.1, 2027, 6

# Looking behind only after the first digits lets the search skip to those.
_YEAR = r"(?:19[89]|20[0-4])(?<![\w.]...)\d(?!\d)"
_YEAR_IN_TITLE = re.compile(_YEAR + r"(?![\w%]|[.,]\d)")
_DATE_IN_PATH = re.compile(_YEAR + r"(?:[/-](?:0[1-9]|1[0-2])\b(?:[/-][0-3]\d\b)?)?")
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def prior(document: Document) -> float:
    """Return the factor for all of a page's scores."""
    return math.prod(prior_factors(document).values())


def prior_factors(document: Document) -> dict[str, float]:
    """Return the factors that make up a page's prior, by their reasons in plain words.

    One grows with the number of different link texts, since a much-cited page has many. One grows
    a little with the date, so that the latest of pages that are otherwise equal comes first. A
    listing and a page of an old version get less.
    """
    links = min(len(document.link_texts), 50)
    factors = {
        "the different texts of links to it": math.pow(1 + links, _LINK_EXPONENT),
        "being a listing of other pages": _LISTING_FACTORS[document.listing],
    }
    if document.variant and document.variant.outdated:
        factors["being of an old or unreleased version"] = _OUTDATED_FACTOR
    if periods := page_periods(document):
        year, month, day, *_ = (*map(int, periods[-1].split("-")), 1, 1)
        years = year + (month - 1) / 12 + (day - 1) / 372 - _NEUTRAL_YEAR
        effect = _MAX_DATE_EFFECT * years / (abs(years) + _HALF_EFFECT_YEARS)
        factors[f"its date, {periods[-1]}"] = 1 + effect
    return factors


def page_periods(document: Document) -> list[str]:
    """Return the year, month and day of the page's date, as far as it has them, in ISO form.

    The date is that of publication. Without one it is a year in the title, a date in the URL's
    path, or the last change that the page itself states, whichever comes first here.
    """
    day = (
        _day(document.published_at)
        or _date_in_title_or_path(document.title, document.url)
        or ("" if document.modified_by_server else _day(document.modified_at))
    )
    return [day[:length] for length in (4, 7, 10) if length <= len(day)] if day else []


def title_year(title: str) -> str:
    """Return the latest year that stands as a word in a page's title, or ""."""
    years: list[str] = _YEAR_IN_TITLE.findall(title)
    return max(years) if years else ""


@lru_cache(maxsize=1000)  # indexing asks twice for each page
def _date_in_title_or_path(title: str, url: str) -> str:
    year = title_year(title)
    in_path = _DATE_IN_PATH.search(split(url)[1])
    path_date = in_path[0].replace("/", "-") if in_path else ""
    return path_date if path_date.startswith(year) else year


def _day(timestamp: str | None) -> str:
    found = timestamp and _ISO_DAY.match(timestamp)
    return found[0] if found else ""
