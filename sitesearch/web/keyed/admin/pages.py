"""The routes for a site's pages: their lists and reports, diagnosis, and indexing one now."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from starlette.exceptions import HTTPException
from starlette.responses import Response

from sitesearch.admin import pages, reports
from sitesearch.admin.diagnosis import diagnose_page
from sitesearch.admin.pages import SitePage
from sitesearch.explain import page_list
from sitesearch.explain.diagnosis import Diagnosis
from sitesearch.explain.findings import Finding, FindingKind
from sitesearch.explain.indexing_status import IndexingStatus
from sitesearch.explain.report import PrivateLine, Report
from sitesearch.jobs.pings.ping_queue import upgrade_to_https
from sitesearch.model.verdict import Reason
from sitesearch.web.keyed.admin.paging import Filtered, Listing, Paging
from sitesearch.web.keyed.call import Call
from sitesearch.web.keyed.inputs import Input
from sitesearch.web.keyed.router import admin_router

router = admin_router("Pages")


class PageFilter(Filtered):
    reason: Reason | UnsetType = UNSET


class FindingFilter(Paging):
    kind: FindingKind | UnsetType = UNSET


class Address(Input):
    url: Annotated[str, Meta(min_length=1, description="In full, or a path on the site.")]


class PageSummary(Struct, frozen=True):
    """A URL and its verdict. `failure` says why its last check failed, if that did."""

    url: str
    title: str
    reason: Reason
    evidence: str
    target: str
    failure: str
    status: int
    imported: bool
    checked_at: float
    changed_at: float


class CsvFile(Response):
    media_type = "text/csv"


@router.route("GET", "/sites/{site_id}/pages")
def list_pages(call: Call, query: PageFilter) -> Listing[PageSummary]:
    """List the site's URLs, each with the reason why it is or is not indexed."""
    site = call.site
    with call.catalog.read() as connection:
        found = page_list.list_pages(
            connection,
            site.id,
            query.reason or None,
            containing=query.q,
            offset=query.offset,
            limit=query.limit,
        )
    items = msgspec.convert(found.pages, list[PageSummary], from_attributes=True)
    return query.listing(items, found.total)


@router.route("GET", "/sites/{site_id}/private-pages")
def list_private_pages(call: Call, query: Filtered) -> Listing[PrivateLine]:
    """List the indexed pages that only a signed token finds, with their groups."""
    return query.cut(reports.site_private_pages(call.catalog, call.site, query.q))


@router.route("GET", "/sites/{site_id}/findings")
def list_findings(call: Call, query: FindingFilter) -> Listing[Finding]:
    """List the faults of the site, such as broken links, the most urgent first."""
    found = reports.site_findings(call.catalog, call.site)
    return query.cut([each for each in found if query.kind in (UNSET, each.kind)])


@router.route("GET", "/sites/{site_id}/report")
def get_report(call: Call) -> Report:
    """Download the whole report, as `sitesearch report --json` gives it for one site."""
    return reports.site_report(call.catalog, call.site)


@router.route("GET", "/sites/{site_id}/report.csv")
def get_report_as_csv(call: Call) -> CsvFile:
    """Download the whole report as CSV."""
    return CsvFile(reports.site_report_csv(call.catalog, call.site))


@router.route("POST", "/sites/{site_id}/diagnose")
def diagnose(call: Call, body: Address) -> Diagnosis:
    """Fetch a page in a dry run, and say why it is or is not indexed. It may take a minute."""
    return diagnose_page(pages.locate_page(call.catalog, call.site, body.url).url)


@router.route("POST", "/sites/{site_id}/index-page", status=202)
def index_page(call: Call, body: Address) -> IndexingStatus:
    """Queue one page to be fetched and indexed now."""
    return _status(call, pages.index_page(call.catalog, call.site, body.url))


@router.route("GET", "/sites/{site_id}/index-page")
def get_indexing_status(call: Call, query: Address) -> IndexingStatus:
    """Say what has become of the latest request to index a page."""
    page = pages.locate_page(call.catalog, call.site, query.url)
    return _status(call, SitePage(page.site, upgrade_to_https(page.site, page.url)))


def _status(call: Call, page: SitePage) -> IndexingStatus:
    index = call.service.open_searcher(page.site.settings.collection).index
    if status := pages.indexing_status(call.catalog, index, page.site, page.url):
        return status
    raise HTTPException(404, f"No request to index {page.url} is known. POST one here.")
