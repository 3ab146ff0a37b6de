"""Long lists, a screenful at a time."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec import Struct

from sitesearch.web.console.context import Desk


class Sheet(Struct, frozen=True):
    rows: Sequence[Any]
    number: int
    skipped: int
    more: bool
    total: int | None


def page_number(desk: Desk) -> int:
    return int(given) if re.fullmatch("[1-9][0-9]{0,5}", given := desk.asked("page")) else 1


def fetched(
    desk: Desk, fetch: Callable[[int, int], Iterable[Any]], total: int | None, size: int = 50
) -> Sheet:
    """`fetch` takes an offset and a limit. A page past a known end is the last one."""
    number = page_number(desk)
    if total is not None:
        number = max(min(number, -(-total // size)), 1)
    skipped = (number - 1) * size
    rows = list(fetch(skipped, size + 1))
    return Sheet(rows[:size], number, skipped, len(rows) > size, total)


def cut(desk: Desk, rows: Sequence[Any], size: int = 50) -> Sheet:
    return fetched(desk, lambda offset, limit: rows[offset : offset + limit], len(rows), size)
