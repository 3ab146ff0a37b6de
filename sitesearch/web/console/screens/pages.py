"""The screens that list a site's pages by reason, its private pages and its findings."""

from collections import Counter

from fastapi import Response

from sitesearch.admin.reports import site_findings, site_private_pages, site_report_csv
from sitesearch.catalog.urls import pages
from sitesearch.explain.findings import HEADINGS
from sitesearch.explain.page_list import matching_urls, records_of
from sitesearch.model.verdict import Reason
from sitesearch.web.console.access import site_router
from sitesearch.web.console.context import InjectedContext
from sitesearch.web.console.pagination import paginate, paginate_query

router = site_router()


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
    lines = site_private_pages(console.catalog, console.load_site(site_id), console.param("q"))
    return console.render("private_pages", list_page=paginate(console, lines))


@router.get("/findings")
def list_findings(console: InjectedContext, site_id: int) -> Response:
    all_findings = site_findings(console.catalog, console.load_site(site_id))
    counts = Counter(finding.kind for finding in all_findings)
    kind = next(
        (kind for kind in counts if kind == console.param("kind")), next(iter(counts), None)
    )
    page = paginate(console, [finding for finding in all_findings if finding.kind is kind])
    return console.render("findings", counts=counts, kind=kind, headings=HEADINGS, list_page=page)


@router.get("/report.csv")
def download_report(console: InjectedContext, site_id: int) -> Response:
    report = site_report_csv(console.catalog, console.load_site(site_id))
    headers = {"Content-Disposition": 'attachment; filename="report.csv"'}
    return Response(report, 200, headers, "text/csv")
