"""The state of a collection's search by meaning."""

from msgspec import Struct

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import collections
from sitesearch.catalog.urls import passages
from sitesearch.embeddings.models import languages_in, open_model
from sitesearch.embeddings.progress import EmbeddingProgress, embedding_progress


class MeaningState(Struct, frozen=True):
    """Which model embeds a collection's pages, and how far it has come."""

    model: str  # its name, its folder, or its service's address without any secret
    languages: tuple[str, ...] | None  # that it is used for. Empty for all, None until it has run.
    progress: EmbeddingProgress


def meaning_state(catalog: Catalog, collection: str) -> MeaningState | None:
    """Return the state, or None if search by meaning is off. The model is not loaded."""
    collections.require(catalog, collection)
    if (progress := embedding_progress(catalog, collection)) is None:
        return None
    with catalog.read() as connection:
        signature = passages.state(connection, collection).model
    name = open_model(catalog.environment, for_queries=True).name
    return MeaningState(name, languages_in(signature) if signature else None, progress)
