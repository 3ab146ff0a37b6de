"""A site's overview: its crawls, starting and stopping them, and what the guard holds."""

from datetime import UTC, datetime

from fastapi import Response

from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.urls import pages, pending, staged_changes
from sitesearch.indexing import holds
from sitesearch.jobs.scheduling.control import request_crawl, stop_crawl
from sitesearch.model.run import Run
from sitesearch.model.verdict import Reason
from sitesearch.web.console.access import site_router
from sitesearch.web.console.charts import Column, stacked
from sitesearch.web.console.context import AtDesk, Desk
from sitesearch.web.console.messages import REASONS
from sitesearch.web.console.pagination import cut
from sitesearch.web.console.rendering import counted

router = site_router()

CHARTED, LISTED = 30, 8
_SERIES = {"Indexed": "accent", "Left out": "plain", "Broken": "bad"}


@router.get("")
def overview(desk: AtDesk, site_id: int) -> Response:
    site = desk.site(site_id)
    with desk.catalog.read() as connection:
        reasons = pages.count_by_reason(connection, site.id)
        history = runs.history(connection, site.id, "site", CHARTED)
        waiting = pending.count(connection, site.settings.collection, site.id)
    columns = [_column(run) for run in reversed(history) if run.counts.reasons]
    return desk.show(
        "overview",
        reasons=reasons,
        history=history[:LISTED],
        chart=stacked(_SERIES, columns),
        waiting=waiting,
    )


@router.post("/crawl")
def crawl(desk: AtDesk, site_id: int) -> Response:
    started = request_crawl(desk.catalog, desk.site(site_id).id)
    return _back(desk, site_id, "" if started else "That site is already being crawled.")


@router.post("/stop")
def stop(desk: AtDesk, site_id: int) -> Response:
    if stop_crawl(desk.catalog, desk.site(site_id).id):
        return _back(desk, site_id, "The crawl stops. The next one goes on from there.")
    return _back(desk, site_id, "That crawl had already ended.")


@router.get("/held")
def review(desk: AtDesk, site_id: int) -> Response:
    site = desk.site(site_id)
    with desk.catalog.read() as connection:
        return desk.show("held_changes", sheet=cut(desk, staged_changes.held(connection, site.id)))


@router.post("/held/confirm")
def confirm(desk: AtDesk, site_id: int) -> Response:
    site = desk.site(site_id)
    with desk.catalog.read() as connection:
        held = totals.held_by_site(connection)[site.id]
    # A crawl may have added to them while the owner read the list.
    if desk.typed("count") != str(held):
        return desk.go(f"sites/{site.id}/held", "The list has changed. Review it again.")
    changes = counted(holds.confirm(desk.catalog, site), "held change")
    problem = desk.deliver(site.settings.collection)
    return desk.go(f"sites/{site.id}", f"Carried out {changes}. {problem}")


@router.post("/held/dismiss")
def dismiss(desk: AtDesk, site_id: int) -> Response:
    changes = counted(holds.dismiss(desk.catalog, desk.site(site_id)), "held change")
    return desk.go(f"sites/{site_id}", f"Dismissed {changes}. The pages stay in the index.")


def _back(desk: Desk, site_id: int, notice: str) -> Response:
    if desk.typed("from") == "list":
        listing = f"collections/{desk.site(site_id).settings.collection}"
        kept = {name: desk.asked(name) for name in ("q", "page", "troubled") if desk.asked(name)}
        return desk.go(listing, notice, **kept)
    return desk.go(f"sites/{site_id}", notice)


def _column(run: Run) -> Column:
    counts = run.counts.reasons
    indexed = counts.get(Reason.INDEXED, 0)
    broken = sum(counts.get(reason, 0) for reason, label in REASONS.items() if label.tone == "bad")
    label = f"{datetime.fromtimestamp(run.started_at, UTC):%-d %b}"
    return Column(label, (indexed, sum(counts.values()) - indexed - broken, broken))
