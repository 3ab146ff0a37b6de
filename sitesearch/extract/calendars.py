"""The words with which each language writes dates, from Babel's copy of the Unicode CLDR."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import TYPE_CHECKING
from unicodedata import normalize

if TYPE_CHECKING:
    from babel import Locale

MONTHS = (
    "january", "february", "march", "april", "may", "june",
    "july", "august", "september", "october", "november", "december",
)  # fmt: skip
# The locales that name months otherwise than their language does. A page keeps only its language.
_VARIANTS = (
    "ar_DZ",
    "ar_MA",
    "ar_SY",
    "az_Cyrl",
    "bs_Cyrl",
    "de_AT",
    "es_PE",
    "sr_Latn",
    "uz_Cyrl",
)
_ACCENTS = re.compile("[\u0300-\u036f\u200e\u200f]")  # and the marks of writing direction
_AROUND_MONTH = re.compile(r"([^\W\da-zA-Z]*)M+(?:'(\w+)')?")  # in a CLDR date pattern
WORD = re.compile(
    r"[^\s\d!-/:-@\[-`،–’]+"
)  # unlike \w, this takes the vowel signs of Indic scripts


def plain(text: str) -> str:
    """Return `text` in lower case and without accents, as a Calendar expects it."""
    if text.isascii():
        return text.lower()
    return normalize("NFC", _ACCENTS.sub("", normalize("NFKD", text.casefold()))).replace("ı", "i")


class Calendar:
    """How one language writes dates. All of its words are in `plain` form."""

    def __init__(self, locales: "list[Locale]") -> None:
        self._full = dict(_month_names(locales, "wide"))
        # People shorten names in more ways than CLDR lists, so any beginning of one month counts.
        starts: dict[str, set[str]] = {}
        for name, month in self._full.items():
            for length in range(3, len(name)) if name.isalpha() else ():
                starts.setdefault(name[:length], set()).add(month)
        self._months = {start: min(months) for start, months in starts.items() if len(months) == 1}
        self._months |= dict(_month_names(locales, "abbreviated")) | self._full

        locale = locales[0]
        full, long = (locale.date_formats[width] for width in ("full", "long"))
        week = [full.apply(date(2024, 1, day), locale) for day in range(1, 8)]
        weekdays = locale.days["format"]["wide"].values()
        # The words of a date that say nothing about it, such as its weekday and prepositions.
        self.fillers = frozenset(WORD.findall(plain(" ".join([*week, *weekdays]))))
        self.afternoon = plain(locale.day_periods["format"]["abbreviated"].get("pm", "pm"))
        self.day_first = locale.date_formats["short"].pattern.startswith("d")
        # Hebrew joins a preposition to the month, and Basque a suffix.
        before, after = _AROUND_MONTH.findall(long.pattern)[-1]
        names = "|".join(map(re.escape, sorted(self._months, key=len, reverse=True))) or "(?!)"
        self._name = re.compile(
            rf"(?<![^\W\d])(?:{before})?({names})(?:{after})?(?![^\W\d])(?!(?<=\d)\d)"
        )

    def with_english_months(self, text: str, *, abbreviations: bool = True) -> str:
        """Replace the names of months in a `plain` text with their English names."""
        months = self._months if abbreviations else self._full
        return self._name.sub(lambda n: f" {months[n[1]]} " if n[1] in months else n[0], text)


@cache
def calendar_of(language: str) -> Calendar | None:
    """Return the Calendar of a primary language subtag. English and unknown languages have none."""
    if language == "en" or not re.fullmatch("[a-z]{2,3}", language):
        return None
    from babel import Locale, localedata

    if not localedata.exists(language):
        return None
    variants = [Locale.parse(name) for name in _VARIANTS if name.startswith(f"{language}_")]
    return Calendar([Locale(language), *variants])


def _month_names(locales: "list[Locale]", width: str) -> Iterator[tuple[str, str]]:
    """Yield each name with its month in English, except those that are numbers, such as 3月."""
    for locale in reversed(locales):
        for context in ("stand-alone", "format"):
            for number, name in locale.months[context][width].items():
                if not name[0].isdigit():
                    yield plain(name).rstrip(".॰׳"), MONTHS[number - 1]
