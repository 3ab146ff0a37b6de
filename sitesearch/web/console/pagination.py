"""Splitting a long list into pages."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from msgspec import Struct

from sitesearch.web.console.context import ConsoleContext


class ListPage(Struct, frozen=True):
    """One page of a list, with what the pager needs to link to its neighbours."""

    rows: Sequence[Any]
    number: int  # the first page is 1
    offset: int  # how many rows come before this page
    has_next: bool
    total: int | None  # the rows of the whole list, if they were counted


def page_number(console: ConsoleContext) -> int:
    """The page that the request asks for. Anything but a positive number means the first."""
    return int(text) if re.fullmatch("[1-9][0-9]{0,5}", text := console.param("page")) else 1


def paginate(console: ConsoleContext, rows: Sequence[Any], size: int = 50) -> ListPage:
    """The requested page of a list that is in memory."""
    return paginate_query(
        console, lambda offset, limit: rows[offset : offset + limit], len(rows), size
    )


def paginate_query(
    console: ConsoleContext,
    fetch: Callable[[int, int], Iterable[Any]],
    total: int | None,
    size: int = 50,
) -> ListPage:
    """The requested page of a list that `fetch` reads by offset and limit.

    Where `total` is known, a request for a page past the end gets the last page.
    """
    number = page_number(console)
    if total is not None:
        number = max(min(number, -(-total // size)), 1)
    offset = (number - 1) * size
    rows = list(fetch(offset, size + 1))
    return ListPage(rows[:size], number, offset, len(rows) > size, total)
