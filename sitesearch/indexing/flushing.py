"""Flushing pending changes from the catalog to the index, and rebuilding an index."""

import time
from collections.abc import Callable
from contextlib import closing

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import registry, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import pending
from sitesearch.index import open_index
from sitesearch.index.analysis import Analyser
from sitesearch.indexing.events import send_events
from sitesearch.indexing.flusher import Flusher, FlushResult
from sitesearch.model.errors import (
    EngineRefused,
    EngineUnavailable,
    ErrorCode,
    SitesearchError,
    WrongIndex,
)


def flush(
    catalog: Catalog,
    collection: str,
    *,
    retry_for: float = 0,
    ids: list[str] | None = None,
    should_continue: Callable[[], bool] = lambda: True,
    analyser: Analyser | None = None,
    bulk: bool = False,
) -> FlushResult:
    """Write the collection's pending changes to its index, or only those among `ids`.

    While the engine is away or overloaded, the flush backs off and retries, for up to `retry_for`
    seconds after its last progress. It ends early when `should_continue` returns False.
    Whatever is not written stays pending. With `bulk`, batches are larger: that takes less time in
    all, but another flush may have to wait some seconds for its turn.
    """
    result = FlushResult()
    with closing(open_index(catalog.environment, collection, analyser)) as index:
        flusher = Flusher(catalog, collection, index, result, analyser=analyser, bulk=bulk)
        waited, pause = 0.0, 0.25
        while True:
            before = result.written
            try:
                again = flusher.flush_once(ids, should_continue)
            except (EngineUnavailable, EngineRefused) as error:
                result.problem, again = str(error), isinstance(error, EngineUnavailable)
                result.wrong_index = isinstance(error, WrongIndex)
            if result.written > before:
                waited, pause = 0.0, 0.25
            if not again or waited >= retry_for or not should_continue():
                return result
            time.sleep(pause)
            waited, pause = waited + pause, min(pause * 2, 4)


def flush_or_fail(catalog: Catalog, collection: str) -> None:
    """Flush, and raise an error if the engine leaves changes pending.

    This is for a command that is not done until the index shows its work.
    """
    problem = flush(catalog, collection, retry_for=5, bulk=True).problem
    with catalog.read() as connection:
        left = pending.count(connection, collection)
    if problem and left:
        raise SitesearchError(pending_message(problem, left), ErrorCode.CHANGES_PENDING)
    send_events(catalog, seconds=2)


def collections_to_flush(catalog: Catalog, site: StoredSite) -> list[str]:
    """List the site's collection, and then the others in which its changes have left some pending.

    A site that moves thus leaves its old collection only once the new one has its pages.
    """
    related = [site, *registry.overlapping(catalog, site)]
    with catalog.read() as connection:
        own = (sites.settings_of(connection, site.id) or site.settings).collection
        others = {
            name for each in related for name in pending.waiting_collections(connection, each.id)
        }
    return [own, *sorted(others - {own})]


def pending_message(problem: str, count: int) -> str:
    """Return the message that says why changes are still pending, and that none is lost."""
    return (
        f"{problem}\n{count:,} changes are safe in the catalog, "
        "and the next run writes them to the index."
    )


def rebuild(catalog: Catalog, collection: str, *, take_over: bool = False) -> FlushResult:
    """Build a new index from the catalog, and swap it in while searches go on.

    This also moves the collection to the engine and the prefix that the environment names. Another
    installation's index is replaced only with `take_over`.
    """
    result = FlushResult()
    with closing(open_index(catalog.environment, collection)) as index:
        Flusher(catalog, collection, index, result).rebuild(take_over=take_over)
    return result
