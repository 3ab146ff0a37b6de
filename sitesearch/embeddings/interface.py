"""What the rest of the product knows of embedding models and of the search among their vectors.

Importing this module loads no numerical library.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from sitesearch.model.errors import SitesearchError

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray


class ModelUnavailable(SitesearchError):
    """The embedding model cannot be downloaded, loaded or reached."""


def changed_size(name: str, now: int, before: int) -> ModelUnavailable:
    """Return the error for a model whose vectors no longer fit those that are stored."""
    return ModelUnavailable(
        f"{name} now gives vectors of {now} numbers, and gave {before} before. "
        "If its model has changed, name the new one in SITESEARCH_EMBEDDINGS_MODEL."
    )


class Model(Protocol):
    """Turns texts into vectors. Any member but `name` may raise ModelUnavailable."""

    @property
    def name(self) -> str:
        """The model's name for messages. It holds no credentials."""

    @property
    def version(self) -> str:
        """A text that differs between any two models whose vectors differ."""

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the languages that it is used for, or none for all languages."""

    def prepare(self) -> None:
        """Get the model ready on this machine, which may download it."""

    def embed(self, texts: Sequence[str]) -> "NDArray[float32]":
        """Return a row for each text."""


class NearPage(Struct, frozen=True):
    """A page that is near a query in meaning."""

    id: str
    similarity: float  # about 0 for an unrelated text, and up to 1
    passage: int  # the number of its nearest passage, as `split_passages` yields them
    is_related: bool  # it is nearer than the nearest page of a random query would be


class NearestPages(Protocol):
    """Finds a collection's pages by their meaning. No method raises if the model is away."""

    def usable_model(self) -> Model | None:
        """Return the model, if it is at hand and some of the pages have its vectors."""

    def nearest(self, text: str, count: int) -> list[NearPage]:
        """Return up to `count` pages, the nearest first. Call `usable_model` before this."""


class SemanticIndex(NearestPages, Protocol):
    """All of a collection's vectors."""

    def nearest(
        self, text: str, count: int, groups: frozenset[str] | None = None
    ) -> list[NearPage]:
        """With `groups`, only the public pages and the pages of those groups are looked at."""

    def prepare(self) -> None:
        """Load the model and the latest vectors, so that no search has to wait for that."""
