"""What visitors searched for and clicked, as counts for each day. Nothing here names a visitor."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from typing import Any

import sqlalchemy as sa
from msgspec import Struct

from sitesearch.catalog.db.database import Catalog, FreeText, batches, metadata, upsert
from sitesearch.catalog.sites.collections import collections

KEPT_DAYS = 90
MAX_ROWS_PER_DAY = 10_000  # for each collection
OTHERS = ""  # past the daily limit, new queries and URLs are counted under this text

SEARCH, MISS, CLICK, VISIT = "search", "miss", "click", "visit"

counts = sa.Table(
    "analytics",
    metadata,
    sa.Column(
        "collection", sa.ForeignKey(collections.c.name, ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("day", sa.Date, primary_key=True),
    sa.Column("kind", sa.Text, primary_key=True),
    sa.Column("text", FreeText, primary_key=True),
    sa.Column("count", sa.BigInteger, nullable=False),
)
_TOTAL = sa.func.sum(counts.c["count"])


class AnalyticsEvent(Struct, frozen=True, order=True, gc=False):
    """One thing to count, whose `text` is a query or a URL.

    SEARCH is a search for a query, MISS is such a search that found nothing, and CLICK is a click
    on one of its results. VISIT is the same click, counted for the result's URL.
    """

    collection: str
    day: date  # in UTC
    kind: str
    text: str


class QueryCount(Struct, frozen=True):
    """The totals for one query."""

    query: str
    searches: int
    misses: int  # searches that found nothing
    clicks: int


class PageCount(Struct, frozen=True):
    """How often one page was clicked in the results."""

    url: str
    clicks: int


class DayCount(Struct, frozen=True):
    """The totals for one day."""

    day: date
    searches: int
    misses: int
    clicks: int


def add(catalog: Catalog, events: Mapping[AnalyticsEvent, int]) -> None:
    """Add these amounts to the stored counts. Those of a deleted collection are ignored."""
    days: dict[tuple[str, date], dict[tuple[str, str], int]] = {}
    # Services that share PostgreSQL would deadlock if they wrote rows in different orders.
    for event in sorted(events):
        days.setdefault((event.collection, event.day), {})[event.kind, event.text] = events[event]
    with catalog.write() as connection:
        names = set(connection.scalars(sa.select(collections.c.name)))
        insert = upsert(connection, counts)
        increase = {"count": counts.c["count"] + insert.excluded["count"]}
        for (collection, day), amounts in days.items():
            if collection in names:
                limited = _within_daily_limit(connection, collection, day, amounts)
                connection.execute(
                    insert.on_conflict_do_update(counts.primary_key, set_=increase),
                    [
                        {"collection": collection, "day": day, "kind": k, "text": t, "count": n}
                        for (k, t), n in sorted(limited.items())
                    ],
                )


def expire(catalog: Catalog, today: date) -> None:
    """Delete the counts that are older than KEPT_DAYS."""
    with catalog.write() as connection:
        connection.execute(counts.delete().where(counts.c.day <= today - timedelta(KEPT_DAYS)))


def top_queries(
    connection: sa.Connection, collection: str, since: date, limit: int = 20
) -> list[QueryCount]:
    return _queries(connection, collection, since, SEARCH, limit)


def queries_without_results(
    connection: sa.Connection, collection: str, since: date, limit: int = 20
) -> list[QueryCount]:
    return _queries(connection, collection, since, MISS, limit)


def top_clicks(
    connection: sa.Connection, collection: str, since: date, limit: int = 20
) -> list[PageCount]:
    query = _top(collection, since, _TOTAL, limit).add_columns(_TOTAL).where(counts.c.kind == VISIT)
    return [PageCount(url, int(clicks)) for url, clicks in connection.execute(query)]


def by_day(connection: sa.Connection, collection: str, since: date, until: date) -> list[DayCount]:
    """Return the totals of each day from `since` to `until`, also of days with no searches."""
    query = sa.select(counts.c.day, *map(_total, (SEARCH, MISS, CLICK))).group_by(counts.c.day)
    rows = connection.execute(query.where(counts.c.collection == collection, counts.c.day >= since))
    found = {day: DayCount(day, *map(int, totals)) for day, *totals in rows}
    days = (since + timedelta(number) for number in range((until - since).days + 1))
    return [found.get(day) or DayCount(day, 0, 0, 0) for day in days]


def _within_daily_limit(
    connection: sa.Connection, collection: str, day: date, amounts: Mapping[tuple[str, str], int]
) -> Mapping[tuple[str, str], int]:
    """Return the amounts, with new texts past the day's limit merged into OTHERS."""
    same_day = counts.c.collection == collection, counts.c.day == day
    room = MAX_ROWS_PER_DAY - (connection.scalar(sa.select(sa.func.count()).where(*same_day)) or 0)
    if len(amounts) <= room:
        return amounts
    stored = sa.select(counts.c.kind, counts.c.text).where(*same_day)
    existing = {
        (kind, text)
        for texts in batches({text for _, text in amounts})
        for kind, text in connection.execute(stored.where(counts.c.text.in_(texts)))
    }
    limited: Counter[tuple[str, str]] = Counter()
    for (kind, text), amount in Counter(amounts).most_common():
        is_new = (kind, text) not in existing
        room -= is_new
        limited[kind, OTHERS if is_new and room < 0 else text] += amount
    return limited


def _queries(
    connection: sa.Connection, collection: str, since: date, kind: str, limit: int
) -> list[QueryCount]:
    query = _top(collection, since, _total(kind), limit)
    rows = connection.execute(query.add_columns(*map(_total, (SEARCH, MISS, CLICK))))
    return [QueryCount(text, *map(int, totals)) for text, *totals in rows]


def _top(collection: str, since: date, amount: sa.ColumnElement[Any], limit: int) -> sa.Select[Any]:
    return (
        sa.select(counts.c.text)
        .where(counts.c.collection == collection, counts.c.day >= since, counts.c.text != OTHERS)
        .group_by(counts.c.text)
        .having(amount > 0)
        .order_by(amount.desc(), counts.c.text)
        .limit(limit)
    )


def _total(kind: str) -> sa.ColumnElement[Any]:
    return sa.func.sum(sa.case((counts.c.kind == kind, counts.c["count"]), else_=0))
