"""What the rest of the product asks of a search engine."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec import Struct, field

from sitesearch.index.clauses import Selection, Term
from sitesearch.model.document import Document


class Refusal(Struct, frozen=True):
    """One change of a batch that the engine did not take."""

    id: str
    message: str
    temporary: bool  # the engine was overloaded, and the change itself is fine


class Results(Struct, frozen=True):
    total: int = 0
    hits: Sequence[tuple[float, Document]] = ()
    facets: Mapping[str, Mapping[str, int]] = field(default_factory=dict)


class IndexStatistics(Struct, frozen=True):
    page_count: int
    pages_by_stemmer: Mapping[str, int]  # about how many pages each stemmer serves
    doc_freqs: Sequence[int]  # how many pages hold each of the terms that were asked for


class Index(Protocol):
    """One collection on one engine. Any method may raise EngineUnavailable or EngineRefused.

    Threads may share it. Reads see other processes' writes, and take a missing index as empty.
    """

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

    def count(self) -> int:
        """How many documents searches see."""

    def select(self, selection: Selection) -> Results: ...

    def statistics(self, terms: Sequence[Term]) -> IndexStatistics: ...

    def fuzzy_words(self, word: str, max_edits: int) -> set[str]:
        """Indexed words that up to `distance` slips turn into `word`; of many, only some."""

    def close(self) -> None: ...
