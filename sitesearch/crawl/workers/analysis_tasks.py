"""What a parsing worker does once the pages are fetched: it analyses documents for the index."""

from sitesearch.index.analysis import Terms, analyse
from sitesearch.model.document import Document


def analyse_all(documents: list[Document]) -> list[Terms]:
    return [analyse(document) for document in documents]
