"""The routes for collections, and for what is seen of one as a whole."""

from typing import Annotated

from msgspec import Meta, Struct, field

from sitesearch.admin import collections as use_cases
from sitesearch.admin.analytics import Analytics, read_analytics
from sitesearch.admin.collections import CollectionContents
from sitesearch.admin.meaning import MeaningState, meaning_state
from sitesearch.admin.moves import list_moves
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.monitoring.analytics import KEPT_DAYS
from sitesearch.catalog.sites import collections
from sitesearch.explain.instant_indexing import InstantIndexing, instant_indexing
from sitesearch.model.query import MAX_LIMIT, SearchAnswer
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.search.parameters import parse_request
from sitesearch.web.keyed.admin.paging import Filtered, Listing
from sitesearch.web.keyed.call import Call
from sitesearch.web.keyed.inputs import Input
from sitesearch.web.keyed.router import admin_router

router = admin_router("Collections")


class NewCollection(Input):
    name: str


class CollectionSummary(Struct, frozen=True):
    name: str
    sites: int


class Move(Struct, frozen=True):
    """A site that has changed its collection, and whose pages may hold the former one's key."""

    site_id: int
    former: str
    collection: str
    has_new_snippet: bool


class CollectionDetails(CollectionSummary, frozen=True):
    """A collection. `meaning` is null while search by meaning is off."""

    meaning: MeaningState | None
    meaning_problem: str  # why this service cannot embed queries now
    moves: list[Move]


class Period(Input):
    days: Annotated[int, Meta(ge=1, le=KEPT_DAYS, description="Up to today, in UTC.")] = 30
    limit: Annotated[int, Meta(ge=1, le=1000, description="Rows in each list of the top.")] = 20


class Search(Input):
    q: str = ""
    page: Annotated[int, Meta(ge=1)] = 1
    limit: Annotated[int, Meta(ge=0, le=MAX_LIMIT)] = 10
    filter: list[str] = field(default_factory=list)
    sort: str = ""


@router.route("GET", "/collections")
def list_collections(call: Call, query: Filtered) -> Listing[CollectionSummary]:
    """List the collections by name."""
    collections.ensure(call.catalog, DEFAULT_COLLECTION)
    with call.catalog.read() as connection:
        counts = totals.sites_by_collection(connection)
    names = [c.name for c in collections.list_all(call.catalog) if query.q.lower() in c.name]
    return query.cut([CollectionSummary(name, counts[name]) for name in names])


@router.route("POST", "/collections", status=201)
def create_collection(call: Call, body: NewCollection) -> CollectionSummary:
    """Create an empty collection. "Help Centre" becomes help-centre."""
    return CollectionSummary(use_cases.create_collection(call.catalog, body.name).name, 0)


@router.route("GET", "/collections/{collection}")
def get_collection(call: Call) -> CollectionDetails:
    """Show a collection, with the state of its search by meaning."""
    name = call.collection.name
    with call.catalog.read() as connection:
        count = totals.sites_by_collection(connection)[name]
    moves = [
        Move(each.site.id, each.former, each.site.settings.collection, each.has_new_snippet)
        for each in list_moves(call.catalog, name)
    ]
    meaning, problem = meaning_state(call.catalog, name), call.service.query_model.problem
    return CollectionDetails(name, count, meaning, problem, moves)


@router.route("DELETE", "/collections/{collection}")
def delete_collection(call: Call) -> CollectionContents:
    """Delete a collection with its sites, index, keys, tuning and analytics, for good."""
    deleted = use_cases.delete_collection(call.catalog, call.collection.name)
    call.service.forget_deleted_collections()
    return deleted


@router.route("GET", "/collections/{collection}/search")
def preview_search(call: Call, query: Search) -> SearchAnswer:
    """Search all of a collection's pages, private ones too. Analytics do not count it."""
    request = parse_request(
        query.q, limit=query.limit, page=query.page, filters=query.filter, sort=query.sort
    )
    return call.service.searcher(call.collection.name).search(request, call.collection.tuning)


@router.route("GET", "/collections/{collection}/analytics")
def get_analytics(call: Call, query: Period) -> Analytics:
    """Show what visitors searched for, did not find, and clicked."""
    return read_analytics(call.catalog, call.collection.name, query.days, query.limit)


@router.route("GET", "/collections/{collection}/instant-indexing")
def get_instant_indexing(call: Call) -> InstantIndexing:
    """Say whether pings and IndexNow requests arrive, and what became of the latest."""
    name = call.collection.name
    return instant_indexing(call.catalog, call.service.open_searcher(name).index, name)
