"""What a parsing worker does once the pages are fetched: it analyses documents for the index."""

from collections.abc import Callable
from functools import partial

import msgspec

from sitesearch.extract.packing import unpack_page
from sitesearch.index.analysis import Terms, analyse
from sitesearch.index.stem_cache import stem_cache_for
from sitesearch.index.tokenizer import stemmer_name
from sitesearch.model.document import Document


def fill_stem_cache(packed_pages: list[bytes]) -> None:
    """Stem the words of some of the site's pages, so that analysing its documents starts faster."""
    for page in map(unpack_page, packed_pages):
        cache = stem_cache_for(stemmer_name(page.language))
        cache.stem_values(block.text for block in page.blocks)


def analysis_task(documents: list[Document]) -> Callable[[], list[Terms]]:
    """Return the call that analyses these documents. Pickling them would take ten times as long."""
    return partial(_analyse_encoded, msgspec.msgpack.encode(documents))


def _analyse_encoded(encoded: bytes) -> list[Terms]:
    return [analyse(each) for each in msgspec.msgpack.decode(encoded, type=list[Document])]
