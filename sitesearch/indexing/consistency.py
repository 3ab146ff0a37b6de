"""Comparing an index with the catalog, and repairing what differs.

Both sides give a digest for each document, so no page's text is read.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import closing

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections
from sitesearch.catalog.sites.collections import IndexState
from sitesearch.catalog.urls import documents, pending
from sitesearch.index import generations, open_index
from sitesearch.index.interface import Index
from sitesearch.indexing import ownership
from sitesearch.indexing.flusher import Flusher, FlushResult, index_lock
from sitesearch.indexing.flushing import flush
from sitesearch.model.errors import EngineRefused, EngineUnavailable, WrongIndex

MIN_INTERVAL = 15.0
# A comparison is due again after this many times its duration, so it takes 0.5% of a core at most.
INTERVAL_PER_SECOND = 200
CHEAP_SECONDS = 1.0  # a comparison that takes less is made after every full crawl, due or not
DOCUMENTS_PER_PART = 20_000  # a larger index is compared in parts, by the start of the ids


def due_at(state: IndexState) -> float:
    """Return when an index should next be compared with the catalog."""
    return state.compared_at + max(MIN_INTERVAL, INTERVAL_PER_SECOND * state.comparison_seconds)


def is_due_after_crawl(catalog: Catalog, collection: str) -> bool:
    """False only for a large index that was compared lately, as when many sites share it."""
    state = collections.index_state(catalog, collection)
    return state.comparison_seconds < CHEAP_SECONDS or due_at(state) <= time.time()


def ensure_searchable(catalog: Catalog, collection: str) -> None:
    """Rebuild the index if it is lost or an earlier release made it. May raise WrongIndex."""
    with closing(open_index(catalog.environment, collection)) as index:
        if ownership.is_searchable(catalog, collection, index):
            return
        # A search must not move the catalog away from the index that the service reads.
        expected = collections.index_state(catalog, collection).index_identity
        if not ownership.is_on_this_engine(catalog, expected):
            raise WrongIndex(
                f"There is no index at {index.location}. To use the embedded one, unset "
                "ELASTICSEARCH_URL. To move to the server, run: sitesearch rebuild"
            )
        _prepare(catalog, collection, index, FlushResult())


def outdated_collections(catalog: Catalog) -> list[str]:
    """List the collections whose index, on this engine, an earlier release made."""
    with catalog.read() as connection:
        states = collections.index_states(connection)
    return [
        name
        for name, state in states.items()
        if generations.has_earlier_format(state.index_identity)
        and ownership.is_on_this_engine(catalog, state.index_identity)
    ]


def repair(
    catalog: Catalog,
    collection: str,
    ids: list[str] | None = None,
    should_continue: Callable[[], bool] = lambda: True,
) -> FlushResult:
    """Make the index equal to the catalog, or only its documents with these ids.

    Pending changes are left to their own flush. An error of the engine is returned, not raised.
    """
    result = FlushResult()
    try:
        with closing(open_index(catalog.environment, collection)) as index:
            _prepare(catalog, collection, index, result)
            # A rebuild counts towards the comparison's duration, and so puts the next one off. That
            # bounds the cost of one that keeps failing, or of a field whose type keeps changing.
            began = time.time()
            if ids is None and should_continue() and index.has_outdated_types():
                result.problem = _rebuild_for_types(catalog, collection, index)
            parts = _id_prefixes(index.count()) if ids is None else ids
            found = sum(
                _mark_differences(catalog, collection, index, part)
                for part in parts
                if should_continue()
            )
    except (EngineUnavailable, EngineRefused) as error:
        result.problem, result.wrong_index = str(error), isinstance(error, WrongIndex)
        return result
    if ids is None:
        collections.record_comparison(catalog, collection, began, time.time() - began)
    if found:
        collections.record_repairs(catalog, collection, found, time.time())
        result.repaired += found
        result.add(flush(catalog, collection, should_continue=should_continue))
    return result


def _prepare(catalog: Catalog, collection: str, index: Index, result: FlushResult) -> None:
    """Rebuild the index unless it is the expected one. If it is, no lock is taken."""
    found, expected = ownership.require_place(catalog, collection, index)
    if found != expected or not generations.has_current_format(found):
        Flusher(catalog, collection, index, result).flush_once([], lambda: True)


def _rebuild_for_types(catalog: Catalog, collection: str, index: Index) -> str:
    """Rebuild, since a server cannot change a field's type in place. Return the error, if any.

    The old index still serves after an error, so it must still be repaired.
    """
    try:
        Flusher(catalog, collection, index, FlushResult()).rebuild(take_over=False)
    except (EngineUnavailable, EngineRefused) as error:
        return f"A rebuild to change the type of a custom field failed. {error}"
    return ""


def _id_prefixes(count: int) -> Iterable[str]:
    digits = 0
    while count > DOCUMENTS_PER_PART * 16**digits:
        digits += 1
    return (f"{number:0{digits}x}" for number in range(16**digits)) if digits else [""]


def _mark_differences(catalog: Catalog, collection: str, index: Index, id_prefix: str) -> int:
    """Make the documents that differ pending, and return their number."""
    # A flush under way can make equal documents seem to differ, so a difference is looked at again
    # under the lock. Taking the lock every time would delay pinged pages.
    if not _differences(catalog, collection, index, id_prefix):
        return 0
    with index_lock(catalog, collection):
        index.refresh()
        ids = _differences(catalog, collection, index, id_prefix)
        with catalog.write() as connection:
            pending.add(connection, collection, 0, ids)
    return len(ids)


def _differences(catalog: Catalog, collection: str, index: Index, id_prefix: str) -> set[str]:
    """Return the ids that are missing, outdated or superfluous in the index, and not pending."""
    stored = index.digests(id_prefix)
    with catalog.read() as connection:
        expected = documents.digests(connection, collection, id_prefix=id_prefix)
        ids = {id for id, _ in expected.items() ^ stored.items()}
        return ids - pending.among(connection, collection, ids)
