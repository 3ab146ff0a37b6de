"""When each site's pings and IndexNow requests were last accepted, and when and why last refused.

The ping queue cannot say this. It keeps only each page's latest source, and no refused request.
"""

import sqlalchemy as sa
from msgspec import Struct

from sitesearch.catalog.db.database import FreeText, metadata, store
from sitesearch.catalog.sites.collections import collections

NO_SITE = 0  # the site id for a page that is on none of the collection's sites

arrivals = sa.Table(
    "arrivals",
    metadata,
    sa.Column(
        "collection", sa.ForeignKey(collections.c.name, ondelete="CASCADE"), primary_key=True
    ),
    sa.Column("site_id", sa.Integer, primary_key=True),
    sa.Column("source", sa.Text, primary_key=True),
    sa.Column("accepted_at", sa.Float, nullable=False, default=0),
    sa.Column("refused_at", sa.Float, nullable=False, default=0),
    sa.Column("refusal", FreeText, nullable=False, default=""),
)


class Arrival(Struct, frozen=True):
    """The latest requests of one source for one site. A time is 0 if there was no such request."""

    site_id: int
    source: str
    accepted_at: float
    refused_at: float
    refusal: str  # the cause and the remedy, for the site's owner


def note_accepted(
    connection: sa.Connection, collection: str, site_id: int, source: str, at: float
) -> None:
    _store(connection, collection, site_id, source, accepted_at=at)


def note_refused(
    connection: sa.Connection, collection: str, site_id: int, source: str, at: float, refusal: str
) -> None:
    _store(connection, collection, site_id, source, refused_at=at, refusal=refusal)


def of_collection(connection: sa.Connection, collection: str) -> list[Arrival]:
    """List a collection's rows. They include those of sites that have left it."""
    query = sa.select(*(arrivals.c[name] for name in Arrival.__struct_fields__))
    rows = connection.execute(query.where(arrivals.c.collection == collection))
    return [Arrival(*row) for row in rows]


def _store(
    connection: sa.Connection, collection: str, site_id: int, source: str, **values: object
) -> None:
    # The caller may know the collection from a copy that was made before it was deleted.
    if connection.scalar(sa.select(sa.exists().where(collections.c.name == collection))):
        key = {"collection": collection, "site_id": site_id, "source": source}
        store(connection, arrivals, [key | values])
