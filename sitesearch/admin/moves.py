"""Reminding the owner to paste a site's code again, after its move to another collection."""

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import arrivals, pings
from sitesearch.catalog.sites import moves, sites
from sitesearch.catalog.sites.sites import StoredSite


class MovedSite(Struct, frozen=True):
    """A site whose pages may still hold the search key of the collection that it has left."""

    site: StoredSite
    former: str  # that collection, or "" if it has been deleted
    has_new_snippet: bool  # a ping with the new key has arrived


def list_moves(catalog: Catalog, collection: str) -> list[MovedSite]:
    """List the sites that have moved into or out of a collection, and still need new code."""
    found = []
    with catalog.read() as connection:
        for site_id, move in sorted(moves.unsettled(connection).items()):
            site = sites.get(catalog, site_id)
            if site and collection in (move.former, site.settings.collection):
                has_new_snippet = any(
                    (each.site_id, each.source) == (site_id, pings.PING)
                    and each.accepted_at > move.at
                    for each in arrivals.of_collection(connection, site.settings.collection)
                )
                found.append(MovedSite(site, move.former, has_new_snippet))
    return found


def mark_code_pasted(catalog: Catalog, site: StoredSite) -> None:
    """End the reminder about a site."""
    with catalog.write() as connection:
        moves.settle(connection, site.id)
