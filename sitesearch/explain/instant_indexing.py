"""Whether a collection's pings and IndexNow requests arrive, and what became of the latest."""

import time
from collections.abc import Mapping
from typing import Literal

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import arrivals, pings
from sitesearch.catalog.scheduling.arrivals import NO_SITE, Arrival
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.explain.indexing_status import IndexingStatus, indexing_statuses
from sitesearch.index.interface import IndexReader

RECENT_SECONDS = 86400.0  # an older request says nothing of whether they arrive now


class RefusedRequests(Struct, frozen=True):
    """The latest refusal for a site, since which none of its requests has been accepted."""

    site: str  # its root, or "" for a page that is on none of the collection's sites
    at: float
    cause: str


class SourceStatus(Struct, frozen=True):
    """Whether the requests of one source arrive."""

    state: Literal["none", "arriving", "quiet", "partly-refused", "refused"]
    last_accepted: float | None
    refused: list[RefusedRequests]


class InstantIndexing(Struct, frozen=True):
    """The state of a collection's instant indexing."""

    pings: SourceStatus
    indexnow: SourceStatus
    latest: list[IndexingStatus]  # the newest first


def instant_indexing(catalog: Catalog, index: IndexReader, collection: str) -> InstantIndexing:
    """Report on a collection. `index` is that collection's."""
    by_id = {site.id: site for site in sites.in_collection(catalog, collection)}
    with catalog.read() as connection:
        arrived = arrivals.of_collection(connection, collection)
        rows = pings.latest(connection, collection)
    latest = [
        status
        for site in by_id.values()
        if (own := [row for row in rows if row.site_id == site.id])
        for status in indexing_statuses(catalog, index, site, own)
    ]
    return InstantIndexing(
        _source_status([each for each in arrived if each.source == pings.PING], by_id),
        _source_status([each for each in arrived if each.source == pings.INDEXNOW], by_id),
        sorted(latest, key=lambda status: -status.requested_at),
    )


def _source_status(arrived: list[Arrival], by_id: Mapping[int, StoredSite]) -> SourceStatus:
    since = time.time() - RECENT_SECONDS
    arrived = [each for each in arrived if each.site_id in by_id or each.site_id == NO_SITE]
    last_accepted = max((each.accepted_at for each in arrived), default=0) or None
    refused = [
        RefusedRequests(by_id[a.site_id].scope.root if a.site_id else "", a.refused_at, a.refusal)
        for a in sorted(arrived, key=lambda each: -each.refused_at)
        if a.refused_at > max(a.accepted_at, since)
    ]
    if any(each.accepted_at > max(each.refused_at, since) for each in arrived):
        # A snippet on a whole host also pings the pages outside a site that is one of its folders.
        is_partly = any(each.site for each in refused)
        return SourceStatus("partly-refused" if is_partly else "arriving", last_accepted, refused)
    if refused:
        return SourceStatus("refused", last_accepted, refused)
    return SourceStatus("quiet" if last_accepted else "none", last_accepted, refused)
