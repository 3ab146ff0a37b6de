"""`sitesearch collections`."""

from typing import Annotated

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import JsonOption
from sitesearch.cli.output import echo, print_json
from sitesearch.model.errors import ConfigError
from sitesearch.model.wording import pluralize

commands = typer.Typer()
collection_commands = typer.Typer()
commands.add_typer(collection_commands, name="collections")


@collection_commands.callback(invoke_without_command=True)
def list_collections(context: typer.Context, as_json: JsonOption = False) -> None:
    """List the collections, or delete one."""
    if context.invoked_subcommand:
        return
    from sitesearch.catalog.monitoring import totals
    from sitesearch.catalog.sites import collections

    with opened_catalog() as catalog, catalog.read() as connection:
        counts = totals.sites_by_collection(connection)
        names = [collection.name for collection in collections.list_all(catalog)]
    if as_json:
        print_json([{"name": name, "sites": counts[name]} for name in names])
        return
    if not names:
        echo("There are no collections yet. The first crawl makes one.", err=True)
    for name in names:
        echo(f"{name:{max(map(len, names))}}  {pluralize(counts[name], 'site')}")


@collection_commands.command()
def delete(
    name: Annotated[str, typer.Argument(help="The collection's name.")],
    yes: Annotated[bool, typer.Option("--yes", help="Confirm it. It cannot be undone.")] = False,
) -> None:
    """Delete a collection with its sites, index, keys, tuning and analytics."""
    from sitesearch.admin.collections import check_deletion, delete_collection

    with opened_catalog() as catalog:
        contents = (delete_collection if yes else check_deletion)(catalog, name)
    sites, pages = pluralize(len(contents.sites), "site"), pluralize(contents.indexed, "page")
    what = f"the collection {name} with {sites}, {pages}, and its keys, tuning and analytics"
    if not yes:
        raise ConfigError(f"This would delete {what}. It cannot be undone. To go on, add --yes.")
    echo(f"Deleted {what}.")
