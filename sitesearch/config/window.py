"""The `crawl_window` setting: the hours of each day in which scheduled crawls may run."""

import re
import zoneinfo
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache

from msgspec import Struct

from sitesearch.config.site import did_you_mean
from sitesearch.model.errors import ConfigError

_DAY = 24 * 60
_TIME = r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?|h)? ?(?:([ap])\.?m\b\.?)?"
_WINDOW = re.compile(rf"(?i)(?:from )?{_TIME} ?(?:[-‐‑–—−]+|to|until) ?{_TIME}(?![\d:]),? ?(.*)")
_OFFSET = re.compile(r"(?i)(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?")
_EXAMPLE = 'Write it as "22:00-06:00 Europe/Stockholm".'
# The time zone database has these as fixed offsets, but people use them for summer time too.
_AMBIGUOUS_ZONES = {"est", "mst"}


class Window(Struct, frozen=True):
    """A daily period, in the local time of one time zone."""

    opens: int  # minutes after midnight
    closes: int  # minutes after the same midnight, so a day more if it closes on the next day
    zone: tzinfo

    def span(self, at: float) -> tuple[float, float]:
        """Return the opening and closing times of the period that holds `at`, or of the next."""
        return next((opens, closes) for opens, closes in self._spans(at) if closes > max(at, opens))

    def _spans(self, at: float) -> Iterator[tuple[float, float]]:
        today = datetime.fromtimestamp(at, self.zone).date()
        for days in range(-1, 4):
            day = today + timedelta(days)
            yield self._timestamp(day, self.opens), self._timestamp(day, self.closes)

    def _timestamp(self, day: date, minutes: int) -> float:
        """Return when the zone's clock first shows this time, or skips it for summer time."""
        shown = datetime(day.year, day.month, day.day) + timedelta(minutes=minutes)
        while True:
            moment = shown.replace(tzinfo=self.zone).timestamp()
            if datetime.fromtimestamp(moment, self.zone).replace(tzinfo=None) == shown:
                return moment
            shown += timedelta(minutes=1)


@lru_cache(maxsize=1024)
def read_window(typed: str) -> Window | None:
    """Parse a `crawl_window`. Returns None for a blank one, which means at any hour."""
    if not (text := " ".join(typed.split())):
        return None
    try:
        if not (match := _WINDOW.fullmatch(text)):
            raise ValueError(_EXAMPLE)
        opens, closes = _minutes(*match.group(1, 2, 3)), _minutes(*match.group(4, 5, 6))
        if bool(match[3]) != bool(match[6]):
            raise ValueError("Give am or pm for both times, or for neither.")
        if opens == closes:
            raise ValueError("It closes as it opens. To crawl at any hour, leave it out.")
        opens %= _DAY
        return Window(opens, closes + _DAY * (closes <= opens), _zone(match[7].strip("()[] ")))
    except ValueError as error:
        raise ConfigError(f"crawl_window is {typed!r}. {error}") from None


def _minutes(hour: str, minute: str | None, am_or_pm: str | None) -> int:
    hours, minutes = int(hour), int(minute or 0)
    if minutes > 59 or hours * 60 + minutes > _DAY or (am_or_pm and not 1 <= hours <= 12):
        raise ValueError(f"{hours}:{minutes:02} is not a time of day. {_EXAMPLE}")
    if am_or_pm:
        hours = hours % 12 + 12 * (am_or_pm.lower() == "p")
    return hours * 60 + minutes


def _zone(name: str) -> tzinfo:
    if not name:
        raise ValueError(f"It names no time zone. {_EXAMPLE}")
    if name.upper() in ("UTC", "GMT", "Z"):
        return UTC
    if offset := _OFFSET.fullmatch(name):
        distance = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(distance if offset[1] == "+" else -distance)
    key = name.lower().replace(" ", "_")
    if key in _zones() and key not in _AMBIGUOUS_ZONES:
        return zoneinfo.ZoneInfo(_zones()[key])
    if len(name) <= 4:
        raise ValueError(f"{name} can mean several zones. Name one, such as America/New_York.")
    raise ValueError(
        f"{name!r} is not a time zone. {did_you_mean(name.title(), _zones().values())}"
    )


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}
