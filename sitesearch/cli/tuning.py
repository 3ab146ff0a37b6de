"""`sitesearch tuning`: a collection's synonyms, pins, boosts, field weights and recency."""

from typing import TYPE_CHECKING, Annotated

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import CollectionOption, JsonOption
from sitesearch.cli.output import echo, print_json
from sitesearch.model.terminal import printable

if TYPE_CHECKING:
    from sitesearch.admin.tuning import TuningChange
    from sitesearch.model.collection import Tuning

commands = typer.Typer()
tuning_commands = typer.Typer(no_args_is_help=True)
commands.add_typer(
    tuning_commands, name="tuning", help="Synonyms, pinned results, boosts, weights and recency."
)

QueryArgument = Annotated[str, typer.Argument(help="What a visitor types.")]
PrefixArgument = Annotated[
    str, typer.Argument(help="Such as /docs/, or https://example.com/docs/ for that site alone.")
]


@tuning_commands.command()
def show(collection: CollectionOption = "default", as_json: JsonOption = False) -> None:
    """List the collection's tuning."""
    import msgspec

    from sitesearch.catalog.sites import collections
    from sitesearch.explain.tuning_effects import tuning_effects

    with opened_catalog() as catalog:
        stored = collections.require(catalog, collection)
        if as_json:
            print_json(msgspec.structs.asdict(stored.tuning))
            return
        effects = tuning_effects(catalog, stored)
    _print_tuning(stored.tuning)
    for cause in effects.idle_pins.values():
        echo(f"A pin has no effect. {cause}", err=True)
    for prefix in (prefix for prefix, count in effects.boosted_pages.items() if not count):
        echo(f"The boost of {prefix} applies to no indexed page.", err=True)


@tuning_commands.command()
def synonyms(
    members: Annotated[
        list[str], typer.Argument(help='Such as: nyc "new york". One way: "pet => cat, dog".')
    ],
    collection: CollectionOption = "default",
) -> None:
    """Make these words or phrases mean the same."""
    from sitesearch.admin import tuning
    from sitesearch.search.solr_synonyms import parse_rule

    rule = parse_rule(",".join(members))
    with opened_catalog() as catalog:
        _print_change(tuning.add_synonyms(catalog, collection, [rule]))


@tuning_commands.command()
def remove_synonyms(member: QueryArgument, collection: CollectionOption = "default") -> None:
    """Remove every rule of synonyms that has this word or phrase."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_change(tuning.remove_synonyms(catalog, collection, member))


@tuning_commands.command()
def import_synonyms(
    file: Annotated[
        typer.FileBinaryRead, typer.Argument(help="The file, or - for standard input.")
    ],
    replace: Annotated[bool, typer.Option("--replace", help="Remove all others.")] = False,
    collection: CollectionOption = "default",
) -> None:
    """Add the synonyms of a file in Solr's format."""
    from sitesearch.admin import tuning
    from sitesearch.search.solr_synonyms import MAX_FILE_BYTES, read_synonyms

    rules, skipped = read_synonyms(file.read(MAX_FILE_BYTES + 1))
    for message in skipped:
        typer.echo(printable(message), err=True)
    with opened_catalog() as catalog:
        change = tuning.add_synonyms(catalog, collection, rules, replace=replace)
    total = len(change.tuning.synonym_rules)
    echo(f"Rules of synonyms: {len(rules):,} read, and {total:,} now in the collection.")


@tuning_commands.command()
def export_synonyms(collection: CollectionOption = "default") -> None:
    """Print the synonyms in Solr's format."""
    from sitesearch.catalog.sites import collections
    from sitesearch.search.solr_synonyms import write_synonyms

    with opened_catalog() as catalog:
        text = write_synonyms(collections.require(catalog, collection).tuning)
    typer.echo(text.encode(), nl=False)


@tuning_commands.command()
def pin(
    query: QueryArgument,
    urls: Annotated[list[str], typer.Argument(help="Indexed pages, in the order to show them.")],
    replace: Annotated[bool, typer.Option("--replace", help="Unpin all others.")] = False,
    collection: CollectionOption = "default",
) -> None:
    """Put these pages first for a query, before any that are pinned for it already."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        change = tuning.pin_pages(
            catalog, collection, query, urls, first=True, replace=replace, allow_new_site=True
        )
    _print_change(change)


@tuning_commands.command()
def unpin(query: QueryArgument, collection: CollectionOption = "default") -> None:
    """Remove a query's pins."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_change(tuning.remove_pins(catalog, collection, query))


@tuning_commands.command()
def boost(
    prefix: PrefixArgument,
    factor: Annotated[float, typer.Argument(help="Above 1 lifts the pages; below 1 lowers them.")],
    collection: CollectionOption = "default",
) -> None:
    """Multiply the scores of the pages under a path or an address."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_change(tuning.set_boost(catalog, collection, prefix, factor, allow_new_site=True))


@tuning_commands.command()
def unboost(prefix: PrefixArgument, collection: CollectionOption = "default") -> None:
    """Remove a path's boost."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_change(tuning.remove_boost(catalog, collection, prefix))


@tuning_commands.command()
def weight(
    field: Annotated[
        str, typer.Argument(help="title, headings, description, keywords, link_texts or your own.")
    ],
    factor: Annotated[float, typer.Argument(help="Above 1 counts it more; 1 is the default.")],
    collection: CollectionOption = "default",
) -> None:
    """Multiply what a match in a field scores."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_change(tuning.set_weight(catalog, collection, field, factor))


@tuning_commands.command()
def recency(
    days: Annotated[
        int, typer.Argument(help="The days in which the advantage halves; 0 for none.")
    ],
    collection: CollectionOption = "default",
) -> None:
    """Favour recent pages, as a news site would."""
    from sitesearch.admin import tuning

    with opened_catalog() as catalog:
        _print_change(tuning.set_recency(catalog, collection, days))


def _print_change(change: "TuningChange") -> None:
    _print_tuning(change.tuning)
    echo(change.message, err=True)


def _print_tuning(tuning: "Tuning") -> None:
    from sitesearch.search.solr_synonyms import format_rule

    lines = [
        *(f"synonyms  {format_rule(rule)}" for rule in tuning.synonym_rules),
        *(f"pin       {query}: {' '.join(urls)}" for query, urls in tuning.pins.items()),
        *(f"boost     {path} × {factor:g}" for path, factor in tuning.boosts.items()),
        *(f"weight    {field} × {factor:g}" for field, factor in tuning.weights.items()),
    ]
    if tuning.recency_days:
        lines.append(
            f"recency   the advantage of a new page halves in {tuning.recency_days:,} days"
        )
    echo("\n".join(lines) or "There are no synonyms, pins, boosts or weights.")
