"""A site's overview screen, and the buttons that request and stop its crawl."""

import time
from datetime import UTC, datetime

from fastapi import Response

from sitesearch.admin.crawls import request_crawl, stop_crawl
from sitesearch.admin.site_states import count_pages
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.explain.holds import describe_hold
from sitesearch.model.run import Run
from sitesearch.model.verdict import Reason
from sitesearch.web.console.access import site_router
from sitesearch.web.console.charts import Column, stacked_bar_chart
from sitesearch.web.console.context import ConsoleContext, InjectedContext
from sitesearch.web.console.messages import REASONS

router = site_router()

RUNS_IN_CHART, RUNS_IN_TABLE = 30, 8
_SERIES = {"Indexed": "accent", "Left out": "plain", "Broken": "bad"}


@router.get("")
def show_overview(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    with console.catalog.read() as connection:
        history = runs.history(connection, site.id, "site", RUNS_IN_CHART)
        hold = describe_hold(connection, site.id)
    counts = count_pages(console.catalog, site)
    columns = [_chart_column(run) for run in reversed(history) if run.counts.reasons]
    return console.render(
        "overview",
        reasons=counts.reasons,
        history=history[:RUNS_IN_TABLE],
        chart=stacked_bar_chart(_SERIES, columns),
        pending_count=counts.pending,
        private_count=counts.private,
        hold=hold,
        retry_after=site.not_before if site.not_before > time.time() else None,
    )


@router.post("/crawl")
def crawl(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    queued = request_crawl(console.catalog, site)
    return _redirect_back(console, site, "" if queued else "That site is already being crawled.")


@router.post("/stop")
def stop(console: InjectedContext, site_id: int) -> Response:
    site = console.load_site(site_id)
    if stop_crawl(console.catalog, site):
        return _redirect_back(console, site, "The crawl stops. The next one goes on from there.")
    return _redirect_back(console, site, "That crawl had already ended.")


def _redirect_back(console: ConsoleContext, site: StoredSite, notice: str) -> Response:
    """Return to the list of sites if the button was pressed there, and else to the overview."""
    if console.field("from") == "list":
        names = ("q", "page", "troubled")
        query = {name: console.param(name) for name in names if console.param(name)}
        return console.redirect(f"collections/{site.settings.collection}", notice, **query)
    return console.redirect(f"sites/{site.id}", notice)


def _chart_column(run: Run) -> Column:
    counts = run.counts.reasons
    indexed = counts.get(Reason.INDEXED, 0)
    broken = sum(counts.get(reason, 0) for reason, label in REASONS.items() if label.tone == "bad")
    label = f"{datetime.fromtimestamp(run.started_at, UTC):%-d %b}"
    return Column(label, (indexed, sum(counts.values()) - indexed - broken, broken))
