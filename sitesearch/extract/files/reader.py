"""Read a file into a Page. These are the steps that all formats share."""

import re
from collections.abc import Iterable

from w3lib.encoding import html_to_unicode

from sitesearch.extract.files.characters import clean_file_text
from sitesearch.extract.files.ocr import Ocr
from sitesearch.extract.files.titles import title_of
from sitesearch.extract.language import language_of
from sitesearch.extract.sniff import FILE_TYPES, ContentKind
from sitesearch.extract.values import MAX_STRING, MAX_VALUES, normalise_space, parse_or_report
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block, Page
from sitesearch.model.site import Site

_Content = tuple[Iterable[Block], dict[str, str]]  # a file's blocks and its metadata

_SPREADSHEETS = (ContentKind.XLSX, ContentKind.XLS, ContentKind.ODS)


def read_file(
    body: bytes,
    url: str,
    content_type: str,
    site: Site,
    kind: ContentKind,
    disposition: str,
    ocr: Ocr | None,
) -> Page:
    """Read a file's text and metadata. Raises Unreadable if it is damaged, locked or too large."""
    problems: list[str] = []
    try:
        if kind is ContentKind.PDF:
            from sitesearch.extract.files.pdf import read_pdf

            content: _Content = read_pdf(body, site.max_file_size, ocr, problems)
        else:
            content = _content(body, content_type, site.max_file_size, kind)
        found, metadata = content
        blocks = _cleaned(found, site.max_file_size)
    except (Unreadable, ImportError):
        raise
    except MemoryError as error:
        raise Unreadable("reading it takes too much memory; raise file_memory") from error
    except BaseException as error:
        # A panic in a Rust library is not an Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = normalise_space(str(error))[:200] or type(error).__name__
        raise Unreadable(
            f"it is damaged or no {kind.name} file ({cause}); save it again"
        ) from error

    metadata = {name: clean_file_text(value[:MAX_STRING]) for name, value in metadata.items()}
    keywords = map(str.strip, re.split("[,;]", metadata.get("keywords", "")))
    longest = sorted((block.text for block in blocks), key=len, reverse=True)[:8]
    return Page(
        url=url,
        content_type=FILE_TYPES[kind],
        # The first row of a sheet names its columns, not the file.
        title=title_of(metadata, () if kind in _SPREADSHEETS else blocks, url, disposition),
        description=metadata.get("description") or metadata.get("subject", ""),
        keywords=tuple(filter(None, keywords))[:MAX_VALUES],
        blocks=blocks,
        # The language that a file states is mostly that of the program that wrote it.
        language=language_of("", " ".join(longest)),
        published_at=parse_or_report("published_at", metadata.get("created", ""), "date", problems)
        or "",
        modified_at=parse_or_report("modified_at", metadata.get("modified", ""), "date", problems)
        or "",
        problems=tuple(problems),
    )


def _content(body: bytes, content_type: str, limit: int, kind: ContentKind) -> _Content:
    """Read a file that is no PDF. A format's library is imported only when needed."""
    if kind is ContentKind.TEXT:
        from sitesearch.extract.files.text import text_blocks

        return text_blocks(html_to_unicode(content_type, body)[1]), {}
    if kind is ContentKind.MARKDOWN:
        from sitesearch.extract.files.markdown import read_markdown

        return read_markdown(html_to_unicode(content_type, body)[1])
    if kind is ContentKind.RTF:
        from sitesearch.extract.files.rtf import read_rtf

        return read_rtf(body)
    if kind is ContentKind.EPUB:
        from sitesearch.extract.files.epub import read_epub

        return read_epub(body, limit)
    if kind in (ContentKind.ODT, ContentKind.ODS, ContentKind.ODP):
        from sitesearch.extract.files.opendocument import read_opendocument

        return read_opendocument(body, limit)
    if kind in (ContentKind.DOC, ContentKind.XLS, ContentKind.PPT):
        from sitesearch.extract.files.binary_office import read_binary_office

        return read_binary_office(body, kind)

    from sitesearch.extract.files import docx, pptx, workbook
    from sitesearch.extract.files.office_package import OfficePackage

    package = OfficePackage(body, limit)
    if kind is ContentKind.XLSX:
        return workbook.workbook_blocks(body), package.properties()
    read_blocks = docx.docx_blocks if kind is ContentKind.DOCX else pptx.pptx_blocks
    return read_blocks(package), package.properties()


def _cleaned(blocks: Iterable[Block], limit: int) -> tuple[Block, ...]:
    kept = []
    size = 0
    for block in blocks:
        # A sheet can show one stored string in a million cells.
        if (size := size + len(block.text)) > limit:
            raise Unreadable(f"its text is over {limit:,} characters; raise max_file_size")
        if text := clean_file_text(block.text):
            kept.append(Block(text, block.level, block.anchor, code=block.code))
    return tuple(kept)
