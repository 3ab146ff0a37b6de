"""The screens with code to paste into a site: the search box, and the ping snippet."""

from fastapi import Response

from sitesearch.explain.instant_indexing import instant_indexing
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.context import InjectedContext
from sitesearch.web.pings.snippet import ping_snippet
from sitesearch.web.widget.embed import embed_code, search_page_url

router = collection_router()


@router.get("/box")
def show_search_box(console: InjectedContext, name: str) -> Response:
    key = console.load_collection(name).search_key
    return console.render(
        "search_box",
        button=embed_code(console.public_url, key),
        inline=embed_code(console.public_url, key, inline=True),
        hosted=search_page_url(console.public_url, key),
    )


@router.get("/instant")
def show_instant_indexing(console: InjectedContext, name: str) -> Response:
    snippet = ping_snippet(console.public_url, console.load_collection(name).search_key)
    report = instant_indexing(console.catalog, console.service.open_searcher(name).index, name)
    return console.render("instant_indexing", snippet=snippet, report=report)
