"""A site's pages by reason, and the report's findings."""

import threading
from collections import Counter

from fastapi import Response

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import inventory, pages
from sitesearch.explain.findings import HEADINGS, Finding, FindingKind, findings
from sitesearch.explain.report import as_csv, make_report
from sitesearch.model.verdict import Reason
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import AtDesk
from sitesearch.web.console.pagination import cut, fetched

router = site_router()

# A report holds all of a site's pages in memory, so one is made at a time, and the last is kept.
_reporting = threading.Lock()
_last_findings: list[tuple[object, list[Finding]]] = []


@router.get("/pages")
def list_pages(desk: AtDesk, site_id: int) -> Response:
    site, text = desk.site(site_id), desk.asked("q")
    reason = next((reason for reason in Reason if reason == desk.asked("reason")), None)
    with desk.catalog.read() as connection:
        reasons = pages.count_by_reason(connection, site.id)
        total = reasons.get(reason, 0) if reason else sum(reasons.values())
        sheet = fetched(
            desk,
            lambda offset, limit: inventory.rows(
                connection, site.id, reason, containing=text, offset=offset, limit=limit
            ),
            None if text else total,
        )
    return desk.show("pages", reasons=reasons, reason=reason, sheet=sheet)


@router.get("/findings")
def list_findings(desk: AtDesk, site_id: int) -> Response:
    found = _findings(desk.catalog, desk.site(site_id))
    counts = Counter(finding.kind for finding in found)
    kind = next((kind for kind in counts if kind == desk.asked("kind")), next(iter(counts), None))
    sheet = cut(desk, [finding for finding in found if finding.kind is kind])
    return desk.show("findings", counts=counts, kind=kind, headings=HEADINGS, sheet=sheet)


@router.get("/report.csv")
def download_report(desk: AtDesk, site_id: int) -> Response:
    with _reporting:
        text = as_csv([make_report(desk.catalog, desk.site(site_id))])
    headers = {"Content-Disposition": 'attachment; filename="report.csv"'}
    # The mark tells a spreadsheet that it is UTF-8.
    return Response(text.encode("utf-8-sig"), 200, headers, "text/csv")


def _findings(catalog: Catalog, site: StoredSite) -> list[Finding]:
    """Without what the guard holds, which has a screen of its own."""
    with _reporting, catalog.read() as connection:
        state = (
            site,
            sites.revisions(connection, site.id),
            runs.history(connection, site.id, limit=1),
        )
        if not _last_findings or _last_findings[0][0] != state:
            found = findings(connection, site, list(inventory.rows(connection, site.id)))
            _last_findings[:] = [(state, [f for f in found if f.kind is not FindingKind.HELD])]
        return _last_findings[0][1]
