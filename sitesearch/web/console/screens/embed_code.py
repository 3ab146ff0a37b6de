"""The screens with code to paste into a site: the search box, and the ping snippet."""

import time

from fastapi import Response

from sitesearch.catalog.scheduling import pings
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.context import InjectedContext
from sitesearch.web.pings.snippet import ping_snippet
from sitesearch.web.widget.embed import embed_code, search_page_url

router = collection_router()

QUIET_AFTER = 86400  # seconds without a ping after which the screen says "Quiet"


@router.get("/box")
def show_search_box(console: InjectedContext, name: str) -> Response:
    key = console.load_collection(name).search_key
    return console.render(
        "search_box",
        button=embed_code(console.service_url, key),
        inline=embed_code(console.service_url, key, inline=True),
        hosted=search_page_url(console.service_url, key),
    )


@router.get("/instant")
def show_instant_indexing(console: InjectedContext, name: str) -> Response:
    snippet = ping_snippet(console.service_url, console.load_collection(name).search_key)
    with console.catalog.read() as connection:
        return console.render(
            "instant_indexing",
            snippet=snippet,
            quiet_before=time.time() - QUIET_AFTER,
            latest=pings.latest(connection, name),
            last_ping=pings.last_arrival(connection, name),
            last_indexnow=pings.last_arrival(connection, name, source=pings.INDEXNOW),
        )
