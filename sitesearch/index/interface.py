"""The interface that each search engine implements for the rest of the product."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Protocol

from msgspec import Struct, field

from sitesearch.index import generations
from sitesearch.index.clauses import Clause, IndexQuery, Term
from sitesearch.index.flags import VariantEntry
from sitesearch.model.document import Document

# By page id, a hash of what the catalog made the document from. The index stores it beside the
# document, so that the two can be compared without reading either's text.
Digests = Mapping[str, str]
NO_DIGESTS: Digests = {}


class WriteFailure(Struct, frozen=True):
    """A write or deletion of one document that failed, while the rest of its batch went on."""

    id: str
    message: str
    temporary: bool  # True if the engine was overloaded, so the same change may succeed later


class Results(Struct, frozen=True):
    """An engine's answer to a `IndexQuery`: the match count, scored hits and facet counts."""

    total: int = 0
    hits: Sequence[tuple[float, Document]] = ()
    facets: Mapping[str, Mapping[str, int]] = field(default_factory=dict)


class IndexStatistics(Struct, frozen=True):
    """The counts from which queries work out IDF and the languages of the collection."""

    page_count: int
    pages_by_language: Mapping[str, int]  # about how many pages each language code has
    doc_freqs: Sequence[int]  # how many pages have each requested term, in the order requested
    has_variants: bool = False  # some page has translations or other versions
    hides_pages: bool = False  # some pages were left out of these counts


class IndexReader(Protocol):
    """All that a search can learn from an index."""

    def search(self, index_query: IndexQuery) -> Results:
        """Run a query, and return the requested page of hits and the facet counts."""

    def best_ids(self, clause: Clause, limit: int) -> dict[str, float]:
        """Return the id and score of the best matches, in order. Priors play no part."""

    def variants(self, clause: Clause, limit: int) -> list[VariantEntry]:
        """Return the entries of up to `limit` matching pages that have variants, in no order."""

    def statistics(self, terms: Sequence[Term]) -> IndexStatistics:
        """Return the document frequency of each term, and the collection's page counts."""

    def fuzzy_words(self, word: str, max_edits: int) -> set[str]:
        """Return indexed words within `max_edits` edits of `word`; if there are many, only some."""


class Index(IndexReader, Protocol):
    """The index of one collection on one engine.

    Any method may raise EngineUnavailable or EngineRefused. Threads may share an instance. Reads
    see the writes of other processes, and treat a missing index as an empty one.
    """

    @property
    def location(self) -> str:
        """The index's folder or URL, for use in messages. It holds no credentials."""

    def identity(self) -> str:
        """Return the name of the index as `generations` reads it, or "" if it is missing or broken.

        Every new index has a new identity.
        """

    def prepare(self, owner: str = "") -> str:
        """Create the index if it is missing or has an unusable format, and return its identity."""
        if generations.has_current_format(identity := self.identity()):
            return identity
        return self.replace((), owner=owner)[0]

    def write(
        self, documents: Sequence[Document], deletions: Sequence[str], digests: Digests = NO_DIGESTS
    ) -> list[WriteFailure]:
        """Durably store the documents and delete the ids. Return the changes that failed.

        No two of the documents may have the same URL. The caller must hold the collection's
        index lock.
        """

    def refresh(self) -> None:
        """Wait until searches see everything that has been written."""

    def replace(
        self, documents: Iterable[Document], digests: Digests = NO_DIGESTS, owner: str = ""
    ) -> tuple[str, list[WriteFailure]]:
        """Build a new index from the documents, and swap it in while searches go on.

        Return the new index's identity and the documents' failures.
        """

    def has_outdated_types(self) -> bool:
        """Whether a rebuild is due because a custom field is mapped with the wrong type."""
        return False

    def delete(self) -> None:
        """Delete the index with all its generations. The caller must hold the index lock."""

    def documents(self) -> Iterator[Document]:
        """Yield every document, read back from the engine. A missing index has none."""

    def digests(self, id_prefix: str = "") -> Digests:
        """Return the digest that was stored with each document whose id starts with the prefix."""

    def count(self) -> int:
        """Return the number of documents that searches see."""

    def statistics(self, terms: Sequence[Term], hidden: Clause | None = None) -> IndexStatistics:
        """Count as `IndexReader` does, without the pages that match `hidden`."""

    def fuzzy_words(self, word: str, max_edits: int, hidden: Clause | None = None) -> set[str]:
        """Find words as `IndexReader` does, without the pages that match `hidden`."""

    def describe(self, index_query: IndexQuery) -> str:
        """Return the request that `search` makes of the engine, as text. It has no credentials."""

    def close(self) -> None: ...
