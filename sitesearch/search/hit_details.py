"""Decide which pictures and dates of the hits are worth showing.

One that the site gives to many pages tells nothing about any of them: a logo, a default picture for
sharing, or the time at which the pages were built or requested. The pages are counted in the index,
so the answer follows every change at once, and hidden pages play no part.
"""

from collections.abc import Iterator, Sequence

from sitesearch.index import flags
from sitesearch.index.analysis import Field
from sitesearch.index.clauses import Term
from sitesearch.index.doc_values import as_number
from sitesearch.model.document import Document
from sitesearch.search.vocabulary import Vocabulary

# A picture is a default if this many other pages have it. A product may share its own picture with
# its sizes, each on a page of its own.
_OTHERS_WITH_DEFAULT, _OTHERS_WITH_DEFAULT_OF_PRODUCT = 3, 20
_MIN_OTHERS_IN_MAJORITY = 2
_MINUTE, _DAY = 60, 86_400


class HitDetails:
    """Looks up, in one request to the engine, what the hits have in common with other pages."""

    def __init__(self, documents: Sequence[Document], vocabulary: Vocabulary) -> None:
        wanted = list(dict.fromkeys(flag for each in documents for flag in _flags(each)))
        counts = vocabulary.term_doc_freqs([Term(Field.FLAGS, flag) for flag in wanted])
        self._pages = dict(zip(wanted, counts, strict=True))

    def thumbnail(self, document: Document) -> str:
        """Return the URL of the page's own picture, or ""."""
        if not document.image.lower().startswith(("http://", "https://")):
            return ""
        flag = flags.image_flag(document)
        is_product = "price" in document.fields
        many = _OTHERS_WITH_DEFAULT_OF_PRODUCT if is_product else _OTHERS_WITH_DEFAULT
        is_default = self._others(document, flag) >= many or self._is_on_most(document, flag)
        return "" if is_default else document.image

    def date(self, document: Document) -> str | None:
        """Return the page's own date, or None."""
        if not (date := document.stated_date):
            return None
        is_shared = self._is_on_most(document, flags.day_flag(document, date))
        if document.published_at:
            # A page that pings is crawled just as it is published, so that alone proves nothing.
            is_stamp = is_shared and _is_time_of_crawl(document, date, _DAY)
        else:
            is_stamp = is_shared or _is_time_of_crawl(document, date, _MINUTE)
        return None if is_stamp else date

    def _is_on_most(self, document: Document, flag: str) -> bool:
        is_most = 2 * self._pages[flag] > self._pages[flags.site_flag(document)]
        return is_most and self._others(document, flag) >= _MIN_OTHERS_IN_MAJORITY

    def _others(self, document: Document, flag: str) -> int:
        """Return how many pages have the flag, besides this one in its languages and versions."""
        copies = 1
        if variant := document.variant:
            copies = (1 + len(variant.other_languages)) * (1 + len(variant.other_versions))
        return self._pages[flag] - copies


def _flags(document: Document) -> Iterator[str]:
    if document.image:
        yield from (flags.site_flag(document), flags.image_flag(document))
    if date := document.stated_date:
        yield from (flags.site_flag(document), flags.day_flag(document, date))


def _is_time_of_crawl(document: Document, date: str, tolerance: int) -> bool:
    stated, crawled = as_number(date), as_number(document.crawled_at or "")
    return stated is not None and crawled is not None and abs(crawled - stated) <= tolerance
