"""Creating and deleting a collection."""

from contextlib import closing

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites import collections, deleted_collections, registry
from sitesearch.embeddings.files import delete_vector_file
from sitesearch.index import open_index
from sitesearch.indexing.flusher import index_lock
from sitesearch.indexing.ownership import require_place
from sitesearch.jobs.scheduling.control import crawl_states
from sitesearch.model.collection import Collection
from sitesearch.model.errors import ConfigError, Conflict, ErrorCode


class CollectionContents(Struct, frozen=True):
    """What would be lost with a collection."""

    sites: list[str]  # their roots
    indexed: int  # pages


def create_collection(catalog: Catalog, name: str) -> Collection:
    """Create an empty collection with its own search key. "Help Centre" becomes help-centre."""
    name = "-".join(name.lower().split())
    if any(other.name == name for other in collections.list_all(catalog)):
        raise Conflict(f"There is already a collection named {name}. Choose another name.")
    return collections.ensure(catalog, name)


def check_deletion(catalog: Catalog, name: str) -> CollectionContents:
    """Return what deleting a collection would delete, or raise ConfigError if it must stay."""
    collections.require(catalog, name)
    own = [site for site in registry.all_sites(catalog) if site.settings.collection == name]
    states = crawl_states(catalog)
    for site in own:
        if site.from_file and (file := catalog.environment.config_file):
            raise Conflict(
                f"{file} puts {site.scope.root} in this collection, and would create it again. "
                "Take the site out of that file, or give it another collection there."
            )
        if site.id in states and states[site.id].is_running:
            raise ConfigError(
                f"{site.scope.root} is being crawled. Stop that crawl first.",
                ErrorCode.ALREADY_CRAWLING,
            )
    with catalog.read() as connection:
        indexed = totals.indexed_in_collection(connection, name)
    return CollectionContents([site.scope.root for site in own], indexed)


def delete_collection(catalog: Catalog, name: str) -> CollectionContents:
    """Delete a collection with its sites, index, keys, tuning, analytics and vectors.

    The default collection comes back when it is next asked for, empty and with new keys. If the
    search engine is away, or the index is another installation's, nothing is deleted.
    """
    from sitesearch.embeddings.cleanup import delete_unused_vectors

    contents = check_deletion(catalog, name)
    with index_lock(catalog, name), closing(open_index(catalog.environment, name)) as index:
        require_place(catalog, name, index)
        # The index goes first: if this process dies next, it is rebuilt like any lost index.
        index.delete()
        with catalog.write() as connection:
            deleted_collections.delete(connection, name)
    delete_vector_file(catalog.environment, name)
    delete_unused_vectors(catalog)
    return contents
