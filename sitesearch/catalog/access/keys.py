"""Finding what a key opens: a search key, a write key or the admin key."""

import hmac
import re
from functools import lru_cache

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.access.installation import WRITE_KEY_PREFIX, admin_key, installation
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites.collections import collections
from sitesearch.model.collection import Collection, Tuning

_KEY = re.compile("[A-Za-z0-9_-]{1,128}")
# A database does not compare in constant time, so the query matches only the key's first
# characters. The whole key is compared in Python.
_PREFIX_LENGTH = 4
_CANDIDATES = sa.select(collections.c.name, collections.c.search_key, collections.c.tuning).where(
    sa.func.substr(collections.c.search_key, 1, _PREFIX_LENGTH) == sa.bindparam("start")
)


def collection_for(catalog: Catalog, key: str) -> Collection | None:
    """Return the collection that has this search key, or None if the key is wrong."""
    if not _KEY.fullmatch(key):
        return None
    with catalog.read() as connection:
        rows = connection.execute(_CANDIDATES, {"start": key[:_PREFIX_LENGTH]}).all()
    for name, search_key, tuning in rows:
        if hmac.compare_digest(search_key, key):
            return Collection(name, search_key, _decode(tuning))
    return None


def collection_for_write_key(catalog: Catalog, key: str) -> str | None:
    """Return the name of the collection that has this write key, or None if the key is wrong."""
    if not _KEY.fullmatch(key):
        return None
    query = sa.select(collections.c.name, installation.c.value).where(
        installation.c.name == WRITE_KEY_PREFIX + collections.c.name
    )
    with catalog.read() as connection:
        rows = connection.execute(query).all()
    return next((name for name, write_key in rows if hmac.compare_digest(write_key, key)), None)


def is_admin_key(catalog: Catalog, key: str) -> bool:
    return bool(_KEY.fullmatch(key)) and hmac.compare_digest(admin_key(catalog), key)


@lru_cache(maxsize=256)
def _decode(tuning: str) -> Tuning:
    return msgspec.json.decode(tuning, type=Tuning)
