"""The screens that list a site's pages by reason, its private pages and its findings."""

import threading
from collections import Counter

from fastapi import Response

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import inventory, pages
from sitesearch.explain.findings import HEADINGS, Finding, FindingKind, findings
from sitesearch.explain.page_list import address_filter, matching_urls, records_of
from sitesearch.explain.report import as_csv, make_report, private_lines
from sitesearch.model.verdict import Reason
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import InjectedContext
from sitesearch.web.console.pagination import paginate, paginate_query

router = site_router()

# A report holds all of a site's pages in memory, so only one is made at a time. The latest
# findings are cached, with the state of the site that they were made from.
_report_lock = threading.Lock()
_findings_cache: list[tuple[object, list[Finding]]] = []


@router.get("/pages")
def list_pages(console: InjectedContext, site_id: int) -> Response:
    site, text = console.load_site(site_id), console.param("q")
    reason = next((reason for reason in Reason if reason == console.param("reason")), None)
    with console.catalog.read() as connection:
        reasons = pages.count_by_reason(connection, site.id)
        urls = matching_urls(connection, site.id, reason, text)
        page = paginate_query(
            console,
            lambda offset, limit: records_of(connection, site.id, urls[offset : offset + limit]),
            len(urls),
        )
    return console.render("pages", reasons=reasons, reason=reason, list_page=page)


@router.get("/private")
def list_private_pages(console: InjectedContext, site_id: int) -> Response:
    site, matches = console.load_site(site_id), address_filter(console.param("q"))
    with console.catalog.read() as connection:
        lines = [line for line in private_lines(connection, site.id) if matches(line.url)]
    return console.render("private_pages", list_page=paginate(console, lines))


@router.get("/findings")
def list_findings(console: InjectedContext, site_id: int) -> Response:
    all_findings = _findings(console.catalog, console.load_site(site_id))
    counts = Counter(finding.kind for finding in all_findings)
    kind = next(
        (kind for kind in counts if kind == console.param("kind")), next(iter(counts), None)
    )
    page = paginate(console, [finding for finding in all_findings if finding.kind is kind])
    return console.render("findings", counts=counts, kind=kind, headings=HEADINGS, list_page=page)


@router.get("/report.csv")
def download_report(console: InjectedContext, site_id: int) -> Response:
    with _report_lock:
        text = as_csv([make_report(console.catalog, console.load_site(site_id))])
    headers = {"Content-Disposition": 'attachment; filename="report.csv"'}
    # The byte order mark tells a spreadsheet that the file is UTF-8.
    return Response(text.encode("utf-8-sig"), 200, headers, "text/csv")


def _findings(catalog: Catalog, site: StoredSite) -> list[Finding]:
    """The site's findings, apart from held changes, which have a screen of their own."""
    with _report_lock, catalog.read() as connection:
        cache_key = (
            site,
            sites.revisions(connection, site.id),
            runs.history(connection, site.id, limit=1),
        )
        if not _findings_cache or _findings_cache[0][0] != cache_key:
            found = findings(connection, site, list(inventory.rows(connection, site.id)))
            _findings_cache[:] = [(cache_key, [f for f in found if f.kind is not FindingKind.HELD])]
        return _findings_cache[0][1]
