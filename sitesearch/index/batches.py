"""Documents in batches of bounded size."""

from collections.abc import Iterable, Iterator

from sitesearch.model.document import Document

_OVERHEAD = 2000  # characters that stand for all but the body


def batches(documents: Iterable[Document], characters: int) -> Iterator[list[Document]]:
    """A document that is larger than the bound has a batch to itself."""
    batch: list[Document] = []
    size = 0
    for document in documents:
        weight = len(document.body) + _OVERHEAD
        if batch and size + weight > characters:
            yield batch
            batch, size = [], 0
        batch.append(document)
        size += weight
    if batch:
        yield batch
