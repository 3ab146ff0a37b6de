"""The screen that shows the state of a collection's search by meaning."""

from fastapi import Response

from sitesearch.admin.meaning import meaning_state
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.context import InjectedContext

router = collection_router()


@router.get("/meaning")
def show_meaning(console: InjectedContext, name: str) -> Response:
    state = meaning_state(console.catalog, console.load_collection(name).name)
    return console.render("meaning", state=state, query_problem=console.service.query_model.problem)
