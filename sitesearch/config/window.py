"""`crawl_window`: the hours of each day in which scheduled crawls run, by a zone's own clock."""

import re
import zoneinfo
from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache

from msgspec import Struct

from sitesearch.config.site import nearest
from sitesearch.model.errors import ConfigError

_DAY = 24 * 60
_TIME = r"(\d{1,2})(?:[:.h]?(\d\d)(?::00)?|h)? ?(?:([ap])\.?m\b\.?)?"
_WINDOW = re.compile(rf"(?i)(?:from )?{_TIME} ?(?:[-‐‑–—−]+|to|until) ?{_TIME}(?![\d:]),? ?(.*)")
_OFFSET = re.compile(r"(?i)(?:utc|gmt)? ?([+-])(0?\d|1[0-4])(?::?([0-5]\d))?")
_EXAMPLE = 'Write it as "22:00-06:00 Europe/Stockholm".'
# The database knows these as fixed offsets, but people use them for the summer too.
_AMBIGUOUS = {"est", "mst"}


class Window(Struct, frozen=True):
    opens: int  # minutes after midnight
    closes: int  # the same, and a day more when it closes on the next day
    zone: tzinfo

    def span(self, at: float) -> tuple[float, float]:
        """When it opens and closes: the time that holds `at`, or else the next."""
        return next((opens, closes) for opens, closes in self._spans(at) if closes > max(at, opens))

    def _spans(self, at: float) -> Iterator[tuple[float, float]]:
        today = datetime.fromtimestamp(at, self.zone).date()
        for days in range(-1, 4):
            day = today + timedelta(days)
            yield self._moment(day, self.opens), self._moment(day, self.closes)

    def _moment(self, day: date, minutes: int) -> float:
        """When the clock first shows this time, or jumps over it for the summer."""
        shown = datetime(day.year, day.month, day.day) + timedelta(minutes=minutes)
        while True:
            moment = shown.replace(tzinfo=self.zone).timestamp()
            if datetime.fromtimestamp(moment, self.zone).replace(tzinfo=None) == shown:
                return moment
            shown += timedelta(minutes=1)


@lru_cache(maxsize=1024)
def read_window(typed: str) -> Window | None:
    """None for a blank one, which is always open."""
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


def _minutes(hour: str, minute: str | None, half: str | None) -> int:
    hours, minutes = int(hour), int(minute or 0)
    if minutes > 59 or hours * 60 + minutes > _DAY or (half and not 1 <= hours <= 12):
        raise ValueError(f"{hours}:{minutes:02} is not a time of day. {_EXAMPLE}")
    if half:
        hours = hours % 12 + 12 * (half.lower() == "p")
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
    if key in _zones() and key not in _AMBIGUOUS:
        return zoneinfo.ZoneInfo(_zones()[key])
    if len(name) <= 4:
        raise ValueError(f"{name} can mean several zones. Name one, such as America/New_York.")
    raise ValueError(f"{name!r} is not a time zone. {nearest(name.title(), _zones().values())}")


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}
