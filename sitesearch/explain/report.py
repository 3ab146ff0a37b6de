"""The report on a site's health: its runs, its pages by reason, and its findings."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct, field

from sitesearch.catalog.db.database import Catalog, Connection
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import collections
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import inventory, pending, private_pages
from sitesearch.catalog.urls.documents import timestamp
from sitesearch.explain.findings import Finding, findings
from sitesearch.model.access import groups_in
from sitesearch.model.run import Run, RunCounts, RunStatus
from sitesearch.model.terminal import printable
from sitesearch.model.verdict import Reason


class RunLine(Struct, frozen=True):
    """One run, as a report shows it."""

    spider: str
    status: RunStatus
    started_at: str
    seconds: float
    message: str
    counts: RunCounts = field(name="tally")  # the key in the JSON report


class PageLine(Struct, frozen=True):
    """One URL, as a report shows it."""

    url: str
    evidence: str
    checked_at: str
    linked_from: Sequence[str]


class PrivateLine(Struct, frozen=True):
    """One indexed page that only some visitors find."""

    url: str
    groups: Sequence[str]
    cause: str
    remedy: str  # how to publish it


class Report(Struct, frozen=True):
    """The report on one site. Its field names are the keys of the JSON report."""

    site: str
    collection: str
    reasons: dict[Reason, int]
    pending: int
    repaired: int  # documents in which the collection's index was ever found to differ
    repaired_at: str | None  # when the latest of those were found
    runs: list[RunLine]
    findings: list[Finding]
    pages: dict[Reason, list[PageLine]]
    private: list[PrivateLine]


def make_report(catalog: Catalog, site: StoredSite) -> Report:
    collection = site.settings.collection
    with catalog.read() as connection:
        rows = list(inventory.rows(connection, site.id))
        found = findings(connection, site, rows)
        private = list(private_lines(connection, site.id))
        waiting = pending.count(connection, collection, site.id)
        # Frequent polls and pings must not push the full crawls out of sight.
        recent = (
            *runs.history(connection, site.id, "site", 10),
            *runs.history(connection, site.id, limit=10),
        )
    history = [_run_line(run) for _, run in sorted({r.id: r for r in recent}.items(), reverse=True)]
    by_reason: dict[Reason, list[PageLine]] = {reason: [] for reason in Reason}
    for row in rows:
        page = row.page
        line = PageLine(page.url, page.evidence, timestamp(page.checked_at), row.referrers)
        by_reason[page.reason].append(line)
    pages = {reason: lines for reason, lines in by_reason.items() if lines}
    counts = {reason: len(lines) for reason, lines in pages.items()}
    index = collections.index_state(catalog, collection)
    repairs = index.repaired, timestamp(index.repaired_at) if index.repaired else None
    return Report(
        site.scope.root, collection, counts, waiting, *repairs, history, found, pages, private
    )


def private_lines(connection: Connection, site_id: int) -> Iterator[PrivateLine]:
    for url, access in private_pages.of_site(connection, site_id):
        yield PrivateLine(url, groups_in(access.audience), access.cause, access.remedy)


def as_csv(reports: Iterable[Report]) -> str:
    """Return the reports as CSV, with one row for each run, finding, private page and page."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(("site", "record", "kind", "url", "detail", "sources", "time"))
    for report in reports:
        writer.writerows([_cell(cell) for cell in (report.site, *row)] for row in _rows(report))
    return text.getvalue()


def describe_run(run: RunLine) -> str:
    """Summarise a run's duration and counts, as in "3 s, 40 checked, 2 added"."""
    counts = run.counts
    names = "checked", "added", "changed", "removed", "failed", "held", "repaired", "pending"
    parts = [f"{getattr(counts, name):,} {name}" for name in names if getattr(counts, name)]
    return ", ".join([f"{run.seconds:.0f} s", *parts])


def _rows(report: Report) -> Iterator[tuple[str, ...]]:
    for run in report.runs:
        detail = f"{run.spider}: {describe_run(run)}. {run.message}".strip()
        yield "run", run.status, "", detail, "", run.started_at
    for finding in report.findings:
        yield "finding", finding.kind, finding.url, finding.detail, " ".join(finding.sources), ""
    for line in report.private:
        yield "private", ", ".join(line.groups), line.url, f"{line.cause} {line.remedy}", "", ""
    for reason, pages in report.pages.items():
        for page in pages:
            yield (
                "page",
                reason,
                page.url,
                page.evidence,
                " ".join(page.linked_from),
                page.checked_at,
            )


def _cell(text: str) -> str:
    """Escape a cell that starts like a formula, which a spreadsheet would otherwise run."""
    return ("'" if text.lstrip().startswith(("=", "+", "-", "@")) else "") + printable(text)


def _run_line(run: Run) -> RunLine:
    seconds = round((run.finished_at or run.heartbeat_at) - run.started_at, 1)
    return RunLine(
        run.spider, run.status, timestamp(run.started_at), seconds, run.message, run.counts
    )
