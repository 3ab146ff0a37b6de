"""Read any response that can be indexed into a Page, with the reader for its kind of content."""

from sitesearch.extract.files.ocr import Ocr
from sitesearch.extract.sniff import FILE_TYPES, INDEXED_FORMATS, ContentKind, sniff_content_kind
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Page
from sitesearch.model.site import Site


def read_page(
    body: bytes,
    url: str,
    content_type: str,
    site: Site,
    kind: ContentKind | None = None,
    *,
    disposition: str = "",
    ocr: Ocr | None = None,
) -> Page:
    """Read a page or a file. Without `kind`, the kind is detected from the content.

    `disposition` is the Content-Disposition header. Without `ocr`, scanned pages are not read.
    Raises Unreadable, with the cause, if the content is broken, encrypted or of another kind.
    """
    kind = kind or sniff_content_kind(body, url, content_type)
    if kind is ContentKind.HTML:
        from sitesearch.extract.html import read_html

        return read_html(body, url, content_type, site)
    if kind in FILE_TYPES:
        from sitesearch.extract.files.reader import read_file

        return read_file(body, url, content_type, site, kind, disposition, ocr)
    what = (
        f"a {kind}" if kind is not ContentKind.UNSUPPORTED else content_type or "of no known type"
    )
    raise Unreadable(f"it is {what}; only {INDEXED_FORMATS} are indexed")
