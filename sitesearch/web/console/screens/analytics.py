"""What visitors searched for, did not find, and clicked."""

from datetime import UTC, datetime, timedelta

from fastapi import Response

from sitesearch.catalog.monitoring import analytics
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.charts import Column, stacked
from sitesearch.web.console.context import AtDesk

router = collection_router()

PERIODS = (7, 30, analytics.KEPT_DAYS)
_SERIES = {"With results": "accent", "No results": "warn"}


@router.get("/analytics")
def show(desk: AtDesk, name: str) -> Response:
    desk.collection(name)
    period = next((days for days in PERIODS if str(days) == desk.asked("days")), PERIODS[1])
    today = datetime.now(UTC).date()
    since = today - timedelta(period - 1)
    with desk.catalog.read() as connection:
        days = analytics.by_day(connection, name, since, today)
        lists = {
            "queries": analytics.top_queries(connection, name, since),
            "misses": analytics.queries_without_results(connection, name, since),
            "clicks": analytics.top_clicks(connection, name, since),
        }
    columns = [Column(f"{d.day:%-d %b}", (d.searches - d.misses, d.misses)) for d in days]
    chart = stacked(_SERIES, columns, fill=True)
    return desk.show(
        "analytics", 200, periods=PERIODS, period=period, days=days, chart=chart, **lists
    )
