"""The screen that shows what visitors searched for, did not find, and clicked."""

from datetime import UTC, datetime, timedelta

from fastapi import Response

from sitesearch.catalog.monitoring import analytics
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.charts import Column, stacked_bar_chart
from sitesearch.web.console.context import InjectedContext

router = collection_router()

PERIODS = (7, 30, analytics.KEPT_DAYS)
_SERIES = {"With results": "accent", "No results": "warn"}


@router.get("/analytics")
def show_analytics(console: InjectedContext, name: str) -> Response:
    console.load_collection(name)
    period = next((days for days in PERIODS if str(days) == console.param("days")), PERIODS[1])
    today = datetime.now(UTC).date()
    since = today - timedelta(period - 1)
    with console.catalog.read() as connection:
        days = analytics.by_day(connection, name, since, today)
        tables = {
            "queries": analytics.top_queries(connection, name, since),
            "misses": analytics.queries_without_results(connection, name, since),
            "clicks": analytics.top_clicks(connection, name, since),
        }
    columns = [Column(f"{d.day:%-d %b}", (d.searches - d.misses, d.misses)) for d in days]
    chart = stacked_bar_chart(_SERIES, columns, fill=True)
    return console.render(
        "analytics", 200, periods=PERIODS, period=period, days=days, chart=chart, **tables
    )
