"""What a parsing worker does once the pages are fetched: it analyses documents for the index."""

from collections.abc import Callable
from functools import partial

import msgspec

from sitesearch.index.analysis import Terms, analyse
from sitesearch.model.document import Document


def analysis_task(documents: list[Document]) -> Callable[[], list[Terms]]:
    """Return the call that analyses these documents. Pickling them would take ten times as long."""
    return partial(_analyse_encoded, msgspec.msgpack.encode(documents))


def _analyse_encoded(encoded: bytes) -> list[Terms]:
    return [analyse(each) for each in msgspec.msgpack.decode(encoded, type=list[Document])]
