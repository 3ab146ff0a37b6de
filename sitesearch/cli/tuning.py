"""`sitesearch tuning`: a collection's synonyms, pins and boosts."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import CollectionOption, JsonOption
from sitesearch.cli.output import print_json, say

if TYPE_CHECKING:
    from sitesearch.model.collection import Tuning

commands = typer.Typer()
tuning = typer.Typer(no_args_is_help=True)
commands.add_typer(tuning, name="tuning", help="Synonyms, pinned results and boosts by path.")

Query = Annotated[str, typer.Argument(help="What a visitor types.")]
Prefix = Annotated[str, typer.Argument(help="How the paths begin, such as /docs/.")]


@tuning.command()
def show(collection: CollectionOption = "default", as_json: JsonOption = False) -> None:
    """List the synonyms, pins and boosts."""
    _apply(collection, None, as_json)


@tuning.command()
def synonyms(
    members: Annotated[list[str], typer.Argument(help='Such as: nyc "new york".')],
    collection: CollectionOption = "default",
) -> None:
    """Make these words or phrases mean the same."""
    from sitesearch.search import editing

    phrases = [phrase for member in members for phrase in member.split(",") if phrase.strip()]
    _apply(collection, lambda old: editing.add_synonyms(old, phrases))


@tuning.command()
def remove_synonyms(member: Query, collection: CollectionOption = "default") -> None:
    """Remove every group of synonyms that has this word or phrase."""
    from sitesearch.search import editing

    _apply(collection, lambda old: editing.remove_synonyms(old, member))


@tuning.command()
def pin(
    query: Query,
    urls: Annotated[list[str], typer.Argument(help="Indexed pages, in the order to show them.")],
    collection: CollectionOption = "default",
) -> None:
    """Put these pages first for a query."""
    from sitesearch.search import editing

    _apply(collection, lambda old: editing.pin(old, query, urls))


@tuning.command()
def unpin(query: Query, collection: CollectionOption = "default") -> None:
    """Remove a query's pins."""
    from sitesearch.search import editing

    _apply(collection, lambda old: editing.unpin(old, query))


@tuning.command()
def boost(
    prefix: Prefix,
    factor: Annotated[float, typer.Argument(help="Above 1 lifts the pages; below 1 lowers them.")],
    collection: CollectionOption = "default",
) -> None:
    """Multiply the scores of the pages under a path."""
    from sitesearch.search import editing

    _apply(collection, lambda old: editing.boost(old, prefix, factor))


@tuning.command()
def unboost(prefix: Prefix, collection: CollectionOption = "default") -> None:
    """Remove a path's boost."""
    from sitesearch.search import editing

    _apply(collection, lambda old: editing.unboost(old, prefix))


def _apply(name: str, change: Callable[["Tuning"], "Tuning"] | None, as_json: bool = False) -> None:
    """Make the change, if any, and print the result."""
    import msgspec

    from sitesearch.catalog.db.locks import lock
    from sitesearch.catalog.sites import collections

    with opened_catalog() as catalog, lock(catalog, f"tuning {name}"):
        result = collections.require(catalog, name).tuning
        if change:
            result = change(result)
            collections.set_tuning(catalog, name, result)
    if as_json:
        print_json(msgspec.structs.asdict(result))
        return
    lines = [
        *(f"synonyms  {', '.join(group)}" for group in result.synonyms),
        *(f"pin       {query}: {' '.join(urls)}" for query, urls in result.pins.items()),
        *(f"boost     {path} × {factor:g}" for path, factor in result.boosts.items()),
    ]
    say("\n".join(lines) or "There are no synonyms, pins or boosts.")
