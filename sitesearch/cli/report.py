"""`sitesearch report`."""

import sys
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import JsonOption, OnlyCollectionOption
from sitesearch.cli.output import echo, print_json
from sitesearch.model.errors import ConfigError
from sitesearch.model.verdict import Reason

if TYPE_CHECKING:
    from sitesearch.explain.report import Report

commands = typer.Typer()

MAX_FINDINGS_SHOWN = 10


@commands.command()
def report(
    url: Annotated[str, typer.Argument(help="The site. With none, every site.")] = "",
    reason: Annotated[
        Reason | None, typer.Option(metavar="REASON", help="List the pages that have this reason.")
    ] = None,
    collection: OnlyCollectionOption = "",
    as_json: JsonOption = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print CSV.")] = False,
) -> None:
    """Show a site's runs, its pages by reason, and its faults, such as broken links."""
    from msgspec.structs import replace

    from sitesearch.catalog.sites import registry
    from sitesearch.explain import report as reporting

    with opened_catalog() as catalog:
        chosen = [registry.require(catalog, url)] if url else registry.all_sites(catalog)
        reports = [
            reporting.make_report(catalog, s)
            for s in chosen
            if collection in ("", s.settings.collection)
        ]
    if not reports:
        raise ConfigError("There is no site to report on. Add one: sitesearch crawl example.com")
    if reason:
        reports = [
            replace(r, runs=[], findings=[], private=[], pages={reason: r.pages.get(reason, [])})
            for r in reports
        ]
    if as_json:
        print_json({"sites": reports})
    elif as_csv:
        sys.stdout.buffer.write(reporting.as_csv(reports).encode())
    elif reason:
        for page in (page for each in reports for page in each.pages[reason]):
            echo(f"{page.url}  {page.evidence}".rstrip())
    else:
        echo("\n\n".join("\n".join(_report_lines(each)) for each in reports))


def _report_lines(report: "Report") -> Iterator[str]:
    from sitesearch.explain.report import describe_run

    yield f"{report.site} (collection {report.collection})"
    yield "\nPages" if report.reasons else "\nIt has no pages yet."
    yield from (f"  {count:>9,}  {reason}" for reason, count in report.reasons.items())
    if report.pending:
        yield f"  {report.pending:>9,}  changes wait to be sent to the index"
    if report.repaired:
        repairs = f"repairs of the collection's index, the latest at {report.repaired_at}"
        yield f"  {report.repaired:>9,}  {repairs}"
    if report.runs:
        yield "\nRuns"
    for run in report.runs:
        yield f"  {run.started_at}  {run.spider:7}  {run.status:11}  {describe_run(run)}"
        if run.message and run is report.runs[0]:
            yield from (f"    {line}" for line in run.message.split("\n"))
    yield from _private_lines(report)
    yield from _finding_lines(report)
    yield "\nList pages with --reason REASON, and see all the rest with --csv or --json."


def _private_lines(report: "Report") -> Iterator[str]:
    if not report.private:
        return
    yield f"\nPrivate pages, which only a signed token finds ({len(report.private):,})"
    shown = report.private[:MAX_FINDINGS_SHOWN]
    yield from (f"  {each.url}\n    For {', '.join(each.groups)}. {each.cause}" for each in shown)
    if len(report.private) > len(shown):
        yield f"  and {len(report.private) - len(shown):,} more"
    yield from (f"  {remedy}" for remedy in dict.fromkeys(each.remedy for each in shown))


def _finding_lines(report: "Report") -> Iterator[str]:
    from sitesearch.explain.findings import HEADINGS

    for kind, group in groupby(report.findings, lambda finding: finding.kind):
        findings = list(group)
        yield f"\n{HEADINGS[kind]} ({len(findings):,})"
        for finding in findings[:MAX_FINDINGS_SHOWN]:
            yield f"  {finding.url}\n    {finding.detail}"
            yield from (f"    from {source}" for source in finding.sources[:3])
        if len(findings) > MAX_FINDINGS_SHOWN:
            yield f"  and {len(findings) - MAX_FINDINGS_SHOWN:,} more"
