"""Find a collection's pages by meaning, and do without while the model is away."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.urls import passages
from sitesearch.embeddings.interface import Model, NearPage, SemanticIndex
from sitesearch.embeddings.models import open_model, signature, vectors_key
from sitesearch.model.errors import SitesearchError
from sitesearch.model.terminal import printable

if TYPE_CHECKING:
    from sitesearch.embeddings.similarity import QueryEncoder
    from sitesearch.embeddings.vector_index import VectorIndex

logger = logging.getLogger(__name__)

_RETRY_SECONDS = 30
_MAX_WAIT_SECONDS = 1  # for another thread that is loading the vectors


class QueryModel:
    """The model for the queries of all collections in one process."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self.problem = ""  # why the model was last away, or "" once it has answered again
        self._retry_at = 0.0

    def index_of(self, collection: str) -> SemanticIndex | None:
        """Return a new semantic index of the collection, or None if search by meaning is off."""
        return _CollectionIndex(self, collection) if self.catalog.environment.embeddings else None

    @cached_property
    def encoder(self) -> "QueryEncoder":
        from sitesearch.embeddings.similarity import QueryEncoder

        return QueryEncoder(open_model(self.catalog.environment, for_queries=True))

    @property
    def is_resting(self) -> bool:
        """Whether the model failed a moment ago, so that no visitor should wait for it yet."""
        return time.monotonic() < self._retry_at

    @contextmanager
    def guarded(self) -> Iterator[None]:
        """Leave the block quietly if the model or the vectors fail, and log each new cause once."""
        try:
            yield
        except (SitesearchError, OSError) as error:
            self._retry_at = time.monotonic() + _RETRY_SECONDS
            if (problem := printable(str(error))) != self.problem:
                logger.warning("Search is by keywords alone. %s", problem)
            self.problem = problem


class _CollectionIndex:
    """Implements `SemanticIndex`. It loads nothing until the collection has vectors."""

    def __init__(self, query_model: QueryModel, collection: str) -> None:
        self._query_model, self._collection = query_model, collection
        self._catalog = query_model.catalog
        self._version = 0  # the collection's, when `usable_model` last looked

    def usable_model(self) -> Model | None:
        if self._query_model.is_resting:
            return None
        with self._query_model.guarded():
            with self._catalog.read() as connection:
                state = passages.state(connection, self._collection)
            if not state.model:
                return None
            model = self._query_model.encoder.model
            if state.model != signature(model):
                raise SitesearchError(
                    f"The pages of {self._collection} were embedded with another model than "
                    f"{model.name}. Set SITESEARCH_EMBEDDINGS to that one, or run: sitesearch embed"
                )
            self._version = state.version
            return model
        return None

    def nearest(
        self, text: str, count: int, groups: frozenset[str] | None = None
    ) -> list[NearPage]:
        with self._query_model.guarded():
            snapshot = self._vectors.snapshot(self._version, _MAX_WAIT_SECONDS)
            if snapshot and groups is not None:
                snapshot = snapshot.readable_by(groups)
            if snapshot and snapshot.passage_count:
                near = self._query_model.encoder.nearest(text, snapshot, count)
                self._query_model.problem = ""
                return near
        return []

    def prepare(self) -> None:
        if self.usable_model():
            with self._query_model.guarded():
                snapshot = self._vectors.snapshot(self._version, wait=-1)
                if snapshot and snapshot.passage_count:
                    self._query_model.encoder.embed("search")

    @cached_property
    def _vectors(self) -> "VectorIndex":
        from sitesearch.embeddings.vector_index import VectorIndex

        key = vectors_key(self._query_model.encoder.model)
        return VectorIndex(self._catalog, self._collection, key)
