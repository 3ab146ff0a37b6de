"""`sitesearch embed`."""

import os
from typing import TYPE_CHECKING

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.output import echo
from sitesearch.model.errors import ConfigError

if TYPE_CHECKING:
    from sitesearch.catalog.db.database import Catalog
    from sitesearch.embeddings.progress import EmbeddingProgress

commands = typer.Typer()


@commands.command()
def embed() -> None:
    """Compute the missing vectors for search by meaning. `serve` does this in the background."""
    from rich.console import Console
    from rich.progress import Progress

    from sitesearch.embeddings.semantic_index import QueryModel
    from sitesearch.embeddings.work import embed_waiting_pages
    from sitesearch.indexing.flushing import flush_or_fail

    with opened_catalog() as catalog:
        if not catalog.environment.embeddings:
            raise ConfigError("SITESEARCH_EMBEDDINGS is off. Unset it to use the default model.")
        for name in _progress(catalog):
            flush_or_fail(catalog, name)  # only a page that has been flushed is in the queue
        console = Console(stderr=True)
        with Progress(console=console, transient=True, disable=not console.is_terminal) as bars:
            first, rest = bars.add_task("First passages"), bars.add_task("Whole pages")

            def show() -> None:
                if not console.is_terminal:
                    return
                each = _progress(catalog).values()
                total, waiting = sum(p.total for p in each), sum(p.waiting for p in each)
                bars.update(first, total=total, completed=total - waiting)
                bars.update(rest, total=total, completed=sum(p.done + p.skipped for p in each))

            show()
            computed = embed_waiting_pages(catalog, threads=os.cpu_count() or 1, after_batch=show)
        echo(f"Embedded {computed:,} new passages.")
        query_model = QueryModel(catalog)
        for name, progress in _progress(catalog).items():
            if index := query_model.index_of(name):
                index.prepare()  # this writes the vectors' file, so that a search starts quickly
            echo(f"{name}: {progress.describe()}")


def _progress(catalog: "Catalog") -> dict[str, "EmbeddingProgress"]:
    from sitesearch.catalog.sites import collections
    from sitesearch.embeddings.progress import embedding_progress

    names = (collection.name for collection in collections.list_all(catalog))
    return {name: found for name in names if (found := embedding_progress(catalog, name))}
