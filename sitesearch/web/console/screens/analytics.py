"""The screen that shows what visitors searched for, did not find, and clicked."""

from fastapi import Response
from msgspec.structs import asdict

from sitesearch.admin.analytics import read_analytics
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
    found = read_analytics(console.catalog, name, period)
    columns = [Column(f"{d.day:%-d %b}", (d.searches - d.misses, d.misses)) for d in found.days]
    chart = stacked_bar_chart(_SERIES, columns, fill=True)
    return console.render(
        "analytics", 200, periods=PERIODS, period=period, chart=chart, **asdict(found)
    )
