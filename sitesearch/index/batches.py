"""Documents in batches of bounded size."""

from collections.abc import Iterable, Iterator

from sitesearch.model.document import Document

_OVERHEAD = 2000  # characters that stand for all but the body


def batches(documents: Iterable[Document], max_characters: int) -> Iterator[list[Document]]:
    """A document that is larger than the bound has a batch to itself."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        document_size = len(document.body) + _OVERHEAD
        if batch and size + document_size > max_characters:
            yield batch
            batch, size = [], 0
        batch.append(document)
        size += document_size
    if batch:
        yield batch
