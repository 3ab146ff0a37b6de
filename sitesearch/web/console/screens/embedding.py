"""What an owner pastes into the site: the search box, and the snippet for instant indexing."""

import time

from fastapi import Response

from sitesearch.catalog.scheduling import pings
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.context import AtDesk
from sitesearch.web.pings.snippet import snippet_html
from sitesearch.web.widget.embed import embed_code, search_page_url

router = collection_router()

QUIET_AFTER = 86400


@router.get("/box")
def search_box(desk: AtDesk, name: str) -> Response:
    key = desk.collection(name).search_key
    return desk.show(
        "search_box",
        button=embed_code(desk.service_url, key),
        inline=embed_code(desk.service_url, key, inline=True),
        hosted=search_page_url(desk.service_url, key),
    )


@router.get("/instant")
def instant_indexing(desk: AtDesk, name: str) -> Response:
    snippet = snippet_html(desk.service_url, desk.collection(name).search_key)
    with desk.catalog.read() as connection:
        return desk.show(
            "instant_indexing",
            snippet=snippet,
            since=time.time() - QUIET_AFTER,
            latest=pings.latest(connection, name),
            last_ping=pings.last_arrival(connection, name),
            last_push=pings.last_arrival(connection, name, source=pings.INDEXNOW),
        )
