"""The search preview, and the synonyms, pins and boosts that shape it."""

from collections.abc import Callable

from fastapi import Response
from msgspec.structs import replace

from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.sites import collections
from sitesearch.model.collection import Tuning
from sitesearch.model.document import page_id
from sitesearch.model.errors import ConfigError
from sitesearch.model.query import MAX_DEPTH, MAX_QUERY_LENGTH, SearchRequest
from sitesearch.search import editing
from sitesearch.search.tuning import pinned_ids
from sitesearch.web.console.access import collection_router
from sitesearch.web.console.context import AtDesk, Desk
from sitesearch.web.console.pagination import Sheet, page_number

router = collection_router()

HITS = 10


@router.get("/search")
def preview(desk: AtDesk, name: str) -> Response:
    """What visitors would find. Analytics do not count it."""
    tuning, number = desk.collection(name).tuning, min(page_number(desk), MAX_DEPTH // HITS)
    request = SearchRequest(desk.asked("q")[:MAX_QUERY_LENGTH], HITS, number)
    answer = desk.service.searcher(name).search(request, tuning)
    more = number * HITS < min(answer.total, MAX_DEPTH)
    sheet = Sheet(answer.hits, number, (number - 1) * HITS, more, answer.total)
    return desk.show("search_preview", answer=answer, sheet=sheet)


@router.post("/search")
def pin_or_unpin_hit(desk: AtDesk, name: str) -> Response:
    query, url = desk.typed("query"), desk.typed("url")

    def change(tuning: Tuning) -> Tuning:
        others = [pinned for pinned in _pinned(tuning, query) if pinned != url]
        urls = [*others, url] if desk.typed("then") == "pin" else others
        return editing.pin(tuning, query, urls) if urls else editing.unpin(tuning, query)

    _store(desk, name, change)
    return desk.go(f"collections/{name}/search", q=query)


@router.get("/tuning")
def show(desk: AtDesk, name: str) -> Response:
    desk.collection(name)
    return desk.show("tuning", part="")


@router.post("/tuning/synonyms")
def change_synonyms(desk: AtDesk, name: str) -> Response:
    if group := tuple(desk.form.getlist("remove")):
        return _edit(desk, name, "synonyms", lambda old: _without_group(old, group))
    typed = desk.typed("words")
    members = [m for m in typed.split(",") if m.strip()] if "," in typed else typed.split()
    return _edit(desk, name, "synonyms", lambda old: editing.add_synonyms(old, members))


@router.post("/tuning/pins")
def change_pins(desk: AtDesk, name: str) -> Response:
    if query := desk.typed("remove"):
        return _edit(desk, name, "pins", lambda old: editing.unpin(old, query))
    query, urls = desk.typed("query"), desk.typed("urls").split()
    return _edit(desk, name, "pins", lambda old: editing.pin(old, query, urls))


@router.post("/tuning/boosts")
def change_boosts(desk: AtDesk, name: str) -> Response:
    if path := desk.typed("remove"):
        return _edit(desk, name, "boosts", lambda old: editing.unboost(old, path))
    path, factor = desk.typed("path"), desk.typed("factor")
    return _edit(desk, name, "boosts", lambda old: editing.boost(old, path, _number(factor)))


def _edit(desk: Desk, name: str, part: str, change: Callable[[Tuning], Tuning]) -> Response:
    try:
        _store(desk, name, change)
    except ConfigError as error:
        return desk.show("tuning", 400, part=part, error=str(error))
    return desk.go(f"collections/{name}/tuning", f"Saved the {part}. Searches use them already.")


def _store(desk: Desk, name: str, change: Callable[[Tuning], Tuning]) -> None:
    desk.collection(name)  # no lock is made for a name that does not exist
    with lock(desk.catalog, f"tuning {name}"):
        collections.set_tuning(desk.catalog, name, change(desk.collection(name).tuning))


def _pinned(tuning: Tuning, query: str) -> list[str]:
    by_id = {page_id(url): url for urls in tuning.pins.values() for url in urls}
    return [by_id[id] for id in pinned_ids(query, tuning.pins) if id in by_id]


def _without_group(tuning: Tuning, group: tuple[object, ...]) -> Tuning:
    """Other groups that share a word with it stay."""
    kept = tuple(other for other in tuning.synonyms if other != group)
    return replace(tuning, synonyms=kept)


def _number(typed: str) -> float:
    try:
        return float(typed.strip("x× ").replace(",", "."))
    except ValueError:
        raise ConfigError(f"The factor is {typed!r}. Give a number, such as 2 or 0.5.") from None
