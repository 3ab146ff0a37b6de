"""Group documents into batches of bounded size, to limit memory use while indexing."""

from collections.abc import Iterable, Iterator

from sitesearch.model.document import Document

_OVERHEAD = 2000  # an estimate, in characters, of everything in a document but its body


def size_of(document: Document) -> int:
    """Estimate a document's size in characters."""
    return len(document.body) + _OVERHEAD


def batches(documents: Iterable[Document], max_characters: int) -> Iterator[list[Document]]:
    """Yield batches of up to `max_characters`. A larger document gets a batch to itself."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        document_size = size_of(document)
        if batch and size + document_size > max_characters:
            yield batch
            batch, size = [], 0
        batch.append(document)
        size += document_size
    if batch:
        yield batch
