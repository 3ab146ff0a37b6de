"""`sitesearch mcp`."""

from typing import Annotated, Any

import typer

from sitesearch.cli.installation import opened_catalog
from sitesearch.cli.options import CollectionOption

commands = typer.Typer()


@commands.command()
def mcp(
    groups: Annotated[
        list[str] | None,
        typer.Option("--group", help="Add the private pages of this group, such as members."),
    ] = None,
    filters: Annotated[
        list[str] | None, typer.Option("--filter", help="Limit all that it reads, as in dir1:docs.")
    ] = None,
    collection: CollectionOption = "default",
) -> None:
    """Let an AI agent search and read the public pages, as an MCP server on stdio."""
    import asyncio
    import logging
    from collections.abc import Callable
    from contextlib import closing

    from sitesearch.catalog.sites import collections
    from sitesearch.embeddings.semantic_index import QueryModel
    from sitesearch.index import open_index
    from sitesearch.indexing.consistency import ensure_searchable
    from sitesearch.model.access import Visitor
    from sitesearch.search.parameters import parse_request
    from sitesearch.search.searcher import Searcher
    from sitesearch.web.mcp.reader import Reader
    from sitesearch.web.mcp.server import create_server, serve_stdio

    logging.getLogger("elastic_transport").setLevel(logging.ERROR)  # as in `serve`
    visitor = Visitor(frozenset(groups or ()), parse_request(filters=filters or ()).filters)
    with opened_catalog() as catalog:
        collections.require(catalog, collection)
        ensure_searchable(catalog, collection)
        with closing(open_index(catalog.environment, collection)) as index:
            if not index.count():
                typer.echo(
                    f"The index {index.location} is empty. If your pages are elsewhere, set "
                    "SITESEARCH_DATA_DIR in the agent's configuration of this server.",
                    err=True,
                )
            searcher = Searcher(index, QueryModel(catalog).index_of(collection))

            def reader() -> Reader:
                return Reader(catalog, collections.require(catalog, collection), searcher, visitor)

            async def with_reader(work: Callable[[Reader], Any]) -> Any:
                return await asyncio.to_thread(lambda: work(reader()))

            asyncio.run(serve_stdio(create_server(with_reader)))
