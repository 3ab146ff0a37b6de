"""What the rest of the product asks of a search engine."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from msgspec import Struct

from sitesearch.model.document import Document


class Refusal(Struct, frozen=True):
    """One change of a batch that the engine did not take."""

    id: str
    message: str
    temporary: bool  # the engine was overloaded, and the change itself is fine


class Index(Protocol):
    """One collection on one engine. Any method may raise EngineUnavailable or EngineRefused."""

    @property
    def location(self) -> str:
        """Where the index is, for people to read. It holds no credential."""

    def prepare(self) -> str:
        """Make the index if it is missing or in a format that we cannot use; return its identity.

        The identity is new whenever the index is, so the catalog can tell that it must refill it.
        """

    def write(self, documents: Sequence[Document], deletions: Sequence[str]) -> list[Refusal]:
        """Durably store the documents and delete the ids. Callers hold the collection's lock."""

    def refresh(self) -> None:
        """Return once searches see all that was written."""

    def replace(self, documents: Iterable[Document]) -> tuple[str, list[Refusal]]:
        """Build a new index and swap it in while searches go on; return its identity."""

    def documents(self) -> Iterator[Document]:
        """Every document, read back from the engine. A missing index has none."""

    def close(self) -> None: ...
