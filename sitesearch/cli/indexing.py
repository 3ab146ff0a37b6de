"""`sitesearch import` and `sitesearch rebuild`: filling the index without a crawl."""

from typing import Annotated, Literal

import typer

from sitesearch.cli.import_file import STANDARD_INPUT, snapshot
from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.output import echo
from sitesearch.model.errors import ConfigError, SitesearchError, Unreadable
from sitesearch.model.site import DEFAULT_COLLECTION

commands = typer.Typer()


@commands.command("import")
def import_file(
    file: Annotated[
        str,
        typer.Argument(help="CSV, TSV, JSON, JSON Lines or a feed. - is standard input."),
    ],
    site: Annotated[str, typer.Option(help="The address that relative URLs start from.")] = "",
    collection: Annotated[
        str, typer.Option(help="The collection for new hosts. Rows for any other are refused.")
    ] = "",
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, typer.Option(help="How to read a date such as 01/02/2024.")
    ] = None,
) -> None:
    """Load, update or delete documents from a file. No crawl removes them."""
    from sitesearch.config.site import web_address
    from sitesearch.extract.imports import read_rows
    from sitesearch.indexing.importing import Importer

    name = "Standard input" if file == STANDARD_INPUT else file

    def report_bad_row(line: int, problem: str) -> None:
        echo(f"{name} line {line}: {problem}", err=True)

    base_url = site and web_address(site)
    with snapshot(file, name) as source, opened_catalog() as catalog:
        rows = read_rows(source, file, base_url=base_url, date_order=date_order)
        importer = Importer(catalog, collection, report_bad_row)
        try:
            importer.load(rows)
        except Unreadable as error:
            raise SitesearchError(f"{name} cannot be imported: {error}") from None
    counts = importer.counts
    echo(f"Loaded {counts.stored:,}, deleted {counts.deleted:,}, refused {counts.refused:,}.")
    if counts.with_groups:
        echo(f"{counts.with_groups:,} of them have groups, so only a signed token finds those.")
    raise typer.Exit(1 if counts.refused else 0)


@commands.command()
def rebuild(
    collection: Annotated[str, typer.Option(help="Only this collection, and not every one.")] = "",
    take_over: Annotated[
        bool, typer.Option("--take-over", help="Replace the index of another installation.")
    ] = False,
) -> None:
    """Make a new index from the catalog, and swap it in while searches go on."""
    from sitesearch.catalog.sites import collections, registry
    from sitesearch.indexing import flushing

    with opened_catalog(upgrade_indexes=False) as catalog:
        in_use = {site.settings.collection for site in registry.all_sites(catalog)}
        with catalog.read() as connection:
            states = collections.index_states(connection)
        in_use |= {name for name, state in states.items() if state.index_identity or take_over}
        if collection or (take_over and not in_use):
            named = collections.require(catalog, collection or DEFAULT_COLLECTION).name
            in_use = {named} if take_over else in_use & {named}
        # With the wrong data folder, a rebuild would swap an empty index in for a good one.
        if not in_use:
            raise ConfigError(
                f"The catalog at {catalog.location} has no site to rebuild from. "
                "Check SITESEARCH_DATA_DIR, or add one: sitesearch crawl example.com"
            )
        for name in sorted(in_use):
            written = flushing.rebuild(catalog, name, take_over=take_over).written
            echo(f"Rebuilt the collection {name} with {written:,} documents.")
        # Only now, because no index takes changes while the catalog is between two engines.
        for name in sorted(in_use):
            flushing.flush_or_fail(catalog, name)
