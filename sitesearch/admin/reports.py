"""A site's report, findings and private pages, for a long-lived process such as the service."""

import threading

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import inventory
from sitesearch.explain.findings import Finding, FindingKind, findings
from sitesearch.explain.page_list import address_filter
from sitesearch.explain.report import PrivateLine, Report, as_csv, make_report, private_lines

# A report holds all of a site's pages in memory, so only one is made at a time. The latest
# findings are cached, with the state of the site that they were made from.
_report_lock = threading.Lock()
_findings_cache: list[tuple[object, list[Finding]]] = []


def site_report(catalog: Catalog, site: StoredSite) -> Report:
    with _report_lock:
        return make_report(catalog, site)


def site_report_csv(catalog: Catalog, site: StoredSite) -> bytes:
    """The report as a file, whose byte order mark tells a spreadsheet that it is UTF-8."""
    with _report_lock:
        return as_csv([make_report(catalog, site)]).encode("utf-8-sig")


def site_findings(catalog: Catalog, site: StoredSite) -> list[Finding]:
    """The site's findings, apart from held changes, which are reviewed on their own."""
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


def site_private_pages(catalog: Catalog, site: StoredSite, containing: str) -> list[PrivateLine]:
    """The site's private pages whose addresses hold some text."""
    matches = address_filter(containing)
    with catalog.read() as connection:
        return [line for line in private_lines(connection, site.id) if matches(line.url)]
