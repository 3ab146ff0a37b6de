"""`sitesearch diagnose`."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import JsonOption, OnlyCollectionOption
from sitesearch.cli.output import echo, print_json

if TYPE_CHECKING:
    from sitesearch.explain.diagnosis import Diagnosis

commands = typer.Typer()

SHOWN_CHARACTERS, SHOWN_ITEMS = 600, 5
_MARKS = {True: "yes", False: "NO ", None: "-  "}


@commands.command()
def diagnose(
    url: Annotated[str, typer.Argument(help="The page's address.")],
    collection: OnlyCollectionOption = "",
    as_json: JsonOption = False,
) -> None:
    """Say why a page is or is not indexed. It changes nothing."""
    from sitesearch.crawl.dry_run import diagnose_live

    with opened_catalog() as catalog:
        diagnosis = diagnose_live(catalog, url, collection)
    if as_json:
        print_json(diagnosis)
    else:
        echo("\n".join(_lines(diagnosis)))


def _lines(diagnosis: "Diagnosis") -> Iterator[str]:
    """Format a diagnosis as the lines of the command's text output."""
    yield f"{diagnosis.url} {diagnosis.headline}"
    yield from (
        f"  {line}" for line in (diagnosis.evidence, *diagnosis.notes, diagnosis.remedy) if line
    )
    yield "\nChecks"
    yield from (f"  {_MARKS[check.passed]}  {check.name}" for check in diagnosis.checks)
    yield from _section("Redirects", diagnosis.redirects, len(diagnosis.redirects))
    if stored := diagnosis.stored:
        yield f"\nIn the catalog\n  {stored.reason}. {stored.failure or stored.evidence}".rstrip()
        yield f"  Last fetched: {stored.last_fetched or 'never'}"
        if stored.last_changed:
            yield f"  Last changed: {stored.last_changed}"
    yield from _section(f"Linked from ({diagnosis.link_count:,})", diagnosis.linked_from)
    yield from _section("Listed in", diagnosis.listed_in)
    if diagnosis.title or diagnosis.text:
        cut = " … (--json gives all of it)" if len(diagnosis.text) > SHOWN_CHARACTERS else ""
        text = [
            f"Title: {diagnosis.title}",
            *f"{diagnosis.text[:SHOWN_CHARACTERS]}{cut}".split("\n"),
        ]
        yield from _section("Text", text, len(text))
    yield from _section("Left out as the site's template", [b[:100] for b in diagnosis.template])


def _section(heading: str, items: Sequence[str], limit: int = SHOWN_ITEMS) -> Iterator[str]:
    if items:
        yield f"\n{heading}"
        yield from (f"  {item}" for item in items[:limit])
        if len(items) > limit:
            yield "  …"
