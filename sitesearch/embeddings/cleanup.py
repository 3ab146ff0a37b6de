"""Delete the vectors of passages that no page has any more."""

import numpy as np
from numpy.typing import NDArray

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.urls import passages, pending, vectors
from sitesearch.embeddings.passages import HASH_BYTES


def delete_unused_vectors(catalog: Catalog) -> None:
    """Delete them, unless a page is still on its way to the index or waits for its passages.

    Such a page may need the same vectors again, as after an edit or a move to another collection.
    """
    with catalog.read() as connection:
        versions = vectors.versions(connection)
        if passages.waiting_collections(connection) or pending.waiting_collections(connection):
            return
        used = np.sort(_prefixes(b"".join(vectors.used_hashes(connection))))
        unused = []
        for batch in vectors.stored_hashes(connection):
            prefixes = _prefixes(b"".join(batch))
            is_unused = used.searchsorted(prefixes) == used.searchsorted(prefixes, "right")
            unused += [batch[number] for number in np.flatnonzero(is_unused)]
    with catalog.write() as connection:
        if vectors.versions(connection, lock=True) == versions:
            vectors.delete(connection, unused)


def _prefixes(hashes: bytes) -> NDArray[np.uint64]:
    """Return the first eight bytes of each hash, which take a tenth of the memory of a set."""
    return np.frombuffer(hashes, np.uint64)[:: HASH_BYTES // 8]
