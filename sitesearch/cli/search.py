"""`sitesearch search` and `sitesearch export`."""

import html
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import CollectionOption, JsonOption
from sitesearch.cli.output import echo, print_json
from sitesearch.model.terminal import printable

if TYPE_CHECKING:
    from sitesearch.catalog.db.database import Catalog
    from sitesearch.index.interface import Index
    from sitesearch.model.collection import Tuning
    from sitesearch.model.explanation import HitExplanation
    from sitesearch.model.query import SearchAnswer

commands = typer.Typer()


@commands.command()
def search(
    query: Annotated[
        list[str], typer.Argument(help='Words, "a phrase" and -word. Put -- before a first -word.')
    ],
    limit: Annotated[int, typer.Option(help="Results on a page.")] = 10,
    page: Annotated[int, typer.Option(help="Which page of results.")] = 1,
    filters: Annotated[
        list[str] | None, typer.Option("--filter", help="Such as dir1:blog or price:10..20.")
    ] = None,
    facets: Annotated[
        list[str] | None, typer.Option("--facet", help="Count the results by this field.")
    ] = None,
    sort: Annotated[str, typer.Option(help="Such as price or published_at:desc.")] = "",
    language: Annotated[str, typer.Option(help="Prefer a page's translation into this.")] = "",
    version: Annotated[str, typer.Option(help="Prefer this version of a manual's page.")] = "",
    explain: Annotated[
        bool, typer.Option("--explain", help="Say why each page ranks there, and show the request.")
    ] = False,
    collection: CollectionOption = "default",
    as_json: JsonOption = False,
) -> None:
    """Search the index, private pages too."""
    from sitesearch.embeddings.semantic_index import QueryModel
    from sitesearch.search.parameters import parse_request
    from sitesearch.search.searcher import Searcher

    request = parse_request(
        " ".join(query),
        limit=limit,
        page=page,
        filters=filters or (),
        facets=facets or (),
        sort=sort,
        language=language,
        version=version,
    )
    with _opened_index(collection) as (catalog, index, tuning):
        searcher = Searcher(index, QueryModel(catalog).index_of(collection))
        explained = searcher.explain(request, tuning) if explain else None
        answer = explained.answer if explained else searcher.search(request, tuning)
        if not answer.total and not index.count():
            typer.echo("The index is empty. Fill it with: sitesearch crawl URL", err=True)
    if as_json:
        print_json(explained or answer)
        return
    explanations = explained.explanations if explained else []
    typer.echo("\n".join(_answer_lines(request.q, answer, explanations)))
    if explained and explained.request:
        echo(f"\nThe request to the engine:\n{explained.request}")


@commands.command()
def export(collection: CollectionOption = "default") -> None:
    """Print every document in the index, private ones too, as JSON Lines."""
    with _opened_index(collection) as (_, index, _):
        for document in index.documents():
            print_json(document)


@contextmanager
def _opened_index(collection: str) -> Iterator[tuple["Catalog", "Index", "Tuning"]]:
    from sitesearch.catalog.sites import collections
    from sitesearch.index import open_index
    from sitesearch.indexing.consistency import ensure_searchable

    with opened_catalog() as catalog:
        tuning = collections.require(catalog, collection).tuning
        ensure_searchable(catalog, collection)
        with closing(open_index(catalog.environment, collection)) as index:
            yield catalog, index, tuning


def _answer_lines(
    q: str, answer: "SearchAnswer", explanations: list["HitExplanation"]
) -> Iterator[str]:
    from sitesearch.model.query import partial_note

    reasons = {each.url: each for each in explanations}
    if answer.corrected:
        yield f"Showing results for: {printable(answer.corrected)}"
    if answer.partial:
        yield partial_note(q)
    yield {0: "No results.", 1: "1 result"}.get(answer.total, f"{answer.total:,} results")
    for number, hit in enumerate(answer.hits, (answer.page - 1) * answer.limit + 1):
        title = f"{hit.title} › {hit.section.title}" if hit.section else hit.title
        yield f"\n{number:>2}. {typer.style(_one_line(title), bold=True)}"
        yield "    " + typer.style(_one_line((hit.section or hit).url), fg="cyan")
        if hit.snippet:
            yield f"    {_highlighted(hit.snippet)}"
        if hit.alternates:
            names = (
                each.language if each.language != hit.language else each.version or "current"
                for each in hit.alternates
            )
            yield f"    Also in: {_one_line(', '.join(names))}"
        if hit.url in reasons:
            yield from (f"    {printable(line)}" for line in _explanation_lines(reasons[hit.url]))
    for field, counts in answer.facets.items():
        values = ", ".join(f"{value} ({count:,})" for value, count in counts.items())
        yield "\n" + _one_line(f"{field}: {values or 'no values'}")


def _explanation_lines(explanation: "HitExplanation") -> Iterator[str]:
    """Lay out the score as a sum, with the words of one signal on one line."""
    by_name = defaultdict(list)
    for signal in explanation.signals:
        by_name[signal.name].append(signal)
    sums = {name: sum(signal.score for signal in signals) for name, signals in by_name.items()}
    for name in sorted(sums, key=lambda name: -sums[name]):
        signals = by_name[name]
        words = ", ".join(f"{each.words} {each.score:.2f}" for each in signals)
        detail = words if len(signals) > 1 else signals[0].words
        yield f"+ {sums[name]:6.2f}  {name}: {detail}".removesuffix(": ")
    for reason, factor in explanation.factors.items():
        yield f"× {factor:6.2f}  for {reason}"
    if sums:
        yield f"= {sum(sums.values()) * math.prod(explanation.factors.values()):6.2f}"
    yield from explanation.notes


def _highlighted(snippet: str) -> str:
    pieces = [printable(html.unescape(piece)) for piece in re.split("</?mark>", snippet)]
    pieces[1::2] = [typer.style(piece, fg="yellow", bold=True) for piece in pieces[1::2]]
    return "".join(pieces)


def _one_line(text: str) -> str:
    return printable(" ".join(text.split()))
