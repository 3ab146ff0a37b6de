"""The screen that searches as a visitor would, and pins or unpins a result."""

from fastapi import Response

from sitesearch.admin.tuning import pin_pages, unpin_page
from sitesearch.model.errors import ConfigError
from sitesearch.model.query import MAX_DEPTH, MAX_QUERY_LENGTH, SearchRequest, partial_note
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.context import InjectedContext
from sitesearch.web.console.pagination import ListPage, page_number

router = collection_router()

HITS_PER_PAGE = 10


@router.get("/search")
def show_results(console: InjectedContext, name: str) -> Response:
    """Show what a visitor would find. Analytics do not count this search."""
    tuning = console.load_collection(name).tuning
    number = min(page_number(console), MAX_DEPTH // HITS_PER_PAGE)
    request = SearchRequest(console.param("q")[:MAX_QUERY_LENGTH], HITS_PER_PAGE, number)
    answer = console.service.searcher(name).search(request, tuning)
    has_next = number * HITS_PER_PAGE < min(answer.total, MAX_DEPTH)
    page = ListPage(answer.hits, number, (number - 1) * HITS_PER_PAGE, has_next, answer.total)
    note = partial_note(request.q)
    return console.render("search_preview", answer=answer, list_page=page, partial_note=note)


@router.post("/search")
def pin_or_unpin_hit(console: InjectedContext, name: str) -> Response:
    console.load_collection(name)
    query, url, corrected = map(console.field, ("query", "url", "corrected"))
    try:
        if console.field("then") == "pin":
            notice = pin_pages(console.catalog, name, query, [url]).message
        else:
            notice = unpin_page(console.catalog, name, query, url, corrected=corrected).message
    except ConfigError as error:
        notice = f"Nothing was changed. {error}"
    return console.redirect(f"collections/{name}/search", notice, q=query)
