"""What a collection's visitors searched for, did not find, and clicked."""

from datetime import UTC, datetime, timedelta

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.monitoring import analytics
from sitesearch.catalog.monitoring.analytics import DayCount, PageCount, QueryCount


class Analytics(Struct, frozen=True):
    """The totals of each day in UTC, and the period's top queries and pages."""

    days: list[DayCount]
    queries: list[QueryCount]
    misses: list[QueryCount]  # the queries that found nothing
    clicks: list[PageCount]


def read_analytics(catalog: Catalog, collection: str, days: int, limit: int = 20) -> Analytics:
    """Read the last `days` days, today included. Each list of the top has up to `limit` rows."""
    today = datetime.now(UTC).date()
    since = today - timedelta(days - 1)
    with catalog.read() as connection:
        return Analytics(
            analytics.by_day(connection, collection, since, today),
            analytics.top_queries(connection, collection, since, limit),
            analytics.queries_without_results(connection, collection, since, limit),
            analytics.top_clicks(connection, collection, since, limit),
        )
