"""Finding the collection that a search key opens."""

import hmac
import re
from functools import lru_cache

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites.collections import collections
from sitesearch.model.collection import Collection, Tuning

_KEY = re.compile("[A-Za-z0-9_-]{1,128}")
# A database does not compare in constant time, so it is told only how the key begins.
_TOLD = 4
_CANDIDATES = sa.select(collections.c.name, collections.c.search_key, collections.c.tuning).where(
    sa.func.substr(collections.c.search_key, 1, _TOLD) == sa.bindparam("start")
)


def collection_for(catalog: Catalog, key: str) -> Collection | None:
    if not _KEY.fullmatch(key):
        return None
    with catalog.read() as connection:
        rows = connection.execute(_CANDIDATES, {"start": key[:_TOLD]}).all()
    for name, search_key, tuning in rows:
        if hmac.compare_digest(search_key, key):
            return Collection(name, search_key, _decode(tuning))
    return None


@lru_cache(maxsize=256)
def _decode(tuning: str) -> Tuning:
    return msgspec.json.decode(tuning, type=Tuning)
