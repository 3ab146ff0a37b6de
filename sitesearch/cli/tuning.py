"""`sitesearch tuning`: a collection's synonyms, pins and boosts."""

from typing import TYPE_CHECKING, Annotated

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import CollectionOption, JsonOption
from sitesearch.cli.output import echo, print_json

if TYPE_CHECKING:
    from sitesearch.model.collection import Tuning

commands = typer.Typer()
tuning_commands = typer.Typer(no_args_is_help=True)
commands.add_typer(
    tuning_commands, name="tuning", help="Synonyms, pinned results and boosts by path."
)

QueryArgument = Annotated[str, typer.Argument(help="What a visitor types.")]
PrefixArgument = Annotated[str, typer.Argument(help="How the paths begin, such as /docs/.")]


@tuning_commands.command()
def show(collection: CollectionOption = "default", as_json: JsonOption = False) -> None:
    """List the synonyms, pins and boosts."""
    import msgspec

    from sitesearch.catalog.sites import collections

    with opened_catalog() as catalog:
        tuning = collections.require(catalog, collection).tuning
    if as_json:
        print_json(msgspec.structs.asdict(tuning))
    else:
        _print_tuning(tuning)


@tuning_commands.command()
def synonyms(
    members: Annotated[list[str], typer.Argument(help='Such as: nyc "new york".')],
    collection: CollectionOption = "default",
) -> None:
    """Make these words or phrases mean the same."""
    from sitesearch.admin import tuning

    phrases = [phrase for member in members for phrase in member.split(",") if phrase.strip()]
    with opened_catalog() as catalog:
        _print_tuning(tuning.add_synonyms(catalog, collection, phrases))


@tuning_commands.command()
def remove_synonyms(member: QueryArgument, collection: CollectionOption = "default") -> None:
    """Remove every group of synonyms that has this word or phrase."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_tuning(tuning.remove_synonyms(catalog, collection, member))


@tuning_commands.command()
def pin(
    query: QueryArgument,
    urls: Annotated[list[str], typer.Argument(help="Indexed pages, in the order to show them.")],
    collection: CollectionOption = "default",
) -> None:
    """Put these pages first for a query."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_tuning(tuning.set_pins(catalog, collection, query, urls))


@tuning_commands.command()
def unpin(query: QueryArgument, collection: CollectionOption = "default") -> None:
    """Remove a query's pins."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_tuning(tuning.remove_pins(catalog, collection, query))


@tuning_commands.command()
def boost(
    prefix: PrefixArgument,
    factor: Annotated[float, typer.Argument(help="Above 1 lifts the pages; below 1 lowers them.")],
    collection: CollectionOption = "default",
) -> None:
    """Multiply the scores of the pages under a path."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_tuning(tuning.set_boost(catalog, collection, prefix, factor))


@tuning_commands.command()
def unboost(prefix: PrefixArgument, collection: CollectionOption = "default") -> None:
    """Remove a path's boost."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_tuning(tuning.remove_boost(catalog, collection, prefix))


def _print_tuning(tuning: "Tuning") -> None:
    lines = [
        *(f"synonyms  {', '.join(group)}" for group in tuning.synonyms),
        *(f"pin       {query}: {' '.join(urls)}" for query, urls in tuning.pins.items()),
        *(f"boost     {path} × {factor:g}" for path, factor in tuning.boosts.items()),
    ]
    echo("\n".join(lines) or "There are no synonyms, pins or boosts.")
