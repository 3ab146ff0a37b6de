"""The sites that have changed collection, and whose pages may still hold the former search key."""

import time

import sqlalchemy as sa
from msgspec import Struct

from sitesearch.catalog.sites import notes
from sitesearch.catalog.sites.notes import Subject
from sitesearch.catalog.urls import pages


class Move(Struct, frozen=True):
    """A move after which the owner has not yet pasted the new code into the site."""

    former: str  # the collection whose key the site's pages hold, or "" if it has been deleted
    at: float


def record(connection: sa.Connection, site_id: int, old: str, new: str) -> None:
    """Note a site's move. One that takes it back to where its code belongs settles the note."""
    earlier = notes.get(connection, site_id, Subject.MOVE, Move)
    former = earlier.former if earlier else old
    needs_new_code = former != new and pages.any_for(connection, site_id)
    move = Move(former, time.time()) if needs_new_code else None
    notes.put(connection, site_id, Subject.MOVE, move)


def unsettled(connection: sa.Connection) -> dict[int, Move]:
    """Return the moves that still need new code, by site id."""
    return notes.by_site(connection, Subject.MOVE, Move)


def settle(connection: sa.Connection, site_id: int) -> None:
    notes.put(connection, site_id, Subject.MOVE, None)


def forget_collection(connection: sa.Connection, name: str) -> None:
    """Keep a later collection of this name from being taken for the one that sites have left."""
    for site_id, move in unsettled(connection).items():
        if move.former == name:
            notes.put(connection, site_id, Subject.MOVE, Move("", move.at))
