"""What a parsing worker does once the pages are fetched: it analyses documents for the index."""

from sitesearch.index.analysis import Field, analyse
from sitesearch.model.document import Document


def analyse_all(documents: list[Document]) -> dict[str, dict[Field, str]]:
    return {document.url: analyse(document) for document in documents}
